package plan

import (
	"slices"

	"jgload/internal/change"
	"jgload/internal/graph/erase"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
)

// Encoder is what all plans of a sync are built with.
type Encoder struct {
	Way
	IDs     *IDs
	Clock   *Clock
	Sweeper *erase.Sweeper // nil if all goes through the server
	// DryRun is for plans that are only counted, and have no parts.
	DryRun bool
}

// Removal is a stored vertex that goes.
type Removal struct {
	Old *janus.Vertex
	Key janus.Property // that names it
	// WithEdges says that it goes with whatever it has. Otherwise it has nothing of anybody else's, and stays if it gets something.
	WithEdges bool
	// Newest is the latest time of the cells that were read from its row.
	Newest int64
}

// form turns changes into records: of cells, or for the server. Each method appends to the records that it is given.
type form interface {
	edge(records []byte, c change.Edge) []byte
	removeVertex(records []byte, r Removal) []byte
	// vertices gets those that are new or changed.
	vertices(records []byte, changes []change.Vertex) []byte
	// header begins records that must win over cells of a time.
	header(newest int64) []byte
}

// Builder makes the parts of one plan.
type Builder struct {
	form form // nil in a dry run
	ids  *IDs
	// limit, unless 0, is the size from which edges go into a further part. Vertices stay together, as a value of a unique
	// index may pass from one to another.
	limit int
	parts []Part
	open  Part // whose changes have no header yet
}

// Begin starts a plan. edgeKeys returns the keys that the mappings write on the edges of a label.
func (e *Encoder) Begin(limit int, edgeKeys func(label *janus.RelationType) []*janus.RelationType) *Builder {
	b := &Builder{ids: e.IDs, limit: limit}
	switch {
	case e.DryRun:
	case e.ByServer():
		addToSample := func(c deletedCell) { b.open.sample = append(b.open.sample, c) }
		b.form = &scriptForm{edgeKeys: edgeKeys, sampler: newSampler(e.Sweeper, e.IDs.Layout, addToSample)}
	default:
		b.form = newCellForm(e.IDs.Layout, e.Clock)
	}
	return b
}

// Edge creates, changes or removes one.
func (b *Builder) Edge(c change.Edge) {
	if b.form == nil {
		return
	}
	b.open.changes = b.form.edge(b.open.changes, c)
	if b.limit > 0 && len(b.open.changes) >= b.limit {
		b.cut()
	}
}

// RemoveVertex comes after the removal of the vertex's edges.
func (b *Builder) RemoveVertex(r Removal) {
	if b.form == nil {
		return
	}
	b.open.changes = b.form.removeVertex(b.open.changes, r)
	if !r.WithEdges {
		b.open.bare = append(b.open.bare, bareVertex{r.Old.ID, r.Old.Label.IDOrZero(), r.Key.Key.Name, r.Key.Value})
	}
}

// Vertices creates or changes some. It gives the new ones the ids of their own cells.
func (b *Builder) Vertices(changes []change.Vertex) {
	if b.form == nil {
		return
	}
	for _, c := range changes {
		if c.Old == nil {
			c.New.ExistsRelation = b.ids.Next(janus.RelationIDs)
			c.New.LabelRelation = b.ids.Next(janus.RelationIDs)
		}
	}
	b.open.changes = b.form.vertices(b.open.changes, changes)
}

// Statements runs a list of them. The plan must be for the server.
func (b *Builder) Statements(list string, bindings []byte) {
	b.open.changes = b.form.(*scriptForm).statements(b.open.changes, list, bindings)
}

func (b *Builder) cut() {
	if len(b.open.changes)+len(b.open.marks) > 0 {
		b.parts = append(b.parts, b.open)
	}
	b.open = Part{}
}

// Finish adds the marks, and returns the parts. Newest is the latest time of the cells that the plan was made from.
func (b *Builder) Finish(marks []ledger.Cell, newest int64) (parts [][]byte) {
	const marksPerPart = 20_000
	for _, mark := range marks {
		if b.limit > 0 && len(b.open.marks) == marksPerPart {
			b.cut()
		}
		b.open.marks = append(b.open.marks, mark)
	}
	b.cut()
	var header []byte
	for _, p := range b.parts {
		if len(p.changes) > 0 {
			if header == nil {
				header = b.form.header(newest)
			}
			p.changes = slices.Concat(header, p.changes)
		}
		parts = append(parts, p.encode())
	}
	return parts
}
