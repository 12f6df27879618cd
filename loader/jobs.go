package loader

import (
	"context"
	"time"

	"jgload/internal/graph/ledger"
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

func (g *graph) describeJob(ctx context.Context, entry *ledger.Job) (Job, error) {
	job, err := g.summariseJob(ctx, entry)
	if err != nil {
		return job, err
	}
	files, err := g.ledger.Files(ctx, entry)
	for _, file := range files {
		job.Files = append(job.Files, file.Path)
	}
	return job, err
}

// summariseJob leaves out the files.
func (g *graph) summariseJob(ctx context.Context, entry *ledger.Job) (job Job, err error) {
	job = Job{
		ID: entry.ID, State: string(entry.State), Created: entry.Created, Engine: entry.Engine,
		Vertices: Counts(entry.Vertices), Edges: Counts(entry.Edges),
	}
	var deliveries []ledger.Delivery
	if entry.Stands() && entry.State != ledger.Done {
		if deliveries, err = g.ledger.Deliveries(ctx, entry); err != nil {
			return job, err
		}
	}
	shards := make([]Parts, max(entry.Shards, 1))
	for _, part := range partsOf(entry) {
		_, delivered := deliveryOf(deliveries, part)
		for _, parts := range []*Parts{&job.Parts, &shards[shardOf(part, len(shards))]} {
			if parts.Total++; delivered || entry.State == ledger.Done {
				parts.Delivered++
			}
		}
	}
	if len(shards) > 1 {
		job.Shards = shards
	}
	return job, nil
}

// Jobs returns a graph's jobs, the one that changed last at the end.
func Jobs(ctx context.Context, c Connection) ([]Job, error) {
	return listJobs(ctx, c, (*graph).describeJob)
}

// JobSummaries is Jobs without their Files, of which each may have hundreds of thousands.
func JobSummaries(ctx context.Context, c Connection) ([]Job, error) {
	return listJobs(ctx, c, (*graph).summariseJob)
}

// FindJob returns one job, or a *Refusal if the graph has none with the id. The id may be "last".
func FindJob(ctx context.Context, c Connection, id string) (Job, error) {
	g, err := c.openToRead(ctx, func(string) {})
	if err != nil {
		return Job{}, err
	}
	defer g.close()
	entry := g.ledger.Find(id)
	if entry == nil {
		return Job{}, refuseUnknownJob(id)
	}
	return g.describeJob(ctx, entry)
}

func refuseUnknownJob(id string) error {
	return work.Refuse("the graph has no job %q; see `jgload jobs list`", id)
}

func listJobs(ctx context.Context, c Connection, describe func(*graph, context.Context, *ledger.Job) (Job, error)) ([]Job, error) {
	g, err := c.openToRead(ctx, func(string) {})
	if err != nil {
		return nil, err
	}
	defer g.close()
	jobs := make([]Job, len(g.ledger.Jobs))
	for i, entry := range g.ledger.Jobs {
		if jobs[i], err = describe(g, ctx, entry); err != nil {
			return nil, err
		}
	}
	return jobs, nil
}

// findToChange refuses a job while another is half written, since any change of the ledger would stop that one.
// A planned job is the exception, as its undelivered cells can keep the half-written one from being mended.
func (g *graph) findToChange(id string) (*ledger.Job, error) {
	switch entry, half := g.ledger.Find(id), g.ledger.HalfWritten(); {
	case entry == nil:
		return nil, refuseUnknownJob(id)
	case half != nil && half != entry && !(half.Outdated && entry.State == ledger.Planned):
		return nil, work.Refuse("the job %s is %s, and comes first: finish it, %s", half.ID, half.State, waysOut(half))
	default:
		return entry, nil
	}
}

// endJob records a job's last state, and removes its files and key lists.
func (g *graph) endJob(ctx context.Context, entry *ledger.Job, state ledger.State, dirs ...string) (Job, error) {
	if err := g.info.ClearCache(ctx, g.server); err != nil {
		return Job{}, err
	}
	if entry.State != state {
		if err := g.ledger.Save(ctx, entry, state); err != nil {
			return Job{}, err
		}
	}
	removeLeftovers(g.ledger, dirs...)
	if err := g.ledger.DropKeyLists(ctx, entry); err != nil {
		return Job{}, err
	}
	return g.describeJob(ctx, entry)
}
