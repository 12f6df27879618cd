package format

import (
	"errors"

	"jgload/internal/format/value"
	"jgload/internal/janus"
	"jgload/schema"
)

// Reading is how the caller wants a column's values read.
//
// The type of a key that the graph lacks depends on all of the input, yet the input should be read once. So the caller
// guesses the type from a sample, and the parser tells it of each value that is News. If the guess was wrong, the caller
// reads the input again.
type Reading struct {
	// Type is what the values are parsed as. If it is Untyped, that is the column's own type, or else String.
	Type schema.Type
	// Detects asks for News of each value whose kind is not among the Known.
	Detects bool
	Known   value.Kinds
	// Widens asks for News of a value that only a wider type holds, which is otherwise a bad record.
	Widens bool
	// Wary refuses 007 as a number, where nothing in the job says that the column has numbers.
	Wary bool
}

// News is a value that shows more about its column than the Reading knew.
type News struct {
	Column int
	Kind   value.Kinds
	Text   []byte
	// Misfit says that the value could not be parsed, so that the record has a placeholder.
	Misfit bool
}

var errPadded = errors.New("which as a number, the type that the property has, would lose its first character; " +
	"store the column as a new property with --rename OLD=NEW, or give --lossy")

// ParseColumn parses a value of a column. All of a property's text must come this way, as its type may depend on it.
func (p *Parser) ParseColumn(v *janus.Value, column int, text []byte) error {
	t := p.ColumnTypes[column]
	reading := &p.readings[column]
	err := p.ParseValue(v, t, text)
	if reading.Wary && err == nil && value.IsNumber(t) && value.IsPadded(text) && !p.Lossy {
		err = errPadded
	}
	switch {
	case reading.Detects:
		return p.detect(v, column, p.KindOf(text), text, err)
	case reading.Widens && err != nil && err != errPadded && p.ParseValue(v, value.Widest(t), text) == nil:
		return p.tell(v, News{Column: column, Kind: value.TooWide, Text: text, Misfit: true})
	}
	return err
}

// ConvertColumn gives a column's type to a value that has one of its own, as in JSON or Parquet, or is Untyped text.
func (p *Parser) ConvertColumn(v *janus.Value, column int) error {
	t := p.ColumnTypes[column]
	reading := &p.readings[column]
	switch {
	case v.Type == t && !reading.Detects:
		return nil
	case v.Type == schema.String && reading.Detects && len(v.Bytes) > 0:
		text := v.Bytes
		return p.detect(v, column, value.Text, text, p.Convert(v, t))
	case v.Type <= schema.String:
		return p.ParseColumn(v, column, p.TrimUnlessText(column, v.Bytes))
	}
	original := *v
	err := p.Convert(v, t)
	switch {
	case reading.Detects:
		text := p.TextOf(&original)
		return p.detect(v, column, p.KindOf(text), text, err)
	case reading.Widens && err != nil && p.Convert(&original, value.Widest(t)) == nil:
		return p.tell(v, News{Column: column, Kind: value.TooWide, Misfit: true})
	}
	return err
}

// detect takes the error with which the value was parsed. That never makes a bad record, which would depend on the guess.
func (p *Parser) detect(v *janus.Value, column int, kind value.Kinds, text []byte, err error) error {
	isKnown := kind&^p.readings[column].Known == 0
	if isKnown && err == nil {
		return nil
	}
	if isKnown { // the type was chosen with such values in mind, and still does not hold this one
		kind = value.Text
	}
	return p.tell(v, News{Column: column, Kind: kind, Text: text, Misfit: err != nil})
}

func (p *Parser) tell(v *janus.Value, news News) error {
	p.news = append(p.news, news)
	if news.Misfit {
		value.Reset(v, p.ColumnTypes[news.Column])
	}
	return nil
}

// TakesAsIs reports whether a short cut may skip ParseColumn for a String, or for what value.LeadingPlainNumber reads.
func (p *Parser) TakesAsIs(column int) bool {
	reading := &p.readings[column]
	return !reading.Detects || reading.Known&value.Whole != 0 && value.IsInteger(p.ColumnTypes[column])
}

// ForgetNews is for a grammar that gives up on a row after it has parsed some values.
func (p *Parser) ForgetNews() { p.news = p.news[:0] }

// TakeNews returns what the values have shown since the last call. It is valid while the current record is.
func (c *Chunk) TakeNews() []News {
	news := c.parser.news
	c.parser.ForgetNews()
	return news
}
