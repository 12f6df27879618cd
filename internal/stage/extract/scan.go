package extract

import (
	"context"
	"fmt"
	"slices"

	"jgload/internal/archive"
	"jgload/internal/graph/walk"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/internal/work"
)

// scanner turns one worker's cells into records.
type scanner struct {
	walker *walk.Walker
	places map[uint64]int
	dates  dater

	vertices, edges    part
	ghosts, ghostEdges int64
	expiring           bool   // some cell has a TTL
	trail              *Trail // nil unless it is wanted

	vertex, edge []byte // the open records
}

func newScanner(space *work.Space, from Source, opt Options, places map[uint64]int, keys []archive.Key) *scanner {
	s := &scanner{
		places: places, dates: newDater(from.Catalog, opt.Expiries),
		vertices: part{space.NewStream(), slices.Clone(keys)}, edges: part{space.NewStream(), slices.Clone(keys)},
	}
	s.walker = walk.New(from.Catalog, from.Graph.IDs, walk.Options{OnVertex: s.endRow})
	if opt.Trails {
		s.trail = &Trail{expiring: space.NewStream()}
	}
	return s
}

func (s *scanner) scan(ctx context.Context, from Source, tokens store.TokenRange) error {
	if s.trail != nil {
		s.trail.begin(tokens)
	}
	var failure error
	err := from.scan(ctx, tokens, func(c *store.Cell) bool {
		s.dates.expires = never
		failure = s.add(c)
		if s.trail != nil {
			s.trail.add(c, s.dates.expires)
		}
		return failure == nil
	})
	if failure != nil {
		return failure
	}
	s.walker.End()
	return err
}

func (s *scanner) endRow(v *walk.Vertex) {
	if v.Exists {
		s.vertices.stream.Append(s.vertex)
	} else {
		s.ghosts++
	}
}

var errStringIDs = work.Refuse("the graph has vertices whose ids are Strings, which an export cannot hold; nothing was exported")

func (s *scanner) refuse(format string, args ...any) error {
	return work.Refuse("the vertex %d %s, which an export cannot hold; nothing was exported", s.walker.Vertex.ID, fmt.Sprintf(format, args...))
}

func (s *scanner) refuseName(name string) error {
	return s.refuse("has %q, a name that the graph's schema dump lacks", name)
}

func (s *scanner) damaged(format string, args ...any) error {
	return fmt.Errorf("the vertex %d %s damaged, or newer than the schema that was read; nothing was exported",
		s.walker.Vertex.ID, fmt.Sprintf(format, args...))
}

func (s *scanner) add(c *store.Cell) error {
	r, err := s.walker.Read(c.Key, c.Column, c.Value)
	v := &s.walker.Vertex
	switch {
	case err == walk.ErrSchemaRow:
		return nil
	case err == walk.ErrStringID:
		return errStringIDs
	case janus.IsPartitioned(v.ID):
		return s.refuse("is partitioned")
	}
	s.dates.read(v.ID, r, c.TTL)
	switch {
	case r.Copy != nil, r.Incoming, err == janus.ErrUncovered && r.Type == nil: // the last is of a dropped index
	case !v.Exists && r.Kind == janus.EdgeCell:
		s.ghostEdges++
	case !v.Exists:
	case err == janus.ErrUncovered && r.Kind == janus.PropertyCell:
		return s.refuse("has a value of the type %s in %q", r.Type.TypeName, r.Type.Name)
	case err == janus.ErrUncovered:
		return s.refuse("has an edge to a vertex whose id is a String")
	case err != nil:
		return s.damaged("has the cell %.40x=%.40x, which is", c.Column, c.Value)
	case r.Kind == janus.ExistsCell:
		s.vertex = archive.AppendVertex(s.vertex[:0], v.ID, 0)
	case r.Kind == janus.LabelCell:
		return s.addLabel(r)
	case r.Kind == janus.PropertyCell:
		return s.addProperty(r)
	default:
		return s.addEdge(r)
	}
	return nil
}

// addLabel starts the record anew. Only a vertex with a label can expire.
func (s *scanner) addLabel(r *janus.Relation) (err error) {
	place, ok := s.places[r.Other]
	if !ok {
		return s.refuse("has a label that the graph's schema dump lacks")
	}
	s.vertex = archive.AppendVertex(s.vertex[:0], s.walker.Vertex.ID, uint64(place))
	s.vertex, err = s.appendExpiry(s.vertex, s.vertices, false)
	return err
}

func (s *scanner) addProperty(r *janus.Relation) (err error) {
	place, ok := s.places[r.Type.ID]
	if !ok {
		return s.refuseName(r.Type.Name)
	}
	if r.Value == nil {
		return s.refuse("has null in %q", r.Type.Name)
	}
	s.vertex = s.vertices.appendValue(s.vertex, archive.Value{Key: place, Bare: r.Value})
	s.vertex, err = s.appendProperties(s.vertex, s.vertices, r)
	return err
}

func (s *scanner) addEdge(r *janus.Relation) (err error) {
	place, ok := s.places[r.Type.ID]
	if !ok {
		return s.refuseName(r.Type.Name)
	}
	s.edge = archive.AppendEdge(s.edge[:0], r.ID, uint64(place), s.walker.Vertex.ID, r.Other)
	s.edge, err = s.appendProperties(s.edge, s.edges, r)
	if err != nil {
		return err
	}
	s.edges.stream.Append(s.edge)
	return nil
}

// appendProperties adds an edge's properties, or a property's, and then its expiry.
func (s *scanner) appendProperties(record []byte, of part, r *janus.Relation) ([]byte, error) {
	properties, err := s.walker.Decoder.Properties(r)
	switch {
	case err == janus.ErrUncovered && len(r.Type.SortKeyIDs) > 0:
		return nil, s.refuse("has %q, a label or key with a sort key of its own", r.Type.Name)
	case err == janus.ErrUncovered:
		return nil, s.refuse("has on %q a property of the type Object or of a custom class", r.Type.Name)
	case err != nil:
		return nil, s.damaged("has on %q properties that are", r.Type.Name)
	}
	areMeta := r.Kind == janus.PropertyCell
	for _, p := range properties {
		place, ok := s.places[p.Key.ID]
		if !ok {
			return nil, s.refuseName(p.Key.Name)
		}
		record = of.appendValue(record, archive.Value{Key: place, Meta: areMeta, Bare: p.Value})
	}
	record, err = s.appendExpiry(record, of, areMeta)
	if len(record) > archive.MaxRecord {
		return nil, s.refuse("has more than %d MiB of properties", archive.MaxRecord>>20)
	}
	return record, err
}

// appendExpiry adds the latest cell's expiry to a record, as the value of the last of the keys.
func (s *scanner) appendExpiry(record []byte, of part, isMeta bool) ([]byte, error) {
	s.expiring = s.expiring || s.dates.expires != never
	bare, err := s.dates.value()
	if bare == nil {
		return record, err
	}
	return of.appendValue(record, archive.Value{Key: len(of.keys) - 1, Meta: isMeta, Bare: bare}), nil
}

// appendValue adds a value to a record, and notes that its key is in use.
func (p part) appendValue(record []byte, v archive.Value) []byte {
	if v.Meta {
		p.keys[v.Key].Meta = true
	} else {
		p.keys[v.Key].Used = true
	}
	return archive.AppendValue(record, v)
}
