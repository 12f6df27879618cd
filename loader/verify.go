package loader

import (
	"context"

	"jgload/internal/graph"
	"jgload/internal/verb/verify"
)

// VerifyOptions describe a verification. Of Options, those that decide what the input means must be the load's own;
// those for writing are ignored.
type VerifyOptions struct {
	Options
	AllowExtra bool
	// Difference, if set, gets each difference at the end, until it returns false.
	Difference func(Difference) bool
}

// Difference is one finding: its Kind, its Text, and the File and Line of the input's record, if one goes with it.
type Difference = verify.Finding

// Verdict is the outcome of a verification.
type Verdict struct {
	// Differences is the sum of Kinds.
	Differences  int64            `json:"differences"`
	Kinds        map[string]int64 `json:"kinds"`
	AllowedExtra int64            `json:"allowed_extra"`

	// These count what the graph holds.
	Vertices       int64 `json:"vertices"`
	Edges          int64 `json:"edges"`
	IndexEntries   int64 `json:"index_entries"`
	UncheckedCells int64 `json:"unchecked_cells"`

	// These count the records that were left out, as a load with these options leaves them out.
	Skipped  int64   `json:"skipped"`
	Rejected int64   `json:"rejected"`
	Sampled  int     `json:"sampled"` // vertices that JanusGraph read too
	Seconds  float64 `json:"seconds"`
	Phases   []Phase `json:"phases"`
}

// Verify reads a whole graph, and compares it with itself and with the inputs, if there are any. It changes nothing.
// Differences are no error.
func Verify(ctx context.Context, opt VerifyOptions) (*Verdict, error) {
	v, err := verify.Verify(ctx, verify.Options{
		Graph: graph.Connection(opt.Connection), Resources: opt.resources(), Input: opt.input(),
		AllowExtra: opt.AllowExtra, Difference: opt.Difference,
	})
	if err != nil {
		return nil, err
	}
	return &Verdict{
		Differences: v.Differences, Kinds: v.Kinds, AllowedExtra: v.AllowedExtra,
		Vertices: v.Census.Vertices, Edges: v.Census.Edges, IndexEntries: v.Census.IndexEntries, UncheckedCells: v.Census.Unchecked,
		Skipped: v.Skipped, Rejected: v.Rejected, Sampled: v.Sampled, Seconds: v.Seconds, Phases: phasesOf(v.Timing),
	}, nil
}
