package mapped

import (
	"bytes"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"jgload/internal/format"
	"jgload/internal/format/mapper"
)

// arrayReader reads fields that are JSON arrays, in memory that it reuses.
type arrayReader struct {
	text    bytes.Reader
	decoder jsontext.Decoder
}

// add gives a row the elements, as texts that lie in the parser's scratch.
func (a *arrayReader) add(p *format.Parser, row *mapper.Row, column string, text []byte) error {
	a.text.Reset(text)
	a.decoder.Reset(&a.text)
	if !a.addElements(p, row) {
		return fmt.Errorf(`column %q: found %s, expected a JSON array of values, such as [4,7] or ["a","b"]`, column, format.Show(text))
	}
	row.MarkArray()
	return nil
}

func (a *arrayReader) addElements(p *format.Parser, row *mapper.Row) (ok bool) {
	if start, err := a.decoder.ReadToken(); err != nil || start.Kind() != '[' {
		return false
	}
	for a.decoder.PeekKind() != ']' {
		element, err := a.decoder.ReadValue()
		if err != nil {
			return false
		}
		start := len(p.Scratch)
		switch element.Kind() {
		case '[', '{':
			return false
		case 'n':
			row.AddNull()
			continue
		case '"':
			p.Scratch, _ = jsontext.AppendUnquote(p.Scratch, element) // the decoder has checked it
		default:
			p.Scratch = append(p.Scratch, element...)
		}
		row.AddText(p.Scratch[start:])
	}
	a.decoder.ReadToken()
	_, err := a.decoder.ReadToken()
	return err == io.EOF
}
