package stored

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"

	"jgload/internal/janus"
	"jgload/internal/store"
)

// Values is a stored vertex's label and properties, less those that the job has written and those that cannot be read.
type Values struct {
	Exists     bool
	LabelID    uint64
	Properties []janus.Property
	Times      []int64 // of each property
	Newest     int64   // the latest time of any of its cells
	// Unread are those that cannot be read. They have a key, and in a LIST an id.
	Unread []janus.Property
	// Cells are those that all this was read from, and points into.
	Cells Cells
}

// HasKey is false for a ghost, as in FindVertices: its row may have the key, but it is no vertex.
func (v Values) HasKey(key *janus.RelationType, bare string) bool {
	return v.Exists && slices.ContainsFunc(v.Properties, func(p janus.Property) bool { return p.Key == key && string(p.Value) == bare })
}

const (
	// One read of values should take about bytesPerRead of memory.
	bytesPerRead, propertyOverhead = 4 << 20, 80
	firstPerRead, maxPerRead       = 4, 1024
)

// perRead is how many elements are read at once.
type perRead struct{ elements atomic.Int64 }

func (p *perRead) get() int { return int(cmp.Or(p.elements.Load(), firstPerRead)) }

// adapt takes the bytes of so many elements.
func (p *perRead) adapt(elements, size int) {
	fitting := max(bytesPerRead*elements/(size+1), 1)
	p.elements.Store(int64(min(fitting, 2*p.get(), maxPerRead)))
}

// EachValues shows what Values returns, a few vertices at a time. The size of those before says how many.
func (g *Graph) EachValues(ctx context.Context, vertices []uint64, use func(i int, found Values) error) error {
	for done := 0; done < len(vertices); {
		found, err := g.Values(ctx, vertices[done:min(done+g.verticesPerRead.get(), len(vertices))])
		if err != nil {
			return err
		}
		size := 0
		for _, v := range found {
			if err := use(done, v); err != nil {
				return err
			}
			size += len(v.Cells) + len(v.Properties)*propertyOverhead
			done++
		}
		g.verticesPerRead.adapt(len(found), size)
	}
	return nil
}

// OwnCells is the part of a vertex's row that has its Values.
var OwnCells = store.Slice{From: janus.ExistsColumn, Until: janus.FirstEdgeColumn}

// Values reads distinct vertices. It reads none of their edges.
func (g *Graph) Values(ctx context.Context, vertices []uint64) ([]Values, error) {
	rows := make([]Packer, len(vertices))
	err := g.Cells.Read(ctx, janus.EdgeStore, g.rowsOf(vertices), OwnCells, func(row int, c *store.Cell) { rows[row].Add(c) })
	found := make([]Values, len(vertices))
	decoder := g.Decoder.Fork()
	for i := range rows {
		g.ReadValues(decoder, rows[i].Cells, &found[i])
	}
	return found, err
}

// ReadValues decodes some of a vertex's OwnCells into v, whose slices it reuses.
func (g *Graph) ReadValues(decoder *janus.Decoder, cells Cells, v *Values) {
	*v = Values{Cells: cells, Properties: v.Properties[:0], Times: v.Times[:0], Unread: v.Unread[:0]}
	for c := range cells.All {
		v.Newest = max(v.Newest, c.Time)
		r, err := decoder.Relation(slices.Clip(c.Column), slices.Clip(c.Value))
		switch {
		case err != nil && r.Kind == janus.PropertyCell:
			v.Unread = append(v.Unread, janus.Property{Key: r.Type, Relation: r.ID})
		case err != nil:
		case r.Kind == janus.ExistsCell:
			v.Exists = true
		case r.Kind == janus.LabelCell:
			v.LabelID = r.Other
		case r.Kind == janus.PropertyCell && r.Value != nil && !g.Own.HasRelation(r.ID):
			v.Properties = append(v.Properties, decoder.Property(r))
			v.Times = append(v.Times, c.Time)
		}
	}
}

func (g *Graph) rowsOf(vertices []uint64) [][]byte {
	rows := make([][]byte, len(vertices))
	for i, id := range vertices {
		rows[i] = g.IDs.AppendRowKey(nil, id)
	}
	return rows
}

// Missing returns those of some distinct vertices that the graph does not have.
func (g *Graph) Missing(ctx context.Context, vertices []uint64) ([]uint64, error) {
	rows := g.rowsOf(vertices)
	missing := slices.Clone(vertices)
	err := g.Cells.Read(ctx, janus.EdgeStore, rows, store.Prefixed(janus.ExistsColumn), func(row int, _ *store.Cell) { missing[row] = 0 })
	return slices.DeleteFunc(missing, func(id uint64) bool { return id == 0 }), err
}

// Holders returns, for distinct rows of unique indexes, the vertex that had each before the job, or 0. One that is
// no longer known is the highest number.
func (g *Graph) Holders(ctx context.Context, rows [][]byte) ([]uint64, error) {
	holders := make([]uint64, len(rows))
	if err := g.Cells.Read(ctx, janus.GraphIndex, rows, store.IndexEntries, func(row int, c *store.Cell) {
		holders[row] = cmp.Or(g.holderOf(c), holders[row])
	}); err != nil || g.WasTaken == nil {
		return holders, err
	}
	return holders, store.Concurrently(ctx, len(rows), func(ctx context.Context, i int) error {
		taken, err := g.WasTaken(ctx, rows[i])
		if taken {
			holders[i] = math.MaxUint64
		}
		return err
	})
}

// HolderIn is Holders for the cells of one row, in a graph that has no WasTaken.
func (g *Graph) HolderIn(entries Cells) (holder uint64) {
	for c := range entries.All {
		holder = cmp.Or(g.holderOf(&c), holder)
	}
	return holder
}

func (g *Graph) holderOf(entry *store.Cell) uint64 {
	if vertex := janus.IndexedVertex(entry.Value); !g.hidesVertex(vertex) {
		return vertex
	}
	return 0
}
