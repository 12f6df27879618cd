package apoc

import (
	"bytes"
	"context"
	"io"
	"strconv"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/internal/format/jsontree"
	"jgload/internal/format/value"
	"jgload/schema"
)

// csvSurvey is the first pass over a table.
type csvSurvey struct {
	survey
	t      *table
	seen   [][2]fieldClues // by field, and then by place
	parser jsontree.Parser
}

// fieldClues are what one field has held, in the rows of one kind.
type fieldClues struct {
	property
	values       bool
	text         bool // some value is neither an array nor a point
	numberFirst  bool // the first such value is a number
	empty        bool // outside quotes
	emptyStrings bool
}

// surveyRows passes each row that can be split to the survey. The second pass reports the others.
func surveyRows(ctx context.Context, src *format.Source, t *table, body format.Body) (*csvSurvey, error) {
	text, err := src.OpenText(ctx, body)
	if err != nil {
		return nil, err
	}
	defer text.Close()
	s := &csvSurvey{t: t, seen: make([][2]fieldClues, len(t.Cells))}
	t.use = s.addRow
	plan := format.Plan{Types: format.NewTypes(schema.String, nil), Grammar: t, Notation: value.Notation{Null: src.Options.Null}}
	chunk := format.Chunk{Line: body.Start.Line, Plan: &plan}
	var buffer bytes.Buffer
	for atEnd := false; !atEnd; {
		const step = 256 << 10
		_, err := io.CopyN(&buffer, text, int64(max(step, buffer.Len())))
		atEnd = err == io.EOF
		if err != nil && !atEnd {
			return nil, format.ReadError(src.Path, chunk.Line+format.CountLines(buffer.Bytes(), body.LineEnd), err)
		}
		n := buffer.Len()
		if !atEnd {
			n, _ = t.Cut(buffer.Bytes())
		}
		chunk.Text = buffer.Next(n)
		if buffer.Len() > format.MaxRecordSize {
			return nil, src.Errorf(chunk.Line+format.CountLines(chunk.Text, body.LineEnd), "%w", format.ErrLongRecord)
		}
		chunk.Parse(func(*format.Record) {})
		chunk.Line += format.CountLines(chunk.Text, body.LineEnd)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
	return s, nil
}

func (s *csvSurvey) addRow(p *format.Parser, fields []csv.Field) error {
	kind := p.Record.Kind
	s.addKind(kind)
	s.severalLabels = s.severalLabels || bytes.Contains(bytes.TrimPrefix(textAt(p, fields, s.t.at.labels), colon), colon)
	for i, f := range fields[:min(len(fields), len(s.seen))] {
		clues := &s.seen[i][placeOf(kind)]
		switch {
		case s.t.Cells[i].Role != csv.RoleValue || p.IsNull(f.Text):
		case len(f.Text) > 0:
			s.addText(clues, f.Text)
		case f.Quoted:
			clues.emptyStrings = true
		default:
			clues.empty = true
		}
	}
	return nil
}

func (s *csvSurvey) addText(clues *fieldClues, text []byte) {
	clues.values = true
	if clues.text {
		return
	}
	if text[0] == '[' || text[0] == '{' {
		v, err := s.parser.Parse(text)
		isArray := v.Kind() == '['
		isLikeOthers := isArray == clues.arrays || !clues.arrays && !clues.points
		if err == nil && isLikeOthers && (isArray || isPoint(v)) {
			clues.addJSON(v)
			return
		}
	}
	// The values that looked like arrays may as well have been strings.
	clues.property = property{others: true}
	clues.text = true
	_, err := strconv.ParseFloat(string(text), 64)
	clues.numberFirst = err == nil
}

// tellsEmptyStrings reports whether the file writes no value in another way than "", as with differentiateNulls.
func (s *csvSurvey) tellsEmptyStrings() bool {
	for _, sides := range s.seen {
		for _, clues := range sides {
			if clues.values && clues.empty {
				return true
			}
		}
	}
	return false
}

// assignColumns gives each field a column for each kind of row in which it has values, and returns their properties.
// It does not go by the field's position, as the columns may have been moved.
func (s *csvSurvey) assignColumns() (properties []*property) {
	t := s.t
	t.columns = make([][2]int, len(t.Cells))
	for i := range t.columns {
		for on := range s.seen[i] {
			clues := &s.seen[i][on]
			t.columns[i][on] = -1
			p := &clues.property
			switch {
			case clues.emptyStrings && t.emptyStrings:
				*p = property{isText: true}
			case !clues.values:
				continue
			case t.at.typed && clues.numberFirst:
				p.isText = true // APOC would have declared a column of numbers
			}
			p.name = t.Cells[i].Name
			p.on = format.Place(on)
			p.typ = t.declared[i].Type
			t.columns[i][on] = len(properties)
			properties = append(properties, p)
		}
	}
	return properties
}
