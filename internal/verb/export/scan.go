// Package export writes a whole graph to a folder.
//
// The scan keeps every vertex, and the outgoing half of every edge, as archive records in temporary streams. So all
// that must be refused, the properties in use, and the edges that lead nowhere are known before a file is written.
// A second scan then shows whether the graph stood still.
package export

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"jgload/internal/archive"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/store"
	"jgload/internal/work"
	"jgload/schema"
)

// Graph is a scanned graph.
type Graph struct {
	Vertices, Edges int64
	// Ghosts are the rows seen of vertices that do not exist. They are left out, as are the edges that lack a vertex.
	Ghosts, Dangling int64
	// Expiring says that some of it has a TTL.
	Expiring bool

	space           *work.Space
	vertices, edges elements
	missing         map[uint64]bool // targets that are no vertex
	trails          []*trail        // one for each lane, for Recheck
}

// Options say what a scan is to read and to keep.
type Options struct {
	Ranges   []store.TokenRange
	Catalog  *janus.Catalog
	Declared *schema.Schema
	Expiries bool // the records get the time at which each element and property expires
	Recheck  bool // Graph.Recheck will be called
}

// elements is the vertices or the edges.
type elements struct {
	archive.Header
	streams []*spill.Stream // one for each lane
}

func (e *elements) records() (n int64) {
	for _, stream := range e.streams {
		n += stream.Records()
	}
	return n
}

// Scan reads the ranges, counting them as progress. It refuses an element that needs more than the schema declares.
func Scan(ctx context.Context, space *work.Space, from *stored.Graph, opt Options) (*Graph, error) {
	g := &Graph{space: space}
	places := g.number(opt)
	scanners := make([]*scanner, space.Workers)
	for lane := range scanners {
		s := &scanner{
			opt: opt, places: places, ids: from.IDs, decoder: from.Decoder.Fork(), expiringLabels: hasExpiringLabel(opt.Catalog),
			vertices: space.NewStream(), edges: space.NewStream(), trail: trail{cells: space.NewStream()},
		}
		s.vertexKeys, s.edgeKeys, scanners[lane] = slices.Clone(g.vertices.Keys), slices.Clone(g.edges.Keys), s
		g.vertices.streams, g.edges.streams = append(g.vertices.streams, s.vertices), append(g.edges.streams, s.edges)
		g.trails = append(g.trails, &s.trail)
	}
	if err := space.Each(ctx, len(opt.Ranges), func(ctx context.Context, lane, i int) error {
		defer space.Done.Add(1)
		return scanners[lane].scan(ctx, from, opt.Ranges[i])
	}); err != nil {
		return nil, err
	}
	for _, s := range scanners {
		g.Ghosts, g.Dangling, g.Expiring = g.Ghosts+s.ghosts, g.Dangling+s.dangling, g.Expiring || s.expiring
		for i, key := range s.vertexKeys {
			v, e := &g.vertices.Keys[i], &g.edges.Keys[i]
			v.Used, v.Meta, e.Used = v.Used || key.Used, v.Meta || key.Meta, e.Used || s.edgeKeys[i].Used
		}
	}
	g.Vertices, g.Edges = g.vertices.records(), g.edges.records()
	return g, nil
}

// number fills the headers, and returns the place in them of each key and label, by its id.
func (g *Graph) number(opt Options) map[uint64]int {
	catalog, declared := opt.Catalog, opt.Declared
	places := map[uint64]int{}
	g.vertices.Labels = append([]string{janus.DefaultLabel}, declared.VertexLabels...)
	for i, name := range g.vertices.Labels {
		if label := catalog.VertexLabel(name); label != nil {
			places[label.ID] = i
		}
	}
	for i, label := range declared.EdgeLabels {
		if g.edges.Labels = append(g.edges.Labels, label.Name); catalog.EdgeLabel(label.Name) != nil {
			places[catalog.EdgeLabel(label.Name).ID] = i
		}
	}
	for i, key := range declared.PropertyKeys {
		g.vertices.Keys = append(g.vertices.Keys, archive.Key{Name: key.Name, TypeName: key.Type.String(), Type: key.Type, Cardinality: key.Cardinality})
		if catalog.Key(key.Name) != nil {
			places[catalog.Key(key.Name).ID] = i
		}
	}
	if opt.Expiries {
		expiry := janus.ExpiryKey
		g.vertices.Keys = append(g.vertices.Keys, archive.Key{Name: expiry.Name, TypeName: expiry.TypeName, Type: expiry.Type})
	}
	g.edges.Edges, g.edges.Keys = true, slices.Clone(g.vertices.Keys)
	return places
}

// scanner turns one worker's cells into records. A row's existence, label, properties and edges come in this order.
type scanner struct {
	opt                  Options
	places               map[uint64]int
	ids                  janus.IDLayout
	decoder              *janus.Decoder
	vertices, edges      *spill.Stream
	vertexKeys, edgeKeys []archive.Key
	ghosts, dangling     int64
	trail                trail
	expiringLabels       bool // some vertex label has a TTL
	expiring             bool // some cell has

	// Of the open row.
	key              []byte
	id               uint64
	isVertex, exists bool
	vertex           []byte // its record

	// Of the open cell.
	expires      int64
	schemaHasTTL bool
	edge         []byte
}

func (s *scanner) scan(ctx context.Context, from *stored.Graph, tokens store.TokenRange) (failure error) {
	s.trail.ranges = append(s.trail.ranges, tokens)
	err := from.ScanOutgoing(ctx, tokens, s.opt.Catalog, store.WithTTLs, func(c *store.Cell) bool {
		s.expires = never
		failure = s.add(c)
		if s.opt.Recheck {
			s.trail.add(c, s.expires)
		}
		return failure == nil
	})
	if failure != nil {
		return failure
	}
	s.endRow()
	return err
}

func (s *scanner) endRow() {
	if s.exists {
		s.vertices.Append(s.vertex)
	} else if s.isVertex {
		s.ghosts++
	}
	s.key, s.isVertex, s.exists = s.key[:0], false, false
}

func (s *scanner) refuse(format string, args ...any) error {
	return work.Refuse("the vertex %d %s, which an export cannot hold; nothing was exported", s.id, fmt.Sprintf(format, args...))
}

func (s *scanner) add(c *store.Cell) error {
	if !bytes.Equal(c.Key, s.key) {
		s.endRow()
		s.key = append(s.key, c.Key...)
		if s.id, s.isVertex = s.ids.VertexOf(c.Key); len(c.Key) != 8 {
			return work.Refuse("the graph has vertices whose ids are Strings, which an export cannot hold; nothing was exported")
		} else if s.isVertex && janus.IsPartitioned(s.id) {
			return s.refuse("is partitioned")
		}
	}
	if !s.isVertex {
		return nil
	}
	r, err := s.decoder.Relation(c.Column, c.Value)
	s.dateCell(c, r)
	switch {
	case r.Copy != nil, r.Incoming, err == janus.ErrUncovered && r.Type == nil: // the last is of a dropped index
	case err == nil && r.Kind == janus.ExistsCell:
		s.exists, s.vertex = true, archive.AppendVertex(s.vertex[:0], s.id, 0)
	case !s.exists && r.Kind == janus.EdgeCell:
		s.dangling++
	case !s.exists:
	case err == janus.ErrUncovered && r.Kind == janus.PropertyCell:
		return s.refuse("has a value of the type %s in %q", r.Type.TypeName, r.Type.Name)
	case err == janus.ErrUncovered:
		return s.refuse("has an edge to a vertex whose id is a String")
	case err != nil:
		return fmt.Errorf("the vertex %d has the cell %.40x=%.40x, which is damaged, or newer than the schema that was read; nothing was exported",
			s.id, c.Column, c.Value)
	default:
		return s.addRelation(r)
	}
	return nil
}

func (s *scanner) addRelation(r *janus.Relation) (err error) {
	if r.Kind == janus.LabelCell {
		label, ok := s.places[r.Other]
		if !ok {
			return s.refuse("has a label that the graph's schema dump lacks")
		}
		// Only a vertex with a label can expire.
		s.vertex, err = s.appendExpiry(archive.AppendVertex(s.vertex[:0], s.id, uint64(label)), s.vertexKeys, false)
		return err
	}
	place, ok := s.places[r.Type.ID]
	switch {
	case !ok:
		return s.refuse("has %q, a name that the graph's schema dump lacks", r.Type.Name)
	case r.Kind == janus.EdgeCell:
		s.edge, err = s.appendProperties(archive.AppendEdge(s.edge[:0], r.ID, uint64(place), s.id, r.Other), r)
		s.edges.Append(s.edge)
	case r.Value == nil:
		return s.refuse("has null in %q", r.Type.Name)
	default:
		s.vertexKeys[place].Used = true
		s.vertex, err = s.appendProperties(archive.AppendValue(s.vertex, archive.Value{Key: place, Bare: r.Value}), r)
	}
	return err
}

// appendProperties adds an edge's properties, or a property's, and then its expiry.
func (s *scanner) appendProperties(record []byte, r *janus.Relation) ([]byte, error) {
	properties, err := s.decoder.Properties(r)
	switch {
	case err == janus.ErrUncovered && len(r.Type.SortKeyIDs) > 0:
		return nil, s.refuse("has %q, a label or key with a sort key of its own", r.Type.Name)
	case err == janus.ErrUncovered:
		return nil, s.refuse("has on %q a property of the type Object or of a custom class", r.Type.Name)
	case err != nil:
		return nil, fmt.Errorf("the vertex %d has on %q properties that are damaged, or newer than the schema that was read; nothing was exported", s.id, r.Type.Name)
	}
	for _, p := range properties {
		place, ok := s.places[p.Key.ID]
		if !ok {
			return nil, s.refuse("has %q, a name that the graph's schema dump lacks", p.Key.Name)
		} else if r.Kind == janus.EdgeCell {
			s.edgeKeys[place].Used = true
		} else {
			s.vertexKeys[place].Meta = true
		}
		record = archive.AppendValue(record, archive.Value{Key: place, Meta: r.Kind != janus.EdgeCell, Bare: p.Value})
	}
	if r.Kind == janus.EdgeCell {
		record, err = s.appendExpiry(record, s.edgeKeys, false)
	} else {
		record, err = s.appendExpiry(record, s.vertexKeys, true)
	}
	if len(record) > archive.MaxRecord {
		return nil, s.refuse("has more than %d MiB of properties", archive.MaxRecord>>20)
	}
	return record, err
}
