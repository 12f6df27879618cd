package loader

import (
	"context"
	"time"

	"jgload/internal/job"
	"jgload/internal/verb/sync"
	"jgload/internal/verb/sync/plan"
	"jgload/parsers"
)

// PhaseFollow is the phase in which a sync follows the binlog. Its progress is in Totals.Sync.
const PhaseFollow = sync.PhaseFollow

// SyncOptions describe a sync. Each means what the flag of the same name does. Of Options, the inputs, the policies for
// repeated and existing elements, ReportFile and the shards do not apply. DryRun counts what Resnapshot would change.
type SyncOptions struct {
	Options
	Sources []SyncSource

	Name          string
	Start         string
	Resnapshot    bool
	Replaces      string
	UntilCaughtUp bool
}

// SyncSource is a table, with a mapping, statements, or both.
type SyncSource struct {
	Table   string // NAME or DATABASE.NAME
	Mapping *parsers.Mapping
	Parse   parsers.Options
	// These are Gremlin statements, which run with each change of their kind.
	OnInsert, OnUpdate, OnDelete []string
}

// SyncStatus is what a sync has done since it was started.
type SyncStatus struct {
	Position string `json:"position"`
	// These count the rows of the binlog that the graph has acknowledged.
	Inserts int64 `json:"inserts"`
	Updates int64 `json:"updates"`
	Deletes int64 `json:"deletes"`
	// Rejected counts the snapshot's bad records too. Skipped edges lacked an end, and Detached ones went with a vertex.
	Rejected   int64 `json:"rejected"`
	Skipped    int64 `json:"skipped"`
	Detached   int64 `json:"detached"`
	Reconnects int64 `json:"reconnects"`
	SyncEffect
	// Behind is when the oldest change that the graph may lack was committed. It is zero if there is none.
	Behind time.Time `json:"-"`
}

// SyncEffect is what a sync has done to the graph, beside a snapshot that it loaded in bulk. Its Vertices, Edges and Values
// each have the counts Created, Updated and Deleted. Kept counts the vertices that have no row, and stay for the sake of others.
type SyncEffect = plan.Effect

// Lag is how far the graph is behind the source.
func (s SyncStatus) Lag() time.Duration {
	if s.Behind.IsZero() {
		return 0
	}
	return max(0, time.Since(s.Behind))
}

// SyncResult is a sync's outcome, whether it has failed or not.
type SyncResult struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
	DryRun  bool    `json:"dry_run,omitempty"`
	SyncStatus
	Snapshot    *Result `json:"snapshot,omitempty"` // if this run loaded one by the bulk engines
	RejectsFile string  `json:"rejects_file,omitempty"`
}

// Sync takes a snapshot of some tables unless the graph has one, and then follows their changes until the context ends,
// or with UntilCaughtUp until there are none. It reconnects by itself.
func Sync(ctx context.Context, opt SyncOptions) (*SyncResult, error) {
	snapshot, err := opt.load()
	if err != nil {
		return nil, err
	}
	options := sync.Options{
		Graph: snapshot.Graph, Resources: snapshot.Resources, Input: snapshot.Input, Route: snapshot.Route,
		Rescan: opt.Rescan, DryRun: opt.DryRun,
		Name: opt.Name, Start: opt.Start, Replaces: opt.Replaces, Resnapshot: opt.Resnapshot, UntilCaughtUp: opt.UntilCaughtUp,
	}
	for _, source := range opt.Sources {
		options.Sources = append(options.Sources, sync.Source(source))
	}
	if opt.Progress != nil {
		options.Progress = func(p job.Progress, now sync.Status) {
			progress := progressOf(p)
			progress.Totals.Sync = statusOf(now)
			opt.Progress(progress)
		}
	}
	r, err := sync.Run(ctx, options)
	if r == nil {
		return nil, err
	}
	return &SyncResult{
		Name: r.Name, Seconds: r.Seconds, DryRun: opt.DryRun, SyncStatus: statusOf(r.Status),
		Snapshot: resultOf(r.Snapshot), RejectsFile: r.RejectsFile,
	}, err
}

func statusOf(s sync.Status) SyncStatus {
	return SyncStatus{
		Position: s.Position, Inserts: s.Inserts, Updates: s.Updates, Deletes: s.Deletes, SyncEffect: s.Effect,
		Rejected: s.Rejected, Skipped: s.Skipped, Detached: s.Detached, Reconnects: s.Reconnects, Behind: s.Behind,
	}
}
