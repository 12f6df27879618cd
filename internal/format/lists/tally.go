package lists

import (
	"bytes"

	"jgload/internal/format"
	"jgload/internal/format/value"
)

// tally is the format.Tally of an edge list. It looks at each line only if the file declares a count.
type tally struct {
	*edgeList
	hashes hashLines

	lines          int64        // that are records
	seen           [2]numberSet // the vertices that have an edge, by side
	hasOtherKeys   bool         // that are no numbers, or too high for the sets
	endsWithinLine bool
}

func (e *edgeList) NewTally() format.Tally { return &tally{edgeList: e, hashes: e.hashLinesOfHead} }

func (t *tally) Add(chunk []byte, line int64) {
	t.hashes.add(t.edgeList, chunk, line)
	if t.edges == nil && t.snap == nil {
		return
	}
	t.endsWithinLine = !bytes.HasSuffix(chunk, []byte{t.LineEnd})
	for len(chunk) > 0 {
		var row []byte
		row, chunk = format.CutLine(chunk, t.LineEnd)
		t.addRow(row)
	}
}

func (t *tally) addRow(row []byte) {
	at := t.skipSeparators(row, 0)
	if at == len(row) || !value.IsDigit(row[at]) && (t.isComment(row) || bytes.Equal(row, t.header)) {
		return
	}
	t.lines++
	for end := range 2 {
		number, size := value.LeadingDigits(row[at:])
		at += size
		if size == 0 || at < len(row) && t.class[row[at]] != separator {
			t.hasOtherKeys = true
			return
		}
		t.addEnd(end, number)
		at = t.skipSeparators(row, at)
	}
}

func (t *tally) addEnd(end int, number int64) {
	switch n := t.numbering; {
	case n == nil && t.snap != nil && number <= t.snap.highestTracked():
		t.seen[0].add(number)
	case n == nil || !n.sides[end].has(number):
		t.hasOtherKeys = true
	case n.isBipartite():
		t.seen[end].add(number)
	default:
		t.seen[0].add(number)
	}
}

func (t *tally) End(notes *format.Notes) (*format.Implied, error) {
	t.hashes.tell(notes)
	if t.snap != nil {
		nodes := t.seen[0].count
		if t.hasOtherKeys || t.unnamed > 0 {
			nodes = unknownSize
		}
		return nil, t.snap.check(notes, nodes, t.lines, t.endsWithinLine)
	}
	if t.edges == nil {
		return nil, nil
	}
	if err := t.edges.Check(notes, t.lines); err != nil || t.numbering == nil {
		return nil, err
	}
	return t.numbering.isolated(&t.seen), nil
}
