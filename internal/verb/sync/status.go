package sync

import (
	"sync"
	"time"

	"jgload/internal/verb/load"
	"jgload/internal/verb/sync/plan"
)

// Status is what a sync has done since it was started. loader.SyncStatus describes the fields.
type Status struct {
	Position                                string
	Inserts, Updates, Deletes               int64
	Rejected, Skipped, Detached, Reconnects int64
	plan.Effect
	Behind time.Time

	Snapshot    *load.Result // if one was loaded by the bulk engines
	RejectsFile string
}

// tracker keeps a run's Status, and the notices that it has given. It is safe for concurrent use.
type tracker struct {
	notice func(string)

	mu     sync.Mutex
	status Status
	said   map[string]bool
}

func (t *tracker) update(change func(*Status)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.status)
}

func (t *tracker) now() Status {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.status
}

// once is notice for what each session, or each look at the catalog, would say again.
func (t *tracker) once(text string) {
	t.mu.Lock()
	wasSaid := t.said[text]
	t.said[text] = true
	t.mu.Unlock()
	if !wasSaid {
		t.notice(text)
	}
}
