package format

import (
	"bytes"
	"slices"

	"jgload/internal/format/value"
	"jgload/internal/janus"
	"jgload/parsers"
)

// Chunk is a piece of a file that can be parsed by itself. The zero value is ready to be filled by a file.Reader.
type Chunk struct {
	// Describe asks for Record.Text also where it has to be made up, as for Parquet.
	Describe bool

	Text    []byte // or the items of a decoder
	Line    int64  // of the start of Text
	Resumed bool   // the first line began in an earlier chunk
	Plan    *Plan

	parser Parser
}

// Plan is how the chunks of one file are parsed. It does not change while they are in use.
type Plan struct {
	Types
	Grammar     Grammar
	Notation    value.Notation
	Transcoded  bool
	EdgeLabel   []byte      // of the edges that have none
	VertexLabel []byte      // of the vertices that have none, unless that is the default
	Undirected  bool        // each edge is followed by its reverse
	WholeKeys   []KeyColumn // those in which the key 1.0 is read as 1
}

// Parse calls yield for each record, good or bad, in order. yield must not change the record, nor keep anything that
// it points to. A chunk may be parsed again.
func (c *Chunk) Parse(yield func(*Record)) {
	if len(c.Text) == 0 {
		return
	}
	if c.Plan.Undirected {
		yield = bothWays(yield)
	}
	if len(c.Plan.WholeKeys) > 0 {
		yield = withWholeKeys(c.Plan.WholeKeys, yield)
	}
	if c.Plan.VertexLabel != nil {
		yield = withVertexLabel(c.Plan.VertexLabel, yield)
	}
	_, isText := c.Plan.Grammar.(Cutter)
	p := &c.parser
	*p = Parser{
		Parser:     value.Parser{Notation: c.Plan.Notation, Scratch: p.Scratch},
		Types:      c.Plan.Types,
		EdgeLabel:  c.Plan.EdgeLabel,
		Yield:      yield,
		Record:     Record{Properties: p.Record.Properties[:0]},
		Line:       c.Line,
		Resumed:    c.Resumed,
		Valid:      isText && ValidText(c.Text, c.Plan.Transcoded),
		Describe:   c.Describe,
		Text:       p.Text,
		transcoded: c.Plan.Transcoded,
		buffers:    p.buffers,
		news:       p.news[:0],
	}
	c.Plan.Grammar.Parse(p, c.Text)
}

func bothWays(yield func(*Record)) func(*Record) {
	return func(r *Record) { YieldBothWays(yield, r) }
}

// YieldBothWays yields a record, and then its reverse if it is a good edge and no loop.
func YieldBothWays(yield func(*Record), r *Record) {
	r.SameFrom = false
	yield(r)
	if r.Kind == parsers.Edge && r.Err == nil && !sameValue(&r.From.Key, &r.To.Key) {
		r.From, r.To = r.To, r.From
		yield(r)
		r.From, r.To = r.To, r.From
	}
}

func withVertexLabel(label []byte, yield func(*Record)) func(*Record) {
	return func(r *Record) {
		if r.Kind == parsers.Vertex && len(r.Label) == 0 {
			r.Label = label
		}
		yield(r)
	}
}

// withWholeKeys drops the .0 from the keys of some id spaces.
func withWholeKeys(spaces []KeyColumn, yield func(*Record)) func(*Record) {
	trim := func(key *janus.Value, space KeyColumn) {
		if rest, ok := value.CutWhole(key.Bytes); ok && string(rest) == ".0" && slices.Contains(spaces, space) {
			key.Bytes = key.Bytes[:len(key.Bytes)-len(rest)]
		}
	}
	return func(r *Record) {
		trim(&r.Key, r.KeyColumn)
		trim(&r.From.Key, r.From.KeyColumn)
		trim(&r.To.Key, r.To.KeyColumn)
		yield(r)
	}
}

func sameValue(a, b *janus.Value) bool {
	return a.Int == b.Int && a.Nanos == b.Nanos && a.Float == b.Float && a.Lon == b.Lon && bytes.Equal(a.Bytes, b.Bytes)
}
