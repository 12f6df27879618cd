package keymap

import (
	"context"

	"jgload/internal/spill"
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/rejects"
	"jgload/internal/work"
)

// Input is the blocks of one bin of keys. A task may read them several times, and leaves them to the driver to free.
type Input struct {
	Vertices, Mentions exchange.In // from each parse task
	Stored             exchange.In // from AddStored
	Losers             exchange.In // from the judging of claims
}

func (in Input) discard() {
	for _, blocks := range []exchange.In{in.Vertices, in.Mentions, in.Stored, in.Losers} {
		blocks.Discard()
	}
}

// Output is where Join writes. Only Matches may be shared with the worker's other tasks.
type Output struct {
	Records *exchange.Stream // new vertices in order of number, and among them the updates
	Changes *exchange.Stream // those updates that make a difference
	Answers exchange.Out     // to each parse task
	Matches *exchange.Stream // the ids of the stored vertices that the input names
	Rejects rejects.Sink
	// These may be nil. See Options.
	Observe func(Named)
	Matched func(ref Ref, label uint32, slot int, key []byte)
}

// Summary is what one Join has found.
type Summary struct {
	Totals
	Usage mapping.Usage
}

// Totals counts what became of some keys.
type Totals struct {
	// Vertices and Relations are the number of ids that new vertices and updates need.
	Vertices, Relations uint64
	Counts              work.Counts
	// Unresolved is the number of mentions that found no vertex.
	Unresolved int64
	// Matched is the number of stored vertices that the input names.
	Matched int64
	// StoredDigest sums up which stored vertices were matched.
	StoredDigest uint64
	// Updates is the number of stored vertices that the input has values for.
	Updates int64
	// Changed is the number of those to which that makes a difference, and ChangedValues that of the values that do.
	Changed, ChangedValues int64
	// Edited is the number of vertices that passed by Options.EditsStand.
	Edited int64
	// Partitioned says that the input names a stored vertex that is.
	Partitioned bool
}

func (t *Totals) add(other Totals) {
	t.Vertices += other.Vertices
	t.Relations += other.Relations
	t.Counts.Add(other.Counts)
	t.Unresolved += other.Unresolved
	t.Matched += other.Matched
	t.StoredDigest += other.StoredDigest
	t.Updates += other.Updates
	t.Changed += other.Changed
	t.ChangedValues += other.ChangedValues
	t.Edited += other.Edited
	t.Partitioned = t.Partitioned || other.Partitioned
}

// Worker is the memory in which one task after another runs. No outcome depends on those before.
type Worker struct {
	space   *work.Space
	table   table
	repeats *spill.Sorter
}

// NewWorker returns a worker that takes one of the space's areas.
func NewWorker(space *work.Space) *Worker {
	return &Worker{space: space, repeats: space.NewSorter(spill.ByBytes, space.Area/4)}
}

// Join is one task: it numbers the new vertices of a bin from 0, and answers the bin's mentions.
func (w *Worker) Join(ctx context.Context, plan *Plan, bin int, in Input, out Output) (Summary, error) {
	var totals Totals
	fork := plan.mapping.Fork()
	s := w.newSettler(plan, in, fork, out.Rejects, &totals)
	n := &numberer{plan: plan, table: &w.table, labels: fork.VertexLabels.List, out: out, totals: &totals}
	err := w.eachRange(ctx, plan, bin, in, func(hashes hashRange) error {
		if err := s.settleAll(ctx, in.Losers, w.repeats); err != nil {
			return err
		}
		if out.Observe != nil {
			observe(plan, &w.table, out.Observe)
		}
		n.numberAll()
		if err := n.findChanges(ctx, s.values); err != nil {
			return err
		}
		totals.Unresolved += answerAll(plan, &w.table, hashes, in.Mentions, out.Answers)
		return nil
	})
	return Summary{totals, fork.Usage()}, err
}

// hashRange is the hashes that share their top bits.
type hashRange struct {
	prefix uint64
	bits   uint
}

func (r hashRange) has(hash uint64) bool { return hash>>(64-r.bits) == r.prefix }

// eachRange fills the table from a bin, in as many ranges as memory demands, and calls use with each in order.
func (w *Worker) eachRange(ctx context.Context, plan *Plan, bin int, in Input, use func(hashRange) error) error {
	pending := []hashRange{{uint64(bin), plan.binBits()}}
	for len(pending) > 0 {
		hashes := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		// Half of the area is left for the repeats, and for slices to grow into.
		g := &gatherer{plan: plan, table: &w.table, repeats: w.repeats, hashes: hashes, maxSize: w.space.Area / 2}
		err := g.gather(ctx, in)
		if err == nil {
			err = w.space.Check(ctx)
		}
		if err == nil {
			err = use(hashes)
		}
		if err == nil {
			continue
		}
		w.repeats.Sorted(func([]byte) bool { return false }) // empties it
		if err != errTableFull {
			return err
		}
		pending = append(pending, hashRange{hashes.prefix<<1 | 1, hashes.bits + 1}, hashRange{hashes.prefix << 1, hashes.bits + 1})
	}
	return nil
}
