package mirror

import (
	"slices"

	"jgload/internal/janus"
	"jgload/internal/stage/update"
)

// forecast draws the sweeper's sample of the index entries and edge cells that the server will delete.
// Without a sweeper it does nothing.
type forecast struct{ differ *update.Differ }

func (m *Mirror) newForecast(drawn func(deletedCell)) forecast {
	if m.Sweeper == nil {
		return forecast{}
	}
	draw := func(table janus.Table, key, column []byte) {
		if m.Sweeper.Draws(key, column) {
			drawn(deletedCell{table, key, column})
		}
	}
	return forecast{update.NewDiffer(m.graph.IDs, func(janus.Table, []byte) {}, draw)}
}

func (f forecast) edge(e *edge) { f.element(&e.state, e.encoded) }

func (f forecast) vertex(v *vertex) {
	f.element(&v.state, func(values []janus.Property) func(*janus.Encoder) {
		return func(to *janus.Encoder) { to.VertexEntries(&janus.Vertex{ID: v.id, Label: v.label, Properties: values}) }
	})
}

func (f forecast) element(s *state, encoded func([]janus.Property) func(*janus.Encoder)) {
	if f.differ == nil || !s.stored {
		return
	}
	final := nothing
	if s.exists {
		final = encoded(encodable(s.values))
	}
	f.differ.Diff(encoded(encodable(s.old)), final)
}

func encodable(values []janus.Property) []janus.Property {
	return slices.DeleteFunc(slices.Clone(values), func(p janus.Property) bool { return !update.CanEncode(p) })
}
