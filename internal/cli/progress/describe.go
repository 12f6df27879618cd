package progress

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"jgload/loader"
)

func describe(p loader.Progress, took time.Duration) string {
	if p.Phase == loader.PhaseFollow {
		s := p.Totals.Sync
		return fmt.Sprintf("lag %.1f s; %s; at %s", s.Lag().Seconds(), SyncChanges(s), s.Position)
	}
	if p.Total == 0 || p.Done == 0 {
		return fmt.Sprintf("%.1f s", took.Seconds())
	}
	perSecond := float64(p.Done) / max(took.Seconds(), 0.01)
	text := fmt.Sprintf("%d%%, ", 100*p.Done/p.Total)
	switch {
	case p.Steps || perSecond < 1:
		// The rate would tell the user nothing.
	case p.Bytes:
		text += humanize.IBytes(uint64(perSecond)) + "/s, "
	default:
		text += humanize.Comma(int64(perSecond)) + "/s, "
	}
	if p.Done == p.Total {
		return text + fmt.Sprintf("%.1f s", took.Seconds())
	}
	left := time.Duration(float64(p.Total-p.Done) / perSecond * float64(time.Second))
	return text + fmt.Sprintf("%v left", left.Round(time.Second))
}

// SyncChanges counts the rows that a sync has applied, and what it left out.
func SyncChanges(s loader.SyncStatus) string {
	return fmt.Sprintf("%s inserts, %s updates, %s deletes, %s",
		humanize.Comma(s.Inserts), humanize.Comma(s.Updates), humanize.Comma(s.Deletes), SyncLeftOut(s))
}

// SyncLeftOut counts the records and edges that a sync did not put in the graph.
func SyncLeftOut(s loader.SyncStatus) string {
	text := humanize.Comma(s.Rejected) + " rejected"
	if s.Skipped+s.Detached > 0 {
		text += fmt.Sprintf("; edges: %s skipped, %s detached", humanize.Comma(s.Skipped), humanize.Comma(s.Detached))
	}
	return text
}
