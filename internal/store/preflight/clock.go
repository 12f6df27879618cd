package preflight

import (
	"context"
	"fmt"
	"time"

	"jgload/internal/client/gremlin"
	"jgload/internal/work"
)

// Interval is what is known of a duration.
type Interval struct{ Least, Most time.Duration }

const maxClockRequests = 4

// clockTolerance is how far the clocks may differ. Claims on ids are ordered by clocks, a cell stamped behind the
// server's could lose to an earlier deletion, and one stamped ahead would hide later writes.
func (g *Graph) clockTolerance() time.Duration { return max(g.Settings.Wait()/2, 50*time.Millisecond) }

// compareClocks sets Lead. The server reads its clock at some moment of a request, so only if that was too slow to tell
// whether the clocks are within the tolerance, as when its script had to be compiled, do quicker ones follow.
func (g *Graph) compareClocks(ctx context.Context, server *gremlin.Client, asked time.Time) error {
	g.Lead = leadOver(asked, g.BeganMillis, g.EndedMillis)
	for range maxClockRequests {
		if g.checkClock() != nil || g.Lead.Least >= -g.clockTolerance() && g.Lead.Most <= g.clockTolerance() {
			break
		}
		var millis int64
		asked = time.Now()
		if err := server.SubmitJSON(ctx, "System.currentTimeMillis().toString()", nil, &millis); err != nil {
			return fmt.Errorf("asking JanusGraph Server for its clock: %w", err)
		}
		lead := leadOver(asked, millis, millis)
		g.Lead = Interval{max(g.Lead.Least, lead.Least), min(g.Lead.Most, lead.Most)}
	}
	return nil
}

// leadOver bounds the lead by a request that has just been answered.
func leadOver(asked time.Time, beganMillis, endedMillis int64) Interval {
	return Interval{asked.Sub(time.UnixMilli(beganMillis + 1)), time.Since(time.UnixMilli(endedMillis))}
}

func (g *Graph) checkClock() error {
	skew, side := g.Lead.Least, "ahead of"
	if g.Lead.Most < 0 {
		skew, side = -g.Lead.Most, "behind"
	}
	if skew <= g.clockTolerance() {
		return nil
	}
	return work.Refuse("this machine's clock is %v or more %s the server's, so writes could be lost; it may differ by %v "+
		"(half of ids.authority.wait-time, at least 50ms); synchronise the clocks", skew.Round(time.Millisecond), side, g.clockTolerance())
}
