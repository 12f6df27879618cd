// Package networkx reads the edge lists in which NetworkX follows each edge with a Python dict, as docs/formats/lists.md
// describes them.
package networkx

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"regexp"
	"unicode/utf8"

	"jgload/internal/format"
	"jgload/internal/format/value"
	"jgload/internal/janus"
	"jgload/parsers"
	"jgload/schema"
)

// grammar reads "source target {'name': value}", one edge a line.
type grammar struct {
	lineEnd   byte
	delimiter rune
	numbered  bool // the keys are numbers, so none starts with #
	columns   format.Columns
}

// edge is a line, taken apart.
type edge struct {
	source, target []byte
	attributes     []attribute
}

// firstLine gives the delimiter, which is what stands before the dict.
var firstLine = regexp.MustCompile(`^[^{\[<"][^{]*([ \t,;|]|[[:^ascii:]])\{(?:\}\s*$|(?:'[^']*'|"[^"]*"|\d+): )`)

// Recognise reports whether the first line ends with a dict.
func Recognise(h *format.Head) bool { return findDelimiter(h) != 0 }

// findDelimiter returns 0 for a file of another kind.
func findDelimiter(h *format.Head) rune {
	lines := h.Lines
	if len(lines) == 0 {
		lines = h.Comments // each source may start with #
	}
	if len(lines) == 0 {
		return 0
	}
	match := firstLine.FindSubmatch(lines[0].Text)
	if match == nil {
		return 0
	}
	delimiter, _ := utf8.DecodeRune(match[1])
	if format.IsWide(delimiter) && delimiter != h.Delimiters[0] {
		return 0
	}
	return delimiter
}

// Inspect is a format.InspectFunc. It reads the whole file, since any line may bring a new attribute.
func Inspect(ctx context.Context, src *format.Source) (format.Layout, error) {
	h, err := src.ReadHead(ctx, format.HeadOptions{})
	if err != nil {
		return format.Layout{}, err
	}
	g := &grammar{lineEnd: h.LineEnd, delimiter: findDelimiter(h)}
	g.numbered = len(h.Lines) > 0 && value.IsDigit(h.Lines[0].Text[0])
	body := h.Body
	body.Start = format.Position{Line: 1} // what the head took for a comment may be an edge
	if err := g.findColumns(ctx, src, body); err != nil {
		return format.Layout{}, cmp.Or(context.Cause(ctx), err)
	}
	return format.Layout{
		Format: parsers.EdgeList, Grammar: g, Body: body, Edges: true, Creates: true, Columns: g.columns.List, OwnNumbers: true,
		Mapping: "an edge list of NetworkX; each entry of a line's dict is a property of the edge",
	}, nil
}

func (g *grammar) findColumns(ctx context.Context, src *format.Source, body format.Body) error {
	text, err := src.OpenText(ctx, body)
	if err != nil {
		return err
	}
	defer text.Close()
	lines := format.NewLineScanner(text, body)
	told := map[string]bool{}
	var e edge
	var scratch []byte
	for ctx.Err() == nil && lines.Scan() {
		line := lines.Text()
		scratch = scratch[:0]
		if g.isComment(line) || !format.ValidText(line, body.Transcoded) || g.split(&e, &scratch, line) != nil {
			continue // a bad line is reported when it is parsed
		}
		for _, a := range e.attributes {
			if a.kind == none {
				continue
			}
			if g.columns.Index(value.Borrow(a.name)) < 0 {
				g.columns.Add(format.Column{Name: string(a.name), On: format.OnEdge, Detect: true})
			}
			if a.kind == compound && !told[string(a.name)] {
				told[string(a.name)] = true
				src.Noticef(lines.Line, "%q has values such as %s, which are stored as that text, since an edge's property holds one value",
					a.name, format.Show(a.text))
			}
		}
		if len(g.columns.List) > format.MaxColumns {
			return src.Errorf(lines.Line, "the file has more than %d property names, the limit", format.MaxColumns)
		}
	}
	return cmp.Or(ctx.Err(), lines.Err(src.Path))
}

// isComment is also true of a blank line. NetworkX writes no comments, so #go is a key on a line that ends with a dict.
func (g *grammar) isComment(line []byte) bool {
	line = value.TrimSpace(line)
	if len(line) == 0 || line[0] != '#' {
		return len(line) == 0
	}
	return line[len(line)-1] != '}' || value.IsSpace(line[1]) || g.numbered && value.IsDigit(line[1])
}

var errEnds = errors.New("expected a source and a target before the dict; " +
	`if keys hold spaces, write the file with write_edgelist(G, path, delimiter="\t")`)

func (g *grammar) split(e *edge, scratch *[]byte, line []byte) (err error) {
	var dict []byte
	e.source, dict = g.cutKey(value.TrimSpace(line))
	e.target, dict = g.cutKey(dict)
	e.attributes = e.attributes[:0]
	if len(e.target) == 0 || len(dict) > 0 && dict[0] != '{' || len(dict) == 0 && e.target[0] == '{' {
		return format.NamedError("edge", line, errEnds)
	}
	if len(dict) > 0 {
		e.attributes, err = parseDict(e.attributes, scratch, dict)
	}
	return format.NamedError("attributes", dict, err)
}

// cutKey keeps a tuple whole, as the nodes of a grid are (0, 1).
func (g *grammar) cutKey(text []byte) (key, rest []byte) {
	if len(text) > 0 && text[0] == '(' {
		if key, rest, ok := cutOutside(text, g.delimiter); ok {
			return key, rest
		}
	}
	key, rest, _ = bytes.Cut(text, utf8.AppendRune(make([]byte, 0, utf8.UTFMax), g.delimiter))
	return value.TrimSpace(key), value.TrimSpace(rest)
}

func (g *grammar) Cut(text []byte) (int, []byte) { return format.WholeLines(text, g.lineEnd), nil }

// CheckEnd refuses a last line that stops before the end of its dict.
func (g *grammar) CheckEnd(text []byte) error {
	if line := value.TrimSpace(format.TrimLine(text)); !g.isComment(line) && !g.IsWhole(line) {
		return errors.New("the file ends before the dict of this line does, so it may have been cut off")
	}
	return nil
}

// IsWhole implements format.SelfEnding.
func (g *grammar) IsWhole(line []byte) bool { return bytes.HasSuffix(line, []byte{'}'}) }

func (g *grammar) Parse(p *format.Parser, text []byte) {
	r := &p.Record
	r.Kind = parsers.Edge
	e := format.Buffers[edge](p)
	for ; len(text) > 0; p.Line++ {
		r.Text, text = format.CutLine(text, g.lineEnd)
		if g.isComment(r.Text) {
			continue
		}
		p.Scratch = p.Scratch[:0]
		r.Line = p.Line
		r.Err = g.parseLine(p, e)
		p.Yield(r)
	}
}

func (g *grammar) parseLine(p *format.Parser, e *edge) error {
	r := &p.Record
	if !p.IsText(r.Text) {
		return format.ErrEncoding
	}
	if err := g.split(e, &p.Scratch, r.Text); err != nil {
		return err
	}
	if err := p.ParseKey(&r.From.Key, e.source); err != nil {
		return format.ColumnError(0, "source", e.source, err)
	}
	if err := p.ParseKey(&r.To.Key, e.target); err != nil {
		return format.ColumnError(1, "target", e.target, err)
	}
	r.Label = p.EdgeLabel
	r.Properties = r.Properties[:0]
	for _, a := range e.attributes {
		if err := g.addAttribute(p, a); err != nil {
			return format.NamedError("attribute "+format.Show(a.name), a.text, err)
		}
	}
	p.SortProperties()
	for i := 1; i < len(r.Properties); i++ {
		if column := r.Properties[i].Column; column == r.Properties[i-1].Column {
			return format.NamedError("attributes", []byte(g.columns.List[column].Name), errors.New("expected each name once"))
		}
	}
	return nil
}

func (g *grammar) addAttribute(p *format.Parser, a attribute) error {
	if a.kind == none || p.IsNull(a.text) {
		return nil
	}
	column := g.columns.Index(value.Borrow(a.name))
	if column < 0 {
		return errors.New("expected one of the names that the file had when it was first read")
	}
	v := janus.Value{Type: schema.String, Bytes: a.text}
	if a.kind == scalar {
		v.Type = schema.Untyped
	}
	return p.AddValue(column, v)
}
