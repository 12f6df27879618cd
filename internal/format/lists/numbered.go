package lists

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"jgload/internal/format"
	"jgload/internal/format/value"
	"jgload/internal/janus"
	"jgload/schema"
)

// maxDeclaredVertices bounds the vertices that a line of a few bytes can ask for, and the 32 MiB that tell which have an edge.
const maxDeclaredVertices = 1 << 28

// numbering is how a file numbers its vertices from 1, as Matrix Market and KONECT do.
type numbering struct {
	line  int64   // that declares the sizes
	sides [2]side // of the sources and of the targets; alike unless the graph is bipartite
}

type side struct {
	prefix string // keeps a key apart from the same number on the other side
	size   int64  // unknownSize if the file does not declare it
}

const unknownSize = -1

func oneSide(line, size int64) *numbering {
	return &numbering{line: line, sides: [2]side{{size: size}, {size: size}}}
}

func (n *numbering) isBipartite() bool { return n.sides[0].prefix != "" }

// distinctSides returns the one side of an ordinary graph, or both.
func (n *numbering) distinctSides() []side {
	if n.isBipartite() {
		return n.sides[:]
	}
	return n.sides[:1]
}

func (n *numbering) vertices() (sum int64) {
	for _, s := range n.distinctSides() {
		sum += max(s.size, 0)
	}
	return sum
}

func (n *numbering) checkLimit(notes *format.Notes) error {
	if n.vertices() > maxDeclaredVertices {
		return notes.Errorf(n.line, "the file declares %d vertices, and the limit is %d; "+
			"to load only those that have an edge, remove all lines above the edges", n.vertices(), maxDeclaredVertices)
	}
	return nil
}

// describe is for Layout.Mapping.
func (n *numbering) describe() string {
	if n.isBipartite() {
		return fmt.Sprintf("; it is bipartite, so its sources get keys such as %s1, and its targets such as %s1",
			n.sides[0].prefix, n.sides[1].prefix)
	}
	return fmt.Sprintf("; its vertices are 1 to %d", n.sides[0].size)
}

func (s *side) has(number int64) bool { return number >= 1 && number <= s.size }

var errSidesNeedText = errors.New("expected the job's key to be a String, as each side of a bipartite graph has keys of its own; " +
	"name another property with --key")

func (s *side) parseKey(p *format.Parser, v *janus.Value, text []byte) error {
	if s.size != unknownSize {
		if number, size := value.LeadingDigits(text); size != len(text) || !s.has(number) {
			return fmt.Errorf("expected a number from 1 to %d, as the file declares", s.size)
		}
		text = bytes.TrimLeft(text, "0")
	}
	if s.prefix == "" || len(text) == 0 {
		return p.ParseKey(v, text)
	}
	if p.KeyType != schema.String {
		return errSidesNeedText
	}
	start := len(p.Scratch)
	p.Scratch = append(append(p.Scratch, s.prefix...), text...)
	return p.ParseKey(v, p.Scratch[start:])
}

// isolated returns the vertices that are in none of the sets, which are by side, or nil if there is none.
func (n *numbering) isolated(seen *[2]numberSet) *format.Implied {
	if seen[0].count+seen[1].count == n.vertices() {
		return nil
	}
	items := func(yield func([]byte) bool) {
		var item, digits []byte
		for i, s := range n.distinctSides() {
			for number := int64(1); number <= s.size; number++ {
				if seen[i].has(number) {
					continue
				}
				digits = strconv.AppendInt(digits[:0], number, 10)
				item = format.AppendText(append(item[:0], byte(i)), digits)
				if !yield(item) {
					return
				}
			}
		}
	}
	return &format.Implied{Grammar: isolatedGrammar{n}, Items: items}
}

// isolatedGrammar reads items that have a side and a number. Like the ends of edges, they give way to a vertex of another file.
type isolatedGrammar struct{ *numbering }

func (g isolatedGrammar) Parse(p *format.Parser, chunk []byte) {
	r := &p.Record
	r.Kind = format.LoneSource
	r.Line = g.line
	for in := format.Items(chunk); len(in) > 0; {
		s := &g.sides[in.Number()]
		r.Text = in.Text()
		p.Scratch = p.Scratch[:0]
		r.Err = format.NamedError("vertex", r.Text, s.parseKey(p, &r.From.Key, r.Text))
		p.Yield(r)
	}
}
