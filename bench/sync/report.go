package main

import (
	"cmp"
	"fmt"
	"log"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// contender is one way to do some work, with its runs.
type contender struct {
	name, unit string
	size       int
	run        func() (timing, error)
	timings    []timing // quickest first
}

func (c *contender) seconds() float64 {
	return medianOf(c.timings, func(t timing) float64 { return t.seconds })
}

func (c *contender) rate() float64 { return float64(c.size) / c.seconds() }

type report struct {
	contenders []*contender
	ratios     []string // rows of the table
	lag        []lagRun
	failures   []error
}

// race has contenders take turns. One failed run voids the figures of all.
func (r *report) race(runs int, contenders ...*contender) error {
	for round := range runs {
		for _, c := range contenders {
			t, err := c.run()
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			log.Printf("%d/%d %s: %.1f s, CPU %v", round+1, runs, c.name, t.seconds, t.cpu)
			c.timings = append(c.timings, t)
			slices.SortFunc(c.timings, func(a, b timing) int { return cmp.Compare(a.seconds, b.seconds) })
		}
	}
	r.contenders = append(r.contenders, contenders...)
	return nil
}

// compare adds the ratio of two rates. With a floor of 0 it only informs.
func (r *report) compare(name string, ours, theirs *contender, floor float64) {
	ratio, verdict := ours.rate()/theirs.rate(), " | "
	if ratio < floor {
		verdict = fmt.Sprint(floor, " | **missed**")
		r.failures = append(r.failures, fmt.Errorf("%s is %.2f, below the floor of %v", name, ratio, floor))
	} else if floor > 0 {
		verdict = fmt.Sprint(floor, " | pass")
	}
	r.ratios = append(r.ratios, fmt.Sprintf("%s | %.2f | %s", name, ratio, verdict))
}

func (r *report) markdown() string {
	var speeds, lag []string
	busy := 0
	for _, c := range r.contenders {
		speeds = append(speeds, fmt.Sprintf("%s | %s %s | %d | %.1f (%.1f to %.1f) | %s | %v",
			c.name, humanize.Comma(int64(c.size)), c.unit, len(c.timings), c.seconds(), c.timings[0].seconds, c.timings[len(c.timings)-1].seconds,
			humanize.Comma(int64(math.Round(c.rate()))), c.timings[len(c.timings)/2].cpu))
		for _, t := range c.timings {
			if !t.idle {
				busy++
			}
		}
	}
	for _, run := range r.lag {
		if !run.idle {
			busy++
		}
	}
	if len(r.lag) > 0 {
		lag = []string{fmt.Sprintf("%.0f | %d | %d | %.0f ms | %.0f ms",
			medianOf(r.lag, func(run lagRun) float64 { return run.rate }), len(r.lag), len(r.lag[0].lags),
			medianOf(r.lag, func(run lagRun) float64 { return median(run.lags) }),
			medianOf(r.lag, func(run lagRun) float64 { return percentile(run.lags, 99) }))}
	}
	text := table("Case | Size | Runs | Seconds: median (least to most) | A second | CPU seconds: client + Cassandra + JanusGraph + MySQL", speeds) +
		table("Ratio of rates | Measured | Floor | Verdict", r.ratios) +
		table("Changes a second | Runs | Probes in each | Lag: median | 99th percentile", lag)
	if busy > 0 {
		text += fmt.Sprintf("The machine was not idle at the start of %d of the runs.\n", busy)
	}
	return text
}

func table(header string, rows []string) string {
	if len(rows) == 0 {
		return ""
	}
	return "| " + header + " |\n|" + strings.Repeat("---|", strings.Count(header, "|")+1) + "\n| " + strings.Join(rows, " |\n| ") + " |\n\n"
}

func medianOf[T any](items []T, value func(T) float64) float64 {
	var values []float64
	for _, item := range items {
		values = append(values, value(item))
	}
	return median(values)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// percentile goes by the nearest rank.
func percentile(values []float64, percent int) float64 {
	return slices.Sorted(slices.Values(values))[(len(values)*percent+99)/100-1]
}
