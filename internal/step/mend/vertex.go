package mend

import (
	"bytes"
	"fmt"
	"slices"

	"jgload/internal/change"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/store"
)

func (m *mender) mendVertex(id uint64, cells []cell) {
	isBuiltOn := slices.ContainsFunc(cells, func(c cell) bool { return len(c.Key) == 0 })
	cells = slices.DeleteFunc(cells, func(c cell) bool { return len(c.Key) == 0 })
	at := slices.IndexFunc(cells, func(c cell) bool { return c.Table == janus.EdgeStore && bytes.Equal(c.Column, janus.ExistsColumn) })
	if at < 0 {
		m.deleteSinceJob(cells)
		return
	}
	v, isReadable := m.decodeVertex(id, cells)
	if !isReadable || v.Label != nil && v.Label.TTL > 0 {
		return
	}

	// One of the job's vertices that nobody else has used can go without loss: the input still has it.
	isSpare := m.HasVertex(id) && !isBuiltOn
	isWithdrawn := false
	withdraw := func() {
		if !isWithdrawn {
			isWithdrawn = true
			m.Withdrawn++
			m.delete(cells[at])
		}
	}
	hasKey := slices.ContainsFunc(v.Properties, func(p janus.Property) bool { return slices.Contains(m.Keys, p.Key) })
	if isSpare && len(m.Keys) > 0 && !hasKey { // only a piece of its row arrived, and no later job would find it
		withdraw()
		return
	}

	want := m.encoder.VertexCells(&v)
	missing, extra := compare(cells, want)
	isBeyondJob := func(c change.Cell) bool { return !m.isDerived(c) || !m.HasVertex(id) && !m.followsFromJob(c) }
	m.deleteSinceJob(slices.DeleteFunc(extra, func(c cell) bool { return isBeyondJob(c.Cell) }))
	for _, c := range slices.DeleteFunc(missing, isBeyondJob) {
		if c.Table != janus.GraphIndex || !m.indexOf(c).Unique() {
			m.write(c)
			continue
		}
		m.ask(janus.GraphIndex, c.Key, func(entries []store.Cell) {
			switch {
			case len(entries) == 0 || !rules.IsTaken(janus.IndexedVertex(entries[0].Value), id):
				m.write(c)
			case isSpare:
				withdraw()
			default:
				ix := m.indexOf(c)
				m.Clash = fmt.Sprintf("the vertices %d and %d both have %s, though the index %q is unique",
					id, janus.IndexedVertex(entries[0].Value), ix.Text(c.Key), ix.Name)
			}
		})
	}
	if isSpare {
		m.ifKeyWasTaken(want, withdraw)
	}
}

// ifKeyWasTaken calls then if somebody has created a vertex with the key of the one that has some cells, since the job began.
func (m *mender) ifKeyWasTaken(cells []change.Cell, then func()) {
	isRival := func(entry store.Cell) bool {
		return entry.Time > m.Timestamp && !m.HasVertex(janus.IndexedVertex(entry.Value))
	}
	for _, c := range cells {
		if c.Table != janus.GraphIndex {
			continue
		}
		if fields := m.indexOf(c).Fields; len(fields) == 1 && slices.Contains(m.Keys, fields[0]) {
			m.ask(janus.GraphIndex, c.Key, func(entries []store.Cell) {
				if slices.ContainsFunc(entries, isRival) {
					then()
				}
			})
		}
	}
}

// followsFromJob reports whether a derived cell of a stored vertex is an index entry that holds a property of the job.
func (m *mender) followsFromJob(c change.Cell) bool {
	if c.Table != janus.GraphIndex {
		return false
	}
	return slices.ContainsFunc(m.Properties, m.indexOf(c).Holds)
}

// decodeVertex leaves out the values of opaque keys. A vertex with any other that cannot be read is not readable.
func (m *mender) decodeVertex(id uint64, cells []cell) (v janus.Vertex, isReadable bool) {
	v.ID = id
	for _, c := range cells {
		if c.Table != janus.EdgeStore {
			continue
		}
		r, err := m.decoder.Relation(c.Column, c.Value)
		switch {
		case err != nil && r.Type != nil && !r.Type.IsOpaque():
			return v, false
		case err != nil || r.Copy != nil:
		case r.Kind == janus.LabelCell:
			v.Label = m.Catalog.VertexLabelByID(r.Other)
		case r.Kind == janus.PropertyCell && r.Value != nil:
			v.Properties = append(v.Properties, m.decoder.Property(r))
		}
	}
	return v, true
}
