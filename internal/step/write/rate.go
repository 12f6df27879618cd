package write

import (
	"cmp"
	"context"
	"math"
	"time"

	"jgload/internal/store"

	"golang.org/x/time/rate"
)

const (
	// tokensPerElement lets a cell cost a fraction of an element.
	tokensPerElement = 64
	// burstsPerSecond bounds what is written at once after a pause.
	burstsPerSecond = 20
)

// pacer holds the writes of all workers to --rate. An element's cells are spread over the parts and arrive in order of
// token, so each cell is charged by its size, at the job's average of elements for a byte. A nil pacer sets no limit.
type pacer struct {
	limiter *rate.Limiter
	perByte float64
}

func newPacer(elementsPerSecond int64) *pacer {
	if elementsPerSecond == 0 {
		return nil
	}
	limit := float64(elementsPerSecond) * tokensPerElement
	p := &pacer{limiter: rate.NewLimiter(rate.Limit(limit), int(min(limit/burstsPerSecond, math.MaxInt32)))}
	p.limiter.AllowN(time.Now(), p.limiter.Burst())
	return p
}

// wait returns once so many more elements may be written.
func (p *pacer) wait(ctx context.Context, elements float64) error {
	if p == nil {
		return nil
	}
	for tokens := int(math.Ceil(elements * tokensPerElement)); tokens > 0; tokens -= p.limiter.Burst() {
		if err := p.limiter.WaitN(ctx, min(tokens, p.limiter.Burst())); err != nil {
			return err
		}
	}
	return nil
}

// slow returns a source that gives its cells no sooner than they may be written.
func (p *pacer) slow(ctx context.Context, source store.Source) store.Source {
	if p == nil {
		return source
	}
	drain := source.Drain
	source.Drain = func(sink store.Sink) error {
		paced := &pacedSink{Sink: sink, ctx: ctx, pacer: p}
		if err := drain(paced); err != nil {
			return err
		}
		if paced.err != nil {
			return paced.err
		}
		return p.wait(ctx, paced.owed)
	}
	return source
}

type pacedSink struct {
	store.Sink
	ctx   context.Context
	pacer *pacer
	owed  float64 // elements; asking the limiter for each cell would cost more than writing it
	err   error
}

func (s *pacedSink) AddCells(cells []byte) {
	s.owed += float64(len(cells)) * s.pacer.perByte
	if s.err == nil && s.owed*tokensPerElement >= float64(s.pacer.limiter.Burst())/4 {
		s.err = s.pacer.wait(s.ctx, s.owed)
		s.owed = 0
	}
	if s.err == nil {
		s.Sink.AddCells(cells)
	}
}

func (s *pacedSink) Err() error { return cmp.Or(s.err, s.Sink.Err()) }
