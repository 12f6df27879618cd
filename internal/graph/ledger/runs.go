package ledger

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jgload/internal/job"
	"jgload/internal/store"
)

const runsKey = "runs"

// Loaded is the Outcome of the command that finished a job.
const Loaded = "loaded"

// Run is what one command did for a job. It is only shown to users, and decides nothing. It has a cell of its own,
// so that shards need not agree on it, and the row "jobs" stays small.
type Run struct {
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	// Outcome is empty while the command runs, and stays so if it is killed.
	Outcome string            `json:"outcome,omitempty"`
	Phases  []job.Phase       `json:"phases"`
	Options map[string]string `json:"options"`
}

func runsOf(id string) string { return runsKey + "/" + id }

// PutRun records a command under a name of its own, or brings that record up to date. It is safe for concurrent use.
func (l *Ledger) PutRun(ctx context.Context, jobID, name string, run Run) error {
	value, err := json.Marshal(run)
	if err != nil {
		return err
	}
	return l.table.Put(ctx, runsOf(jobID), name, value)
}

// Runs returns the commands of each job, by its id and in order of their start.
func (l *Ledger) Runs(ctx context.Context, jobs ...*Job) (map[string][]Run, error) {
	if len(jobs) == 0 {
		return nil, nil // the table may be missing
	}
	var keys []string
	for _, job := range jobs {
		keys = append(keys, runsOf(job.ID))
	}
	runs := map[string][]Run{}
	var damage error
	err := l.table.Rows(ctx, keys, func(c store.TextCell) {
		var run Run
		damage = cmp.Or(damage, json.Unmarshal([]byte(c.Value), &run))
		id := strings.TrimPrefix(c.Key, runsOf(""))
		runs[id] = append(runs[id], run)
	})
	if err := errors.Join(err, damage); err != nil {
		return nil, fmt.Errorf("reading the jobs' commands from the ledger %s: %w", l.table.Name(), err)
	}
	for _, list := range runs {
		slices.SortFunc(list, func(a, b Run) int { return a.Started.Compare(b.Started) })
	}
	return runs, nil
}
