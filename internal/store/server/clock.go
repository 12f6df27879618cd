package server

import (
	"context"
	"fmt"
	"time"

	"jgload/internal/client/gremlin"
	"jgload/internal/store"
)

const maxClockRequests = 4

// compareClocks sets Lead. The server reads its clock at some moment of a request, so only if that was too slow to tell
// whether the clocks are within the tolerance, as when its script had to be compiled, do quicker ones follow.
func compareClocks(ctx context.Context, server *gremlin.Client, g *store.Info, asked time.Time) error {
	g.Lead = leadOver(asked, g.BeganMillis, g.EndedMillis)
	for range maxClockRequests {
		if g.CheckClock() != nil || g.Lead.Least >= -g.ClockTolerance() && g.Lead.Most <= g.ClockTolerance() {
			break
		}
		var millis int64
		asked = time.Now()
		if err := submitJSON(ctx, server, "System.currentTimeMillis().toString()", nil, &millis); err != nil {
			return fmt.Errorf("asking JanusGraph Server for its clock: %w", err)
		}
		lead := leadOver(asked, millis, millis)
		g.Lead = store.Interval{Least: max(g.Lead.Least, lead.Least), Most: min(g.Lead.Most, lead.Most)}
	}
	return nil
}

// leadOver bounds the lead by a request that has just been answered.
func leadOver(asked time.Time, beganMillis, endedMillis int64) store.Interval {
	return store.Interval{Least: asked.Sub(time.UnixMilli(beganMillis + 1)), Most: time.Since(time.UnixMilli(endedMillis))}
}
