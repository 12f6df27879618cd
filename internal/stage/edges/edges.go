// Package edges joins the spool's edges with the key map's answers, and takes out those that must not be written: with
// a missing end, a repeated id, or one too many for their label's multiplicity.
//
// Input with nothing to take out costs no pass of its own: its edges are joined while they are being encoded.
package edges

import (
	"context"
	"encoding/binary"
	"slices"

	"jgload/internal/graph/ids"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/spill"
	"jgload/internal/stage/keymap"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/rejects"
	"jgload/internal/stage/scan"
	"jgload/internal/work"
)

// Edge is an edge between known vertices. It is reused for the next one.
type Edge struct {
	Position   work.Position
	From, To   keymap.Ref
	Label      uint32
	Properties []byte // packed
	id         []byte
}

func (e *Edge) appendTo(dst []byte) []byte {
	for _, n := range [...]uint64{uint64(e.Position), uint64(e.From), uint64(e.To), uint64(e.Label)} {
		dst = binary.AppendUvarint(dst, n)
	}
	if dst = janus.AppendField(dst, e.Properties); e.id != nil {
		dst = janus.AppendField(dst, e.id)
	}
	return dst
}

func parse(record []byte) (e Edge) {
	next := func() uint64 {
		value, n := binary.Uvarint(record)
		record = record[n:]
		return value
	}
	e.Position, e.From, e.To, e.Label = work.Position(next()), keymap.Ref(next()), keymap.Ref(next()), uint32(next())
	if e.Properties, record = janus.NextField(record); len(record) > 0 {
		e.id, _ = janus.NextField(record)
	}
	return e
}

// Options are a job's policies.
type Options struct {
	OnMissing, OnExisting rules.Policy
	// EdgeKey, unless 0, is the slot whose value tells apart edges with the same label and ends.
	EdgeKey int
	// Earlier and EditsStand are as in keymap.Options.
	Earlier    ids.Earlier
	EditsStand bool
	// Graph is nil if the graph holds no vertex.
	Graph *stored.Graph
	// HasNone, if set, tells the labels of which the graph is known to have no edge.
	HasNone func(label string) bool
}

// Set is the edges that a job writes.
type Set struct {
	Counts work.Counts
	// LoneSkipped is the number of skipped sources that stood alone, which count as vertices.
	LoneSkipped int64
	// Updates is the number of stored edges that the input has values for.
	Updates int64
	// Edited is the number of edges that passed by Options.EditsStand.
	Edited int64

	inGraph []bool // for each label, whether an edge of the input may meet a stored one
	opt     Options
	space   *work.Space
	mapping *mapping.Mapping
	spool   *scan.Spool
	keys    *keymap.Map
	log     *rejects.Log
	lanes   []lane
	passed  bool // the edges are in the lanes' streams, no longer in the spool
}

// lane is one worker's output and tallies.
type lane struct {
	kept, updates *spill.Stream
	buffer        []byte
	counts        work.Counts
	loneSkipped   int64
	edited        int64
}

func (l *lane) keep(e *Edge) {
	l.buffer = e.appendTo(l.buffer[:0])
	l.kept.Append(l.buffer)
}

// Check returns the edges that are to be written, having logged the bad ones. After an error, such as a *Clash, they are
// good only for Discard.
func Check(ctx context.Context, space *work.Space, m *mapping.Mapping, spool *scan.Spool, keys *keymap.Map, log *rejects.Log, opt Options) (*Set, error) {
	s := &Set{opt: opt, space: space, mapping: m, spool: spool, keys: keys, log: log, lanes: make([]lane, space.Workers)}
	for i := range s.lanes {
		s.lanes[i].updates = space.NewStream()
	}
	s.findLabelsInGraph()
	if err := s.enforceAll(ctx, s.identityRules()); err != nil {
		return s, err
	}
	if err := s.applyExisting(ctx); err != nil {
		return s, err
	}
	if err := s.enforceAll(ctx, s.multiplicityRules()); err != nil {
		return s, err
	}
	if !s.passed && keys.Unresolved > 0 {
		if err := s.pass(ctx, func(lane int, e *Edge) { s.lanes[lane].keep(e) }); err != nil {
			return s, err
		}
	}
	if !s.passed {
		s.Counts.Created = spool.Edges
		return s, nil
	}
	for _, l := range s.lanes {
		l.kept.Finish()
		s.Counts.Add(l.counts)
		s.Counts.Created += l.kept.Records()
		s.LoneSkipped += l.loneSkipped
		s.Edited += l.edited
		l.updates.Finish()
		s.Updates += l.updates.Records()
	}
	return s, nil
}

func (s *Set) findLabelsInGraph() {
	for _, label := range s.mapping.EdgeLabels.List {
		hasNone := label.Edge == nil || s.opt.HasNone != nil && s.opt.HasNone(label.Name)
		s.inGraph = append(s.inGraph, s.opt.Graph != nil && s.keys.Matched > 0 && label.Used() && !hasNone)
	}
}

func (s *Set) anyInGraph() bool { return slices.Contains(s.inGraph, true) }

// Discard frees what has not been drained.
func (s *Set) Discard() {
	for _, l := range s.lanes {
		if l.kept != nil {
			l.kept.Discard()
		}
		l.updates.Discard()
	}
}

// pass drains every lane into visit, which may keep edges in the lane's new stream.
func (s *Set) pass(ctx context.Context, visit func(lane int, e *Edge)) error {
	err := s.space.Lanes(ctx, func(ctx context.Context, lane int) error {
		from := s.lanes[lane].kept
		s.lanes[lane].kept = s.space.NewStream()
		s.drain(ctx, lane, from, func(e *Edge) { visit(lane, e) })
		return nil
	})
	s.passed = true
	return err
}

// Visit shows every edge to a function, on all lanes at once, and leaves them to be drained.
func (s *Set) Visit(ctx context.Context, visit func(lane int, e *Edge)) error {
	err := s.pass(ctx, func(lane int, e *Edge) {
		s.lanes[lane].keep(e)
		visit(lane, e)
	})
	for _, l := range s.lanes {
		l.kept.Finish()
	}
	return err
}

// Drain yields one lane's edges and frees them. It ends early if the work must stop.
func (s *Set) Drain(ctx context.Context, lane int, yield func(*Edge)) {
	s.drain(ctx, lane, s.lanes[lane].kept, yield)
}

func (s *Set) drain(ctx context.Context, lane int, kept *spill.Stream, yield func(*Edge)) {
	if !s.passed {
		s.join(ctx, lane, yield)
		return
	}
	var e Edge
	n := 0
	for record := range kept.Drain().All {
		if n++; n%4096 == 0 && s.space.Check(ctx) != nil {
			return
		}
		e = parse(record)
		yield(&e)
	}
}

func (s *Set) join(ctx context.Context, lane int, yield func(*Edge)) {
	answers := s.keys.Answers(lane)
	defer answers.Close()
	var e Edge
	for chunk := range s.spool.Chunks[lane].Drain().All {
		if s.space.Check(ctx) != nil {
			return
		}
		scan.EachEdge(chunk, func(in *scan.Edge) {
			if in.NewSource {
				e.From = answers.Next(in.FromBin)
			}
			if in.HasTarget {
				e.To = answers.Next(in.ToBin)
			}
			switch {
			case !e.From.IsVertex():
				s.unresolved(lane, in, rejects.Source, e.From)
			case !in.HasTarget:
			case !e.To.IsVertex():
				s.unresolved(lane, in, rejects.Target, e.To)
			default:
				e.Position, e.Label, e.Properties, e.id = in.Position, in.Label, in.Properties, in.ID
				yield(&e)
			}
		})
	}
}

func (s *Set) unresolved(lane int, in *scan.Edge, end rejects.Cause, ref keymap.Ref) {
	kind, skipped := rejects.Edge, &s.lanes[lane].counts.Skipped
	if !in.HasTarget {
		kind, skipped = rejects.Vertex, &s.lanes[lane].loneSkipped
	}
	var violation rules.Violation
	switch missing := ref.Kind() == keymap.Missing || ref.Kind() == keymap.WrongLabel; {
	case missing && s.opt.OnMissing.SkipsMissing():
		*skipped++
		return
	case ref.Kind() == keymap.Missing:
		violation = rules.MissingEnd("the input") + "; load its vertex first, or choose --on-missing-vertex create or skip"
	case missing:
		violation = rules.MislabelledEnd(s.mapping.VertexLabels.List[ref.Number()].Name)
	case ref.Kind() == keymap.OtherKind:
		violation = rules.EndOfOtherKind(s.mapping.VertexLabels.List[ref.Number()].Name)
	case ref.Kind() == keymap.Ambiguous:
		violation = rules.AmbiguousEnd
	default:
		violation = rules.StaticEnd
	}
	s.log.Add(in.Position, kind, end, string(violation))
}
