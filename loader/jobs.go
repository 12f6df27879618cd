package loader

import (
	"context"
	"time"

	"jgload/internal/graph"
	"jgload/internal/job"
	"jgload/internal/verb/jobs"
	"jgload/internal/work"
)

// Job is an entry of a graph's ledger.
type Job struct {
	ID string `json:"id"`
	// State is planned (nothing is written), writing, done, superseded (by a job that wrote the rest of it), abandoned,
	// undoing or undone. A job that is writing or undoing blocks all others.
	State    string    `json:"state"`
	Created  time.Time `json:"created"`
	Engine   string    `json:"engine"`
	Files    []string  `json:"files"`
	Vertices Counts    `json:"vertices"`
	Edges    Counts    `json:"edges"`
	Parts    Parts     `json:"parts"`
	Shards   []Parts   `json:"shards,omitempty"` // if it has several
}

// Parts counts the pieces in which a job or a shard is written. One that is delivered is not written again.
type Parts struct {
	Total     int `json:"total"`
	Delivered int `json:"delivered"`
}

// Jobs returns a graph's jobs, the one that changed last at the end.
func Jobs(ctx context.Context, c Connection) ([]Job, error) {
	list, err := jobs.List(ctx, graph.Connection(c), true)
	return jobsOf(list), err
}

// JobSummaries is Jobs without their Files, of which each may have hundreds of thousands.
func JobSummaries(ctx context.Context, c Connection) ([]Job, error) {
	list, err := jobs.List(ctx, graph.Connection(c), false)
	return jobsOf(list), err
}

// FindJob returns one job, or ErrUnknownJob. The id may be "last".
func FindJob(ctx context.Context, c Connection, id string) (Job, error) {
	found, err := jobs.Show(ctx, graph.Connection(c), id)
	return jobOf(found), err
}

// UndoOptions adjusts Undo. Each field means what it does in Options, and the zero value works.
type UndoOptions struct {
	TempDir  string
	Notice   func(string)
	Progress func(Progress)
}

// Undo deletes what an unfinished job, or the latest one, added to a graph; the schema stays. The id may be "last".
// After a *Refusal this call has deleted nothing. After any other error, the same call continues.
func Undo(ctx context.Context, c Connection, id string, opt UndoOptions) (Job, error) {
	if c.ServerOnly {
		return Job{}, work.Refuse("undo deletes in Cassandra itself; leave out --server-only")
	}
	resources := job.Resources{TempDir: opt.TempDir, Notice: opt.Notice, Progress: relay(opt.Progress)}
	undone, err := jobs.Undo(ctx, graph.Connection(c), id, resources)
	return jobOf(undone), err
}

// Abandon gives up an unfinished job, so that it blocks no other. The elements that it wrote whole stay, with their index
// entries, and the pieces of others are deleted. The id may be "last".
func Abandon(ctx context.Context, c Connection, id string) (Job, error) {
	abandoned, err := jobs.Abandon(ctx, graph.Connection(c), id, job.Resources{})
	return jobOf(abandoned), err
}

func jobOf(j jobs.Job) Job {
	shown := Job{
		ID: j.ID, State: j.State, Created: j.Created, Engine: j.Engine, Files: j.Files,
		Vertices: Counts(j.Vertices), Edges: Counts(j.Edges), Parts: Parts(j.Parts),
	}
	for _, shard := range j.Shards {
		shown.Shards = append(shown.Shards, Parts(shard))
	}
	return shown
}

func jobsOf(list []jobs.Job) []Job {
	shown := make([]Job, len(list))
	for i, j := range list {
		shown[i] = jobOf(j)
	}
	return shown
}
