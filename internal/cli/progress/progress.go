// Package progress shows how far a job has come: a bar for each phase on a terminal, and a line now and then elsewhere.
package progress

import (
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"jgload/internal/cli/terminal"
	"jgload/loader"
)

// lineInterval is how often progress is written where there is no terminal.
const lineInterval = 5 * time.Second

// Display shows a job's progress and its notices. Its methods must not be called at the same time.
type Display interface {
	Notice(text string)
	Update(p loader.Progress)
	// Close ends the display. With the job's failure, the last phase is left as far as it had come.
	Close(failure error)
}

// New returns the display that suits out. Where there are no bars, verbose adds a line as each phase begins.
func New(out io.Writer, verbose bool) Display {
	if terminal.Is(out) {
		return &bars{all: mpb.New(mpb.WithOutput(out), mpb.WithWidth(30))}
	}
	return &lines{out: out, verbose: verbose, lastLine: time.Now()}
}

type lines struct {
	out      io.Writer
	verbose  bool
	phase    string
	began    time.Time
	lastLine time.Time
}

func (l *lines) Notice(text string) { terminal.Printf(l.out, "%s\n", text) }

func (l *lines) Update(p loader.Progress) {
	if p.Phase != l.phase {
		l.phase = p.Phase
		l.began = time.Now()
		if l.verbose {
			fmt.Fprintf(l.out, "%s: started\n", p.Phase)
		}
	}
	if time.Since(l.lastLine) >= lineInterval {
		l.lastLine = time.Now()
		fmt.Fprintf(l.out, "%s: %s\n", p.Phase, describe(p, time.Since(l.began)))
	}
}

func (l *lines) Close(error) {}

type bars struct {
	all     *mpb.Progress
	current *mpb.Bar
	phase   string
	totals  atomic.Pointer[loader.Totals] // the bars read them in a goroutine of their own
}

func (b *bars) Notice(text string) { terminal.Printf(b.all, "%s\n", text) }

func (b *bars) Update(p loader.Progress) {
	b.totals.Store(&p.Totals)
	if b.current == nil || p.Phase != b.phase {
		b.end(nil)
		b.phase = p.Phase
		b.current = b.begin(p)
	}
	b.current.SetCurrent(p.Done)
}

func (b *bars) begin(p loader.Progress) *mpb.Bar {
	began := time.Now()
	var took time.Duration
	status := decor.Any(func(s decor.Statistics) string {
		if !s.Completed || took == 0 {
			took = time.Since(began)
		}
		p.Totals = *b.totals.Load()
		p.Done = s.Current
		if s.Completed && p.Total > 0 {
			p.Done = p.Total
		}
		return describe(p, took)
	})
	var style mpb.BarFillerBuilder = mpb.BarStyle()
	if p.Total == 0 {
		style = mpb.NopStyle()
	}
	name := decor.Name(p.Phase, decor.WC{W: 14, C: decor.DindentRight})
	return b.all.New(p.Total, style, mpb.PrependDecorators(name), mpb.AppendDecorators(status))
}

func (b *bars) end(failure error) {
	switch {
	case b.current == nil:
	case failure != nil:
		b.current.Abort(false)
	default:
		b.current.SetTotal(-1, true) // completes a bar that has no total
		b.current.SetCurrent(1 << 62)
	}
	b.current = nil
}

func (b *bars) Close(failure error) {
	b.end(failure)
	b.all.Wait()
}
