package mirror

import (
	"jgload/internal/change"
	"jgload/internal/janus"
)

// forecast draws the sweeper's sample of the index entries and edge cells that the server will delete.
// Without a sweeper it does nothing.
type forecast struct{ encoder *change.Encoder }

func (m *Mirror) newForecast(drawn func(deletedCell)) forecast {
	if m.Sweeper == nil {
		return forecast{}
	}
	draw := func(table janus.Table, key, column []byte) {
		if m.Sweeper.Draws(key, column) {
			drawn(deletedCell{table, key, column})
		}
	}
	return forecast{change.NewEncoder(m.graph.IDs, change.Output{Delete: draw})}
}

func (f forecast) edge(e *edge) {
	if f.encoder != nil && e.stored {
		f.encoder.Edge((&edge{e.encodable(), e.pairKey}).asChange())
	}
}

func (f forecast) vertex(v *vertex) {
	if f.encoder != nil && v.stored {
		f.encoder.VertexEntries((&vertex{state: v.encodable(), label: v.label}).asChange())
	}
}

// encodable leaves out the values whose cells only the server can tell.
func (s state) encodable() state {
	s.old = change.Encodable(s.old)
	s.values = change.Encodable(s.values)
	return s
}
