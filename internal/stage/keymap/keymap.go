// Package keymap is the pass that decides which vertex each key means: one of the input, one that the graph holds, one
// created for an edge, or none. It applies the policies for repeated, existing and missing vertices, and the unique indexes.
//
// The map is exact and is never whole in memory. Each bin of the spool is joined by itself in a table small enough for
// the processor's cache. A bin that outgrows a worker's memory is done in several rounds, each for a range of hashes.
//
// New vertices are numbered in order of the hash of their key. That order is a function of the input alone, whatever
// the workers, bins and rounds, so a resumed job gives every vertex the same id again.
//
// A vertex that has no record, and is created because an edge names it, is called implicit.
//
// Worker.Join is one task. If the input could break a unique index, Worker.Claim and the judging of its claims come before it.
// Build is the driver for one machine.
package keymap

import (
	"context"

	"jgload/internal/graph/ids"
	"jgload/internal/graph/stored"
	"jgload/internal/rules"
	"jgload/internal/spill"
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/rejects"
	"jgload/internal/stage/scan"
	"jgload/internal/work"
)

// Options are a job's policies, and its way to the stored vertices.
type Options struct {
	// OnDuplicate is empty for each format's own default.
	OnDuplicate, OnExisting rules.Policy
	// FirstStands lets merged records disagree on a single value, as the rows of a sync's snapshot may.
	FirstStands bool
	// Creates says that the user asked for missing vertices to be created, so the implied label is only for those.
	Creates bool
	// Earlier is the jobs that had the same input. What they wrote is not written again, and what is gone of it is.
	Earlier ids.Earlier
	// EditsStand lets a value that somebody has changed on a vertex of those jobs pass for the input's.
	EditsStand bool
	// Graph is nil if the graph holds no vertex.
	Graph *stored.Graph
	// Stored holds every stored vertex that has a key of the input, and maybe others, as AddStored put them there. If it is nil,
	// the key indexes are asked.
	Stored *spill.Bins
	// HasValues says that each of those that a vertex record names has its Cells. Otherwise they are looked up.
	HasValues bool
	// Observe, if set, sees each vertex that the input names.
	Observe func(worker int, v Named)
	// Matched, if set, sees each stored vertex that has a key of the input, once for each such key.
	Matched func(worker int, ref Ref, label uint32, slot int, key []byte)
}

// Map is the outcome on this machine. Its streams are for the later passes to drain.
type Map struct {
	// Bins holds the new vertices in order of number, and among them the updates.
	Bins []Bin
	Totals
	// Touched is the number of vertices, new and stored, that the input names.
	Touched int64
	// Matches has the id of each stored vertex that the input names, as uint64s.
	Matches []*spill.Stream
	// Taken has the rows of unique indexes for whose stored entry a record was rejected.
	Taken []*spill.Stream

	answers *spill.Bins
}

// Bin is the vertices of one task, with the job's numbers for its first new vertex and its first relation.
type Bin struct {
	Records                    *exchange.Stream // for ParseVertex
	Changes                    *exchange.Stream // for ParseChange
	FirstVertex, FirstRelation uint64
}

// Build joins the spool's vertices and mentions, and frees them. It counts their records as progress.
func Build(ctx context.Context, space *work.Space, m *mapping.Mapping, spool *scan.Spool, log *rejects.Log, opt Options) (*Map, error) {
	plan := NewPlan(m, spool, opt)
	workers := make([]*Worker, space.Workers)
	for i := range workers {
		workers[i] = NewWorker(space)
	}
	inputOf := func(bin int) Input {
		return Input{
			Vertices: exchange.Bin(spool.Vertices, bin), Mentions: exchange.Bin(spool.Mentions, bin), Stored: exchange.Bin(opt.Stored, bin),
		}
	}
	losers, taken, err := findLosers(ctx, space, plan, workers, inputOf, spool.VertexBytes)
	if err != nil {
		return nil, err
	}

	result := newMap(space, plan.bins, len(spool.Chunks))
	result.Taken = taken
	summaries := make([]Summary, plan.bins)
	err = space.Each(ctx, plan.bins, func(ctx context.Context, worker, bin int) (err error) {
		in := inputOf(bin)
		in.Losers = exchange.Bin(losers, bin)
		out := result.output(worker, bin, log, opt)
		summaries[bin], err = workers[worker].Join(ctx, plan, bin, in, out)
		out.Records.Finish()
		out.Changes.Finish()
		space.Done.Add(in.Vertices.Records() + in.Mentions.Records())
		in.discard()
		return err
	})
	if err != nil {
		return result, err
	}
	if err := result.finish(m, summaries); err != nil {
		return result, err
	}
	return result, refuseDoubleUpdates(ctx, space, m, result)
}

func newMap(space *work.Space, bins, parseTasks int) *Map {
	m := &Map{Bins: make([]Bin, bins), answers: space.NewBins(bins, parseTasks)}
	records := space.NewBins(1, bins).Lane(0)
	changes := space.NewBins(1, bins).Lane(0)
	for bin := range m.Bins {
		m.Bins[bin].Changes = &changes[bin]
		m.Bins[bin].Records = &records[bin]
	}
	for range space.Workers {
		m.Matches = append(m.Matches, space.NewStream())
	}
	return m
}

func (m *Map) output(worker, bin int, log *rejects.Log, opt Options) Output {
	out := Output{
		Records: m.Bins[bin].Records, Changes: m.Bins[bin].Changes, Answers: m.answers.Lane(bin),
		Matches: m.Matches[worker], Rejects: log.Add,
	}
	if opt.Observe != nil {
		out.Observe = func(v Named) { opt.Observe(worker, v) }
	}
	if opt.Matched != nil {
		out.Matched = func(ref Ref, label uint32, slot int, key []byte) { opt.Matched(worker, ref, label, slot, key) }
	}
	return out
}

// finish adds up the summaries, in order of bin. That gives each bin its first numbers.
func (m *Map) finish(mapped *mapping.Mapping, summaries []Summary) error {
	for bin, summary := range summaries {
		m.Bins[bin].FirstVertex, m.Bins[bin].FirstRelation = m.Vertices, m.Relations
		m.add(summary.Totals)
		if _, _, err := mapped.Absorb(summary.Usage); err != nil {
			return err
		}
	}
	m.Touched = m.Counts.Created + m.Matched
	for _, stream := range m.Matches {
		stream.Finish()
	}
	return nil
}

// Answers returns those to the mentions of one parse task.
func (m *Map) Answers(task int) Answers {
	a := Answers{Streams: exchange.Bin(m.answers, task)}
	for _, bin := range m.Bins {
		a.FirstVertices = append(a.FirstVertices, bin.FirstVertex)
	}
	return a
}

// Discard frees what the later passes have not drained.
func (m *Map) Discard() {
	for _, bin := range m.Bins {
		bin.Records.Discard()
		bin.Changes.Discard()
	}
	m.answers.Discard()
	exchange.In(m.Matches).Discard()
	exchange.In(m.Taken).Discard()
}
