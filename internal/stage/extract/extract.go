// Package extract takes a whole graph out of its store, for an export.
//
// Scan keeps every vertex, and the outgoing half of every edge, as archive records in temporary streams. So all that must
// be refused, the properties in use, and the edges that lead nowhere are known before a file is written. Recheck then
// shows by a second scan whether the graph stood still.
package extract

import (
	"context"
	"slices"

	"jgload/internal/archive"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/store"
	"jgload/internal/work"
	"jgload/schema"
)

// Source is the graph that is read.
type Source struct {
	Graph   *stored.Graph
	Catalog *janus.Catalog
	Ranges  []store.TokenRange
}

func (s Source) scan(ctx context.Context, tokens store.TokenRange, yield func(*store.Cell) bool) error {
	return s.Graph.ScanOutgoing(ctx, tokens, s.Catalog, store.WithTTLs, yield)
}

// Options say what a scan is to keep.
type Options struct {
	Declared *schema.Schema
	Expiries bool // the records get the time at which each element and property expires
	Trails   bool // the result gets Trails
}

// Scanned is the outcome of a scan.
type Scanned struct {
	Vertices, Edges *Elements
	// Ghosts are the rows of vertices that do not exist, and GhostEdges the edges that start there. Both are left out.
	Ghosts, GhostEdges int64
	// Expiring says that some of the graph has a TTL.
	Expiring bool
	Trails   []*Trail
}

// Scan reads the ranges, counting them as progress. It refuses an element that needs more than the schema declares.
func Scan(ctx context.Context, space *work.Space, from Source, opt Options) (*Scanned, error) {
	vertexHeader, edgeHeader := headersFor(opt)
	places := placesIn(from.Catalog, vertexHeader, edgeHeader)
	scanners := make([]*scanner, space.Workers)
	for lane := range scanners {
		scanners[lane] = newScanner(space, from, opt, places, vertexHeader.Keys)
	}
	err := space.Each(ctx, len(from.Ranges), func(ctx context.Context, lane, i int) error {
		defer space.Done.Add(1)
		return scanners[lane].scan(ctx, from, from.Ranges[i])
	})
	if err != nil {
		return nil, err
	}
	all := &Scanned{Vertices: &Elements{Header: vertexHeader}, Edges: &Elements{Header: edgeHeader}}
	for _, s := range scanners {
		all.Vertices.add(s.vertices)
		all.Edges.add(s.edges)
		all.Ghosts += s.ghosts
		all.GhostEdges += s.ghostEdges
		all.Expiring = all.Expiring || s.expiring
		if opt.Trails {
			all.Trails = append(all.Trails, s.trail)
		}
	}
	return all, nil
}

// headersFor gives both kinds of element the same keys. That for expiries, if they are wanted, is the last.
func headersFor(opt Options) (vertices, edges archive.Header) {
	vertices.Labels = append([]string{janus.DefaultLabel}, opt.Declared.VertexLabels...)
	for _, key := range opt.Declared.PropertyKeys {
		vertices.Keys = append(vertices.Keys, archive.Key{
			Name: key.Name, TypeName: key.Type.String(), Type: key.Type, Cardinality: key.Cardinality,
		})
	}
	if opt.Expiries {
		expiry := janus.ExpiryKey
		vertices.Keys = append(vertices.Keys, archive.Key{Name: expiry.Name, TypeName: expiry.TypeName, Type: expiry.Type})
	}
	edges = archive.Header{Edges: true, Keys: slices.Clone(vertices.Keys)}
	for _, label := range opt.Declared.EdgeLabels {
		edges.Labels = append(edges.Labels, label.Name)
	}
	return vertices, edges
}

// placesIn returns the place in the headers of each key and label, by its id.
func placesIn(catalog *janus.Catalog, vertices, edges archive.Header) map[uint64]int {
	places := map[uint64]int{}
	for i, name := range vertices.Labels {
		if label := catalog.VertexLabel(name); label != nil {
			places[label.ID] = i
		}
	}
	for i, name := range edges.Labels {
		if label := catalog.EdgeLabel(name); label != nil {
			places[label.ID] = i
		}
	}
	for i, listed := range vertices.Keys {
		if key := catalog.Key(listed.Name); key != nil {
			places[key.ID] = i
		}
	}
	return places
}

// part is one worker's records of one kind, and its notes of the keys that they use.
type part struct {
	stream *spill.Stream
	keys   []archive.Key
}

// Elements is the vertices or the edges of a graph.
type Elements struct {
	archive.Header
	Count int64
	// Streams has one for each lane. Read them with Each.
	Streams []*spill.Stream

	missing map[uint64]bool // targets that are no vertex
}

func (e *Elements) add(p part) {
	e.Streams = append(e.Streams, p.stream)
	e.Count += p.stream.Records()
	for i, key := range p.keys {
		e.Keys[i].Used = e.Keys[i].Used || key.Used
		e.Keys[i].Meta = e.Keys[i].Meta || key.Meta
	}
}

// Records yields those of one of the Streams as they are, less the edges that DropDangling has found. It counts them as progress.
func (e *Elements) Records(ctx context.Context, space *work.Space, in *spill.Reader, yield func(record []byte) error) error {
	const step = 1 << 12
	count := 0
	for record := range in.All {
		if !e.isDangling(record) {
			if err := yield(record); err != nil {
				return err
			}
		}
		count++
		if count%step == 0 {
			space.Done.Add(step)
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
		}
	}
	return space.Check(ctx)
}

func (e *Elements) isDangling(record []byte) bool {
	if len(e.missing) == 0 {
		return false
	}
	var r archive.Record
	e.ParseStart(&r, record)
	return e.missing[r.To]
}

// Each is Records for a caller that wants them parsed too.
func (e *Elements) Each(ctx context.Context, space *work.Space, in *spill.Reader, yield func(*archive.Record, []byte) error) error {
	var r archive.Record
	return e.Records(ctx, space, in, func(record []byte) error {
		e.ParseOwn(&r, record)
		return yield(&r, record)
	})
}
