package lists

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/internal/format/value"
	"jgload/parsers"
)

var (
	matrixBanner = regexp.MustCompile(`(?i)^%+\s*matrixmarket`)
	matrixSize   = regexp.MustCompile(`^[%\s]*(\d{1,18})\s+(\d{1,18})\s+(\d{1,18})\s*$`)
)

// isMatrixMarket also takes a file that has lost its banner, if it has kept its name and the size of a square matrix.
func isMatrixMarket(h *format.Head) bool {
	if matrixBanner.Match(firstLine(h).Text) {
		return true
	}
	if !h.IsNamed(".mtx") || isKONECT(h) {
		return false
	}
	size := numbersIn(matrixSize, firstRecord(h).Text)
	return size != nil && size[0] == size[1]
}

// readMatrixMarket reads "%%MatrixMarket matrix coordinate field symmetry", and skips the size line.
func readMatrixMarket(h *format.Head) (banner, error) {
	first := firstLine(h)
	var words []string
	if matrixBanner.Match(first.Text) {
		words = strings.Fields(strings.ToLower(string(first.Text)))
	}
	says := func(word string) bool { return slices.Contains(words, word) }
	if says("array") || says("vector") {
		return banner{}, h.Errorf(first.Start.Line, "found %s, expected a matrix in the coordinate form, whose entries are edges; "+
			"SciPy writes that with mmwrite(path, coo_array(matrix))", format.Show(first.Text))
	}
	b := banner{name: "a matrix of Matrix Market, with an edge from row to column for each entry", valueNames: []string{"weight"}}
	b.needsValues = true
	if says("complex") {
		b.valueNames = []string{"real", "imaginary"}
	}
	switch {
	case says("skew-symmetric"):
		b.negated = []int{0, 1}
	case says("hermitian"):
		b.negated = []int{1}
	}
	b.symmetric = says("symmetric") || b.negated != nil

	line, size := skipMatrixSize(h, says("pattern"))
	switch {
	case size == nil && len(h.Lines) == 0:
		return b, h.Errorf(h.Start.Line, "the file ends before the size of the matrix, so it may have been cut off")
	case size == nil:
		h.Noticef(h.Start.Line, "found no line with the size of the matrix, so the entries cannot be checked against it")
		return b, nil
	case size[0] == size[1]:
		b.numbering = oneSide(line, size[0])
	case b.symmetric:
		return b, h.Errorf(line, "found %d rows and %d columns, expected as many of each in a symmetric matrix", size[0], size[1])
	default:
		b.numbering = &numbering{line: line, sides: [2]side{{"row-", size[0]}, {"column-", size[1]}}}
	}
	b.edges = &format.Count{Line: line, What: "entries", Declared: size[2]}
	return b, nil
}

// skipMatrixSize returns the rows, the columns and the entries, or nil. Some copies have made that line a comment.
func skipMatrixSize(h *format.Head, isPattern bool) (line int64, size []int64) {
	var commented []int64
	if len(h.Comments) > 0 {
		last := h.Comments[len(h.Comments)-1]
		line, commented = last.Start.Line, numbersIn(matrixSize, last.Text)
	}
	if len(h.Lines) == 0 {
		return line, commented
	}
	size = numbersIn(matrixSize, h.Lines[0].Text)
	if size == nil {
		return line, commented
	}
	isEntry := commented != nil && !isPattern && size[0] <= commented[0] && size[1] <= commented[1] && !slices.Equal(size, commented)
	if isEntry {
		return line, commented
	}
	line = h.Lines[0].Start.Line
	h.Start = h.Lines[0].End
	h.Lines = h.Lines[1:]
	return line, size
}

// mirrored is the grammar of a skew-symmetric or hermitian matrix that is loaded in both directions.
type mirrored struct{ *edgeList }

func (m mirrored) Parse(p *format.Parser, text []byte) {
	yield := p.Yield
	var fields []csv.Field
	p.Yield = func(r *format.Record) {
		r.SameFrom = false
		yield(r)
		if r.Kind != parsers.Edge || r.Err != nil {
			return
		}
		fields, _ = m.splitLine(fields[:0], &p.Scratch, r.Text) // it has just been split
		if bytes.Equal(fields[0].Text, fields[1].Text) {
			return
		}
		fields[0], fields[1] = fields[1], fields[0]
		for _, i := range m.negated {
			if 2+i < len(fields) {
				fields[2+i].Text = negate(&p.Scratch, fields[2+i].Text)
			}
		}
		r.Err = m.parseFields(p, fields)
		yield(r)
	}
	m.edgeList.Parse(p, text)
	p.Yield = yield
}

// negate leaves a zero without a sign.
func negate(scratch *[]byte, number []byte) []byte {
	digits := bytes.TrimLeft(number, "+-")
	afterZeros := bytes.TrimLeft(digits, "0.")
	if len(afterZeros) == 0 || afterZeros[0]|0x20 == 'e' || number[0] == '-' || value.IsAnyOf(digits, "nan") {
		return digits
	}
	start := len(*scratch)
	*scratch = append(append(*scratch, '-'), digits...)
	return (*scratch)[start:]
}
