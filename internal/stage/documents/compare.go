package documents

import (
	"context"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"
	"sync"

	"jgload/internal/document"
	"jgload/internal/graph"
	"jgload/internal/graph/walk"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/stage/claims"
	"jgload/internal/store"
)

// Counts are of one index's documents. Those that are to be Written are missing, or have other values than their elements.
type Counts struct{ Wanted, Written, Removed int64 }

// A claim on a document has its index and its element as the subject, and a side and a digest as the payload.
const (
	inIndex byte = iota
	inGraph
	inGraphForServer // there is no digest
)

// claimSize is about the bytes of both claims on one document.
const claimSize = 140

// comparison joins the elements that want a document with those that have one.
type comparison struct {
	indexes []*graph.MixedIndex
	claims  *claims.Set
}

// Compare finds the documents that are wrong in some whole indexes, all of which are direct. It changes nothing.
// On a live graph some of them may be right by now, which Renew finds out.
func Compare(ctx context.Context, run *job.Run, g *graph.Graph, indexes []*graph.MixedIndex) (*Set, []Counts, error) {
	ranges, vertices, err := g.WholeRanges(ctx, run.Space.Workers)
	if err != nil {
		return nil, nil, err
	}
	var defined []*janus.Index
	var elements int64
	for _, ix := range indexes {
		defined = append(defined, ix.Index)
		elements += vertices
		if ix.On == janus.OnEdge {
			elements += g.Elements().KnownEdges
		}
	}
	c := &comparison{indexes: indexes, claims: claims.NewSet(run.Space, elements*claimSize)}
	run.Begin("list documents", 0)
	if err := run.Space.Each(ctx, len(indexes), c.list); err != nil {
		return nil, nil, err
	}
	run.BeginSteps("scan", int64(len(ranges)))
	err = run.Space.Each(ctx, len(ranges), func(ctx context.Context, worker, i int) error {
		defer run.Space.Done.Add(1)
		return c.scan(ctx, g, worker, ranges[i])
	})
	if err != nil {
		return nil, nil, err
	}
	run.Begin("compare", 0)
	wrong := NewSet(run.Space, defined)
	counts, err := c.judge(ctx, wrong)
	return wrong, counts, err
}

func (c *comparison) claim(worker, index int, e store.Element, side byte, digest document.Digest) {
	var subject [4 + 4*8]byte
	payload := [1 + 8]byte{side}
	binary.BigEndian.PutUint32(subject[:], uint32(index))
	binary.BigEndian.PutUint64(payload[1:], uint64(digest))
	c.claims.Add(worker, claims.Claim{Subject: e.AppendTo(subject[:4]), Payload: payload[:]})
}

func (c *comparison) list(ctx context.Context, worker, index int) error {
	ix := c.indexes[index]
	return ix.Search.List(ctx, func(held store.Document) error {
		digest, err := ix.Format.Digest(held.Source)
		if isEdge := held.Relation != 0; isEdge == (ix.On == janus.OnEdge) {
			c.claim(worker, index, held.Element, inIndex, digest)
		}
		return err
	})
}

// scan claims the documents of the elements in a range.
func (c *comparison) scan(ctx context.Context, g *graph.Graph, worker int, tokens store.TokenRange) error {
	var source []byte
	want := func(e store.Element, on, label string, properties []janus.Property, isReadable bool) {
		for i, ix := range c.indexes {
			if !ix.Covers(on, label) {
				continue
			}
			var digest document.Digest
			var isCovered bool
			source, digest, isCovered = ix.Format.Append(source[:0], properties)
			if !isCovered || !isReadable {
				c.claim(worker, i, e, inGraphForServer, 0)
			} else if len(source) > 0 {
				c.claim(worker, i, e, inGraph, digest)
			}
		}
	}
	walker := walk.New(g.Info.Catalog, g.Info.Settings.IDLayout(), walk.Options{Properties: true, OnVertex: func(v *walk.Vertex) {
		if v.Exists {
			want(store.Element{Vertex: v.ID}, janus.OnVertex, v.Label.NameOrDefault(), v.Properties, true)
		}
	}})
	scan := store.Scan{Table: janus.EdgeStore, Tokens: tokens}
	hasEdges := slices.ContainsFunc(c.indexes, func(ix *graph.MixedIndex) bool { return ix.On == janus.OnEdge })
	if !hasEdges {
		scan.Until = janus.FirstEdgeColumn
	}
	var uncovered error
	err := g.Cells.Scan(ctx, scan, func(cell *store.Cell) bool {
		r, err := walker.Read(cell.Key, cell.Column, cell.Value)
		switch {
		case err == walk.ErrStringID, err == janus.ErrUncovered && r.Kind == janus.EdgeCell && r.Copy == nil:
			uncovered = store.RefuseUncovered("the graph has vertices with a String as their id, or edges that jgload cannot read")
		case err == nil && r.Kind == janus.EdgeCell && r.Copy == nil && !r.Incoming:
			properties, err := walker.Decoder.Properties(r)
			edge := store.Element{Vertex: walker.Vertex.ID, Relation: r.ID, Type: r.Type.ID, Target: r.Other}
			want(edge, janus.OnEdge, r.Type.Name, properties, err == nil)
		}
		return uncovered == nil
	})
	if err != nil {
		return fmt.Errorf("reading %s: %w", scan.Table, err)
	}
	walker.End()
	return uncovered
}

// sides is what the claims say of one document.
type sides struct {
	subject []byte
	has     [inGraphForServer + 1]bool
	digests [inGraphForServer + 1]uint64
}

// judge drains the claims.
func (c *comparison) judge(ctx context.Context, wrong *Set) ([]Counts, error) {
	var mu sync.Mutex
	all := make([]Counts, len(c.indexes))
	return all, c.claims.Sorted(ctx, func(_ context.Context, worker int, run iter.Seq[claims.Claim]) error {
		counts := make([]Counts, len(all))
		var open sides
		for claim := range run {
			if string(claim.Subject) != string(open.subject) {
				open.judge(worker, wrong, counts)
				open = sides{subject: append(open.subject[:0], claim.Subject...)}
			}
			open.has[claim.Payload[0]] = true
			open.digests[claim.Payload[0]] = binary.BigEndian.Uint64(claim.Payload[1:])
		}
		open.judge(worker, wrong, counts)
		mu.Lock()
		defer mu.Unlock()
		for i, n := range counts {
			all[i] = Counts{all[i].Wanted + n.Wanted, all[i].Written + n.Written, all[i].Removed + n.Removed}
		}
		return nil
	})
}

func (s *sides) judge(worker int, wrong *Set, counts []Counts) {
	if s.subject == nil {
		return
	}
	index := int(binary.BigEndian.Uint32(s.subject))
	count := &counts[index]
	isWanted := s.has[inGraph] || s.has[inGraphForServer]
	if isWanted {
		count.Wanted++
	}
	switch {
	case s.has[inGraph] && s.digests[inGraph] == s.digests[inIndex]:
		return
	case isWanted:
		count.Written++
	default:
		count.Removed++
	}
	element, _ := store.NextElement(s.subject[4:])
	wrong.add(worker, index, entry{Element: element})
}
