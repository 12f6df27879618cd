package mend

import (
	"bytes"
	"context"
	"encoding/binary"
	"iter"
	"slices"

	"jgload/internal/graph/erase"
	"jgload/internal/janus"
	"jgload/internal/stage/claims"
	"jgload/internal/store"
	"jgload/internal/work"
)

// mender works out the repairs for one element after another.
type mender struct {
	*Job
	Findings
	out     Repairs
	lane    int
	decoder *janus.Decoder
	encoder *janus.Encoder
	encoded []cell
	// These gather the questions about rows of each table, which are cheaper to ask together.
	questions [janus.Tables]work.Batch[question]
	err       error
}

// question is about the row of a vertex, whose answer is its cell of existence, or about a row of an index.
type question struct {
	row    []byte
	answer func(cells []store.Cell)
}

func newMender(ctx context.Context, j *Job, out Repairs, lane int) *mender {
	m := &mender{Job: j, out: out, lane: lane, decoder: janus.NewDecoder(j.Catalog)}
	m.encoder = janus.NewEncoder(j.Layout, func(table janus.Table, row []byte) {
		key, cells := janus.NextField(slices.Clone(row))
		for len(cells) > 0 {
			c := cell{table: table, Cell: store.Cell{Key: key}}
			c.Column, cells = janus.NextField(cells)
			c.Value, cells = janus.NextField(cells)
			m.encoded = append(m.encoded, c)
		}
	})
	for table, slice := range [...]store.Slice{janus.EdgeStore: store.Prefixed(janus.ExistsColumn), janus.GraphIndex: store.Prefixed([]byte{0})} {
		m.questions[table].Flush = func(all []question) error { return m.answer(ctx, janus.Table(table), slice, all) }
	}
	return m
}

func (m *mender) mendAll(run iter.Seq[claims.Claim]) error {
	var subject []byte
	var cells []cell
	for claim := range run {
		if !bytes.Equal(claim.Subject, subject) {
			m.mend(subject, cells)
			subject, cells = slices.Clone(claim.Subject), nil
		}
		if m.err != nil {
			return m.err
		}
		cells = append(cells, parseCell(slices.Clone(claim.Payload)))
	}
	m.mend(subject, cells)
	for table := 0; table < janus.Tables && m.err == nil; table++ {
		m.err = m.questions[table].Finish()
	}
	return m.err
}

func (m *mender) mend(subject []byte, cells []cell) {
	switch {
	case len(cells) == 0:
	case subject[0] == vertexKind:
		m.mendVertex(binary.BigEndian.Uint64(subject[1:]), cells)
	default:
		m.mendEdge(binary.BigEndian.Uint64(subject[1:]), cells)
	}
}

func (m *mender) ask(table janus.Table, row []byte, answer func([]store.Cell)) {
	if m.err == nil {
		m.err = m.questions[table].Add(question{row, answer})
	}
}

func (m *mender) answer(ctx context.Context, table janus.Table, slice store.Slice, questions []question) error {
	var rows [][]byte
	found := map[string][]store.Cell{}
	for _, q := range questions {
		if _, listed := found[string(q.row)]; !listed {
			found[string(q.row)] = nil
			rows = append(rows, q.row)
		}
	}
	if err := m.Cells.Read(ctx, table, rows, slice, func(row int, c *store.Cell) {
		key := string(rows[row])
		found[key] = append(found[key], store.Cell{Value: slices.Clone(c.Value), Time: c.Time})
	}); err != nil {
		return err
	}
	for _, q := range questions {
		q.answer(found[string(q.row)])
	}
	return nil
}

// compare encodes an element, and returns its cells that are not among the stored ones, and the stored ones that are not its.
func (m *mender) compare(have []cell, encode func(*janus.Encoder)) (missing, extra []cell) {
	m.encoded = m.encoded[:0]
	encode(m.encoder)
	m.encoder.Flush()
	values, wanted := map[string][]byte{}, map[string]bool{}
	for _, c := range have {
		values[name(c.table, c.Key, c.Column)] = c.Value
	}
	for _, c := range m.encoded {
		wanted[name(c.table, c.Key, c.Column)] = true
		if value, found := values[name(c.table, c.Key, c.Column)]; !found || !bytes.Equal(value, c.Value) {
			missing = append(missing, c)
		}
	}
	for _, c := range have {
		if !wanted[name(c.table, c.Key, c.Column)] {
			extra = append(extra, c)
		}
	}
	return missing, extra
}

// isDerived reports whether a cell is an index entry or a copy that jgload can work out, rather than the element itself.
func (m *mender) isDerived(c cell) bool {
	if c.table == janus.EdgeStore {
		r, err := m.decoder.Relation(c.Column, c.Value)
		return err == nil && r.Copy != nil
	}
	ix := m.indexOf(c)
	return !slices.ContainsFunc(ix.Fields, isOpaque) && !slices.ContainsFunc(ix.Inline, func(name string) bool {
		return m.Catalog.Key(name) == nil || isOpaque(m.Catalog.Key(name))
	})
}

func (m *mender) indexOf(entry cell) *janus.Index {
	e, _ := m.decoder.Entry(entry.Key, entry.Value)
	return e.Index
}

func (m *mender) write(c cell) {
	m.Written++
	m.out.Write(m.lane, c.table, janus.AppendField(janus.AppendField(janus.AppendField(nil, c.Key), c.Column), c.Value))
}

// delete leaves a cell that was written during the survey, and so by somebody who saw its element later than the survey did.
func (m *mender) delete(c cell) {
	if c.Time >= m.out.Time {
		return
	}
	m.Deleted++
	m.out.Deletions.Add(m.lane, erase.StageOf(c.table), store.Deletion{Time: m.out.Time - 1, Key: c.Key, First: c.Column, Last: c.Column})
}

// deleteSinceJob deletes those of the cells that the job can have brought about. Older damage is not its business.
func (m *mender) deleteSinceJob(cells []cell) {
	for _, c := range cells {
		if c.Time >= m.Timestamp {
			m.delete(c)
		}
	}
}
