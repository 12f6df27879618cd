package mirror

import (
	"slices"

	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
)

// form turns what a flush changes into records: of cells, or for the server.
type form interface {
	removeEdge(*edge)
	// removeVertex gets the key that names the vertex, and a time that is no earlier than the cells that are to go with it.
	removeVertex(v *vertex, key *janus.RelationType, rowTime int64)
	// vertices gets those that are new or changed.
	vertices([]*vertex)
	edge(*edge)
	records() *[]byte
	// header begins records that must win over cells of a time.
	header(newest int64) []byte
}

// planWriter makes the parts of a plan.
type planWriter struct {
	form
	plan *Plan
	// limit, unless 0, is the size from which edges go into a further part. Vertices stay together, as a value of a unique
	// index may pass from one to another.
	limit int
	parts []part
	open  part
}

func (m *Mirror) newPlanWriter(limit int) *planWriter {
	w := &planWriter{plan: &Plan{}, limit: limit}
	if m.DryRun {
		w.form = noForm{}
	} else if m.ByGremlin == "" {
		w.form = m.newCellWriter()
	} else {
		w.form = &scriptWriter{m: m, forecast: m.newForecast(func(c deletedCell) { w.open.sample = append(w.open.sample, c) })}
	}
	return w
}

func (w *planWriter) removeEdge(e *edge) {
	w.form.removeEdge(e)
	w.cutIfFull()
}

func (w *planWriter) edge(e *edge) {
	w.form.edge(e)
	w.cutIfFull()
}

func (w *planWriter) removeVertex(v *vertex, key *janus.RelationType, rowTime int64) {
	w.form.removeVertex(v, key, rowTime)
	if !v.withEdges {
		w.open.bare = append(w.open.bare, bareVertex{v.id, v.label.IDOrZero(), key.Name, []byte(v.name.key)})
	}
}

func (w *planWriter) statements(list string, bindings []byte) {
	w.form.(*scriptWriter).statements(list, bindings)
}

func (w *planWriter) cutIfFull() {
	if w.limit > 0 && len(*w.records()) >= w.limit {
		w.cut()
	}
}

func (w *planWriter) cut() {
	w.open.changes, *w.records() = *w.records(), nil
	if len(w.open.changes)+len(w.open.marks) > 0 {
		w.parts = append(w.parts, w.open)
	}
	w.open = part{}
}

func (w *planWriter) addMarks(marks []ledger.Cell) {
	const marksPerPart = 20_000
	for _, mark := range marks {
		if w.limit > 0 && len(w.open.marks) == marksPerPart {
			w.cut()
		}
		w.open.marks = append(w.open.marks, mark)
	}
}

// finish flushes the model, and returns the plan.
func (g *model) finish(out *planWriter) *Plan {
	g.flush(out)
	if g.m.DryRun {
		return out.plan
	}
	marks := g.book.Changes()
	g.m.Marked = g.m.Marked || len(marks) > 0
	out.addMarks(marks)
	out.cut()
	var header []byte
	for _, p := range out.parts {
		if len(p.changes) > 0 && header == nil {
			header = out.header(g.newest)
		}
		if len(p.changes) > 0 {
			p.changes = slices.Concat(header, p.changes)
		}
		out.plan.Parts = append(out.plan.Parts, p.encode())
	}
	return out.plan
}

// noForm is for changes that are only counted.
type noForm struct{}

func (noForm) removeEdge(*edge)                                 {}
func (noForm) removeVertex(*vertex, *janus.RelationType, int64) {}
func (noForm) vertices([]*vertex)                               {}
func (noForm) edge(*edge)                                       {}
func (noForm) records() *[]byte                                 { return new([]byte) }
func (noForm) header(int64) []byte                              { return nil }
