package mend

import (
	"bytes"
	"context"
	"encoding/binary"
	"iter"
	"slices"

	"jgload/internal/change"
	"jgload/internal/graph/erase"
	"jgload/internal/janus"
	"jgload/internal/stage/claims"
	"jgload/internal/store"
	"jgload/internal/work"
)

// mender works out the repairs for one element after another.
type mender struct {
	*stoppedJob
	findings
	out     repairs
	lane    int
	decoder *janus.Decoder
	encoder *change.Encoder
	// These gather the questions about rows of each table, which are cheaper to ask together.
	questions [janus.Tables]work.Batch[question]
	err       error
}

// question is about the row of a vertex, whose answer is its cell of existence, or about a row of an index.
type question struct {
	row    []byte
	answer func(cells []store.Cell)
}

func newMender(ctx context.Context, j *stoppedJob, out repairs, lane int) *mender {
	m := &mender{stoppedJob: j, out: out, lane: lane, decoder: janus.NewDecoder(j.Catalog)}
	m.encoder = change.NewEncoder(j.Layout, change.Output{})
	asked := [...]store.Slice{janus.EdgeStore: store.Prefixed(janus.ExistsColumn), janus.GraphIndex: store.IndexEntries}
	for table, slice := range asked {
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
			subject = slices.Clone(claim.Subject)
			cells = nil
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

// compare returns the cells of an element that are not among the stored ones, and the stored ones that are not the element's.
func compare(have []cell, want []change.Cell) (missing []change.Cell, extra []cell) {
	plain := make([]change.Cell, len(have))
	for i, c := range have {
		plain[i] = c.Cell
	}
	write, remove := change.Compare(plain, want)
	for _, i := range write {
		missing = append(missing, want[i])
	}
	for _, i := range remove {
		extra = append(extra, have[i])
	}
	return missing, extra
}

// isDerived reports whether a cell is an index entry or a copy that jgload can work out, rather than the element itself.
func (m *mender) isDerived(c change.Cell) bool {
	if c.Table == janus.EdgeStore {
		r, err := m.decoder.Relation(c.Column, c.Value)
		return err == nil && r.Copy != nil
	}
	return m.Catalog.CanDerive(m.indexOf(c))
}

func (m *mender) indexOf(entry change.Cell) *janus.Index {
	e, _ := m.decoder.Entry(entry.Key, entry.Value)
	return e.Index
}

func (m *mender) write(c change.Cell) {
	m.Written++
	m.out.Rows.Writer(m.lane).Add(c.Table, c.AppendRow(nil))
}

// delete leaves a cell that was written during the survey, and so by somebody who saw its element later than the survey did.
func (m *mender) delete(c cell) {
	if c.Time >= m.out.Time {
		return
	}
	m.Deleted++
	m.out.Deletions.Add(m.lane, erase.StageOf(c.Table), store.Deletion{Time: m.out.Time - 1, Key: c.Key, First: c.Column, Last: c.Column})
}

// deleteSinceJob deletes those of the cells that the job can have brought about. Older damage is not its business.
func (m *mender) deleteSinceJob(cells []cell) {
	for _, c := range cells {
		if c.Time >= m.Timestamp {
			m.delete(c)
		}
	}
}
