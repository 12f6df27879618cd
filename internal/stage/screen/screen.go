// Package screen shows cheaply that a restore would take all records of an export.
//
// A graph can break its own unique indexes and multiplicities, since JanusGraph checks them without locks by default. The
// screen asks package rules what each element claims, and compares the hashes of the claims. It gives no verdict against
// an export: where it has a doubt, the caller runs the restore's own checks.
package screen

import (
	"context"
	"encoding/binary"
	"slices"

	"jgload/internal/archive"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/stage/extract"
	"jgload/internal/stage/lookup"
	"jgload/internal/work"
)

// Run reports whether the elements, which it leaves as they are, are sure to be restored.
func Run(ctx context.Context, space *work.Space, catalog *janus.Catalog, vertices, edges *extract.Elements) (passes bool, _ error) {
	s := &screen{space: space, vertices: vertices, edges: edges}
	s.findConstraints(catalog)
	var expected int64
	if s.hasUnique {
		expected += vertices.Count
	}
	if s.hasLimits {
		expected += edges.Count
	}
	s.claims = lookup.NewRepeats(space, expected)
	err := space.Lanes(ctx, func(ctx context.Context, lane int) error {
		if err := s.addVertices(ctx, lane); err != nil {
			return err
		}
		return s.addEdges(ctx, lane)
	})
	if err != nil {
		return false, err
	}
	mayClash, err := s.claims.MayHaveAny(ctx)
	return !mayClash, err
}

type screen struct {
	space           *work.Space
	vertices, edges *extract.Elements

	// By their places in the headers: each key that a unique index has, and the limits of each edge label.
	unique               []*janus.RelationType
	limits               [][]rules.Limit
	hasUnique, hasLimits bool

	claims *lookup.Repeats
}

func (s *screen) findConstraints(catalog *janus.Catalog) {
	s.unique = make([]*janus.RelationType, len(s.vertices.Keys))
	for i, listed := range s.vertices.Keys {
		if key := catalog.Key(listed.Name); listed.Used && rules.UniqueIndexes(key) != nil {
			s.unique[i] = key
			s.hasUnique = true
		}
	}
	for _, name := range s.edges.Labels {
		label := catalog.EdgeLabel(name)
		limits := slices.DeleteFunc(slices.Clone(rules.Limits[:]), func(l rules.Limit) bool { return !l.Applies(label) })
		s.limits = append(s.limits, limits)
		s.hasLimits = s.hasLimits || len(limits) > 0
	}
}

func (s *screen) addVertices(ctx context.Context, lane int) error {
	if !s.hasUnique {
		return nil
	}
	var r archive.Record
	var rows rules.UniqueRows
	var properties []janus.Property
	claim := func(_ *janus.Index, row []byte) { s.claims.Add(lane, row) }
	return s.vertices.Records(ctx, s.space, s.vertices.Streams[lane].Read(), func(record []byte) error {
		s.vertices.ParseOwn(&r, record)
		properties = properties[:0]
		for _, v := range r.Values {
			if key := s.unique[v.Key]; key != nil && !v.Meta {
				properties = append(properties, janus.Property{Key: key, Value: v.Bare})
			}
		}
		rows.Each(s.vertices.Labels[r.Label], properties, claim)
		return nil
	})
}

func (s *screen) addEdges(ctx context.Context, lane int) error {
	if !s.hasLimits {
		return nil
	}
	var r archive.Record
	var subject []byte
	return s.edges.Records(ctx, s.space, s.edges.Streams[lane].Read(), func(record []byte) error {
		s.edges.ParseStart(&r, record)
		for _, limit := range s.limits[r.Label] {
			subject = binary.AppendUvarint(append(subject[:0], byte(limit)), r.Label)
			if limit != rules.OnePerTarget {
				subject = binary.BigEndian.AppendUint64(subject, r.From)
			}
			if limit != rules.OnePerSource {
				subject = binary.BigEndian.AppendUint64(subject, r.To)
			}
			s.claims.Add(lane, subject)
		}
		return nil
	})
}
