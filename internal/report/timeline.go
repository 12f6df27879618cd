package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	maxSamples = 512 // of a phase, however long it runs
	// A bar of the chart spans several samples, since progress comes in lumps.
	minBar  = 300 * time.Millisecond
	maxBars = 120 // across the whole chart
)

// Timeline is the progress of a job's phases. The zero value is empty.
type Timeline struct{ phases []phase }

type phase struct {
	name    string
	bytes   bool
	samples []sample
	gap     time.Duration // the least between samples, but for the last
}

type sample struct {
	at   time.Duration
	done int64
}

// Note records how far a phase has come, at a time since the job began.
func (t *Timeline) Note(name string, bytes bool, at time.Duration, done int64) {
	if n := len(t.phases); n == 0 || t.phases[n-1].name != name || done < t.phases[n-1].last().done {
		t.phases = append(t.phases, phase{name: name, bytes: bytes, samples: []sample{{at, 0}}})
	}
	p := &t.phases[len(t.phases)-1]
	if n := len(p.samples); n > 1 && p.samples[n-1].at-p.samples[n-2].at < p.gap {
		p.samples = p.samples[:n-1]
	}
	if len(p.samples) == maxSamples {
		for i := range maxSamples / 2 {
			p.samples[i] = p.samples[2*i]
		}
		p.samples = p.samples[:maxSamples/2]
		p.gap = (at - p.samples[0].at) / (maxSamples / 2)
	}
	p.samples = append(p.samples, sample{at, done})
}

func (p *phase) last() sample { return p.samples[len(p.samples)-1] }

// doneAt interpolates.
func (p *phase) doneAt(at time.Duration) float64 {
	i, _ := slices.BinarySearchFunc(p.samples, at+1, func(s sample, at time.Duration) int { return int(max(-1, min(s.at-at, 1))) })
	if i == len(p.samples) {
		return float64(p.last().done)
	}
	before, after := p.samples[i-1], p.samples[i]
	return float64(before.done) + float64(after.done-before.done)*float64(at-before.at)/float64(after.at-before.at)
}

func (p *phase) amount(n float64) string {
	if p.bytes {
		return humanize.IBytes(uint64(n))
	}
	return humanize.Comma(int64(n))
}

func (p *phase) rate(perSecond float64) string {
	if perSecond < 1 {
		return "<1/s"
	}
	return p.amount(perSecond) + "/s"
}

// track is one phase in the chart.
type track struct {
	Name             string
	Took             time.Duration
	Done, Mean, Peak string // empty if the phase cannot be measured
	// Outline is a polygon in a box of 1000 by 100, whose width is the whole job and whose height is the phase's peak.
	Outline string
}

// Tracks lays the phases out.
func (p *Page) Tracks() (tracks []track) {
	for _, phase := range p.Timeline.phases {
		tracks = append(tracks, phase.track(max(p.Took, 1)))
	}
	return tracks
}

func (p *phase) track(whole time.Duration) track {
	const idleHeight, minWidth = 12, 2
	start := p.samples[0].at
	done := float64(p.last().done)
	t := track{Name: p.name, Took: max(p.last().at-start, 1)}
	heights := []float64{idleHeight}
	if done > 0 {
		bars := max(1, t.Took/max(minBar, whole/maxBars))
		heights = make([]float64, bars)
		for i := range bars {
			from, to := start+t.Took*i/bars, start+t.Took*(i+1)/bars
			heights[i] = (p.doneAt(to) - p.doneAt(from)) / (to - from).Seconds()
		}
		peak := max(slices.Max(heights), done/t.Took.Seconds())
		for i := range heights {
			heights[i] *= 100 / peak
		}
		t.Done = p.amount(done)
		t.Mean = p.rate(done / t.Took.Seconds())
		t.Peak = p.rate(peak)
	}
	width := max(1000*float64(t.Took)/float64(whole), minWidth)
	left := min(1000*float64(start)/float64(whole), 1000-width)
	x := func(i int) float64 { return left + width*float64(i)/float64(len(heights)) }
	var outline strings.Builder
	for i, height := range heights {
		fmt.Fprintf(&outline, "%.1f,%.1f %.1f,%.1[2]f ", x(i), 100-height, x(i+1))
	}
	t.Outline = fmt.Sprintf("%.1f,100 %s%.1f,100", left, &outline, left+width)
	return t
}

// Halfway is the middle of the chart's axis.
func (p *Page) Halfway() time.Duration { return p.Took / 2 }
