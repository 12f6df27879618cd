package subgraph

import (
	"context"
	"slices"

	"jgload/internal/archive"
	"jgload/internal/spill"
	"jgload/internal/stage/extract"
	"jgload/internal/stage/lookup"
	"jgload/internal/work"
	"jgload/schema"
)

// Trim leaves the elements of a scan of the Source that belong to the part. It returns how many edges it took out because
// their target is outside, or is no vertex.
func (p *Part) Trim(ctx context.Context, space *work.Space, scanned *extract.Scanned) (cut int64, err error) {
	t := &trimmer{space: space, vertices: scanned.Vertices, edges: scanned.Edges}
	if p.IsNeighbourhood() && !p.IsSmall() {
		if err := t.keepAround(ctx, p); err != nil {
			return 0, err
		}
	}
	if err := t.keepInnerEdges(ctx); err != nil {
		return 0, err
	}
	if !p.IsNeighbourhood() && len(p.labels.vertices) == 0 {
		if err := t.keepEnds(ctx); err != nil {
			return 0, err
		}
	}
	cut = scanned.Edges.Count - t.edges.Count
	scanned.Vertices, scanned.Edges = t.vertices, t.edges
	return cut, nil
}

// trimmer replaces its elements with fewer.
type trimmer struct {
	space           *work.Space
	vertices, edges *extract.Elements
}

// keepInnerEdges keeps the edges that have both ends among the vertices.
func (t *trimmer) keepInnerEdges(ctx context.Context) error {
	marked, err := t.mark(ctx, t.vertices)
	if err != nil {
		return err
	}
	return t.narrow(ctx, &t.edges, marked)
}

// keepEnds keeps the vertices that have an edge.
func (t *trimmer) keepEnds(ctx context.Context) error {
	marked, err := t.mark(ctx, t.edges)
	if err != nil {
		return err
	}
	return t.narrow(ctx, &t.vertices, marked)
}

// keepAround keeps the vertices that Part.walk would reach. Each hop is a pass over the edges.
func (t *trimmer) keepAround(ctx context.Context, p *Part) error {
	marked := lookup.New(t.space, int64(len(p.starts)))
	for _, id := range p.starts {
		marked.Mark(0, id)
	}
	reached, err := t.filter(ctx, t.vertices, marked)
	if err != nil {
		return err
	}
	var leadsBack []bool // an edge that is stored only at its source does not
	for _, name := range t.edges.Labels {
		label := p.catalog.EdgeLabel(name)
		leadsBack = append(leadsBack, label != nil && label.Head(schema.In) != nil)
	}
	for range p.opt.Hops {
		before := reached.Count
		reached, err = t.hop(ctx, reached, leadsBack)
		if err != nil {
			return err
		}
		if reached.Count == before {
			break
		}
	}
	discard(t.vertices)
	t.vertices = reached
	return nil
}

// hop replaces some vertices with them and their neighbours.
func (t *trimmer) hop(ctx context.Context, reached *extract.Elements, leadsBack []bool) (*extract.Elements, error) {
	defer discard(reached)
	old, err := t.mark(ctx, reached)
	if err != nil {
		return nil, err
	}
	if err := answer(ctx, old, t.edges); err != nil {
		return nil, err
	}
	next, err := t.mark(ctx, reached)
	if err != nil {
		return nil, err
	}
	err = t.space.Lanes(ctx, func(ctx context.Context, lane int) error {
		answers := old.Answers(lane)
		defer answers.Close()
		return t.eachStart(ctx, t.edges, lane, func(r *archive.Record, _ []byte) {
			switch from, to := answers.Ends(r); {
			case len(from) > 0 && len(to) == 0:
				next.Mark(lane, r.To)
			case len(from) == 0 && len(to) > 0 && leadsBack[r.Label]:
				next.Mark(lane, r.From)
			}
		})
	})
	if err != nil {
		return nil, err
	}
	return t.filter(ctx, t.vertices, next)
}

// mark returns a table with some vertices, or with the ends of some edges.
func (t *trimmer) mark(ctx context.Context, of *extract.Elements) (*lookup.Table, error) {
	marked := lookup.New(t.space, t.vertices.Count)
	return marked, t.space.Lanes(ctx, func(ctx context.Context, lane int) error {
		return t.eachStart(ctx, of, lane, func(r *archive.Record, _ []byte) {
			if of.Edges {
				marked.Mark(lane, r.From)
				marked.Mark(lane, r.To)
			} else {
				marked.Mark(lane, r.ID)
			}
		})
	})
}

func (t *trimmer) narrow(ctx context.Context, elements **extract.Elements, marked *lookup.Table) (err error) {
	defer discard(*elements)
	*elements, err = t.filter(ctx, *elements, marked)
	return err
}

// filter copies the marked vertices, or the edges between them. The copy knows which keys are still in use.
func (t *trimmer) filter(ctx context.Context, of *extract.Elements, marked *lookup.Table) (*extract.Elements, error) {
	if err := answer(ctx, marked, of); err != nil {
		return nil, err
	}
	kept := &extract.Elements{Header: of.Header, Streams: make([]*spill.Stream, len(of.Streams))}
	kept.Keys = unused(of.Keys)
	keys := make([][]archive.Key, len(of.Streams))
	err := t.space.Lanes(ctx, func(ctx context.Context, lane int) error {
		answers := marked.Answers(lane)
		defer answers.Close()
		out := t.space.NewStream()
		defer out.Finish()
		kept.Streams[lane] = out
		keys[lane] = unused(of.Keys)
		return t.eachStart(ctx, of, lane, func(r *archive.Record, record []byte) {
			if isMarked(answers, of, r) {
				out.Append(record)
				of.ParseOwn(r, record)
				noteKeys(keys[lane], r.Values)
			}
		})
	})
	for lane, stream := range kept.Streams {
		kept.Count += stream.Records()
		for i, key := range keys[lane] {
			kept.Keys[i].Used = kept.Keys[i].Used || key.Used
			kept.Keys[i].Meta = kept.Keys[i].Meta || key.Meta
		}
	}
	return kept, err
}

// eachStart yields a lane's records, parsed but for their values.
func (t *trimmer) eachStart(ctx context.Context, of *extract.Elements, lane int, yield func(*archive.Record, []byte)) error {
	var r archive.Record
	return of.Records(ctx, t.space, of.Streams[lane].Read(), func(record []byte) error {
		of.ParseStart(&r, record)
		yield(&r, record)
		return nil
	})
}

func answer(ctx context.Context, table *lookup.Table, of *extract.Elements) error {
	if err := table.Ask(ctx, of); err != nil {
		return err
	}
	return table.Answer(ctx)
}

func isMarked(answers *lookup.Answers, of *extract.Elements, r *archive.Record) bool {
	if !of.Edges {
		return len(answers.Vertex(r)) > 0
	}
	from, to := answers.Ends(r)
	return len(from) > 0 && len(to) > 0
}

func unused(keys []archive.Key) []archive.Key {
	keys = slices.Clone(keys)
	for i := range keys {
		keys[i].Used = false
		keys[i].Meta = false
	}
	return keys
}

func noteKeys(keys []archive.Key, values []archive.Value) {
	for _, v := range values {
		key := &keys[v.Key]
		key.Used = key.Used || !v.Meta
		key.Meta = key.Meta || v.Meta
	}
}

func discard(elements *extract.Elements) {
	for _, stream := range elements.Streams {
		stream.Discard()
	}
}
