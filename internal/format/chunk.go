package format

import "jgload/schema"

// Chunk is a piece of a file that can be parsed by itself. The zero value is ready for Reader.Next.
type Chunk struct {
	// Describe asks for Record.Text also where it has to be made up, as for Parquet.
	Describe bool

	text    []byte
	line    int64
	resumed bool
	layout  *layout
	parser  parser
}

// parser is the state of one Parse. It lives in the Chunk so that its buffers are reused.
type parser struct {
	*layout
	yield   func(*Record)
	line    int64
	resumed bool // the first line began in an earlier chunk
	valid   bool // all of the chunk is valid text, so that no record needs a check of its own
	record  Record
	fields  []field
	scratch []byte // holds the values of the current record that are not slices of the text
	text    []byte // holds Record.Text where that is not a slice of the text

	describe bool
	row      mappedRow
	json     jsonTree
}

// Parse calls yield for each record, good or bad, in order. yield must not change the record, nor keep anything that
// it points to. A chunk may be parsed again.
func (c *Chunk) Parse(yield func(*Record)) {
	if len(c.text) == 0 {
		return
	}
	p := &c.parser
	p.layout, p.yield, p.line, p.resumed = c.layout, yield, c.line, c.resumed
	_, isText := p.grammar.(cutter)
	p.valid, p.describe = isText && p.validText(c.text), c.Describe
	p.record = Record{Properties: p.record.Properties[:0]}
	if p.undirected {
		p.yield = bothWays(yield)
	}
	p.grammar.parse(p, c.text)
}

// bothWays follows each good edge but a loop with its reverse.
func bothWays(yield func(*Record)) func(*Record) {
	return func(r *Record) {
		r.SameFrom = false
		if yield(r); r.Kind == Edge && r.Err == nil && !sameValue(&r.From.Key, &r.To.Key) {
			r.From, r.To = r.To, r.From
			yield(r)
			r.From, r.To = r.To, r.From
		}
	}
}

// parseKey parses a key of the job's id space, which may not be empty.
func (p *parser) parseKey(v *schema.Value, text []byte) error {
	return p.parseKeyAs(v, p.keyType, text)
}

func (p *parser) parseKeyAs(v *schema.Value, t schema.Type, text []byte) error {
	if len(text) == 0 {
		return errEmptyKey
	}
	if p.isNull(text) {
		return errNullKey
	}
	return p.parseValue(v, t, text)
}
