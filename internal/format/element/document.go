package element

import (
	"cmp"
	"context"
	"io"

	"jgload/internal/format"
)

// Document is a format in which one file has a whole graph: GraphML, GEXF or GML. Only a file's values say which
// properties it has, so it is read twice, the first time for a survey.
type Document struct {
	// Layout has the Format, the Body and any Mapping.
	Layout format.Layout
	// Read gives all that a file has to out. It must do the same each time.
	Read func(text *Window, out *Output) error
	// SeveralLabels marks a format in which a vertex may have more than one label.
	SeveralLabels bool
}

// documentGrammar is the format.Decoder of one file.
type documentGrammar struct {
	Grammar
	path       string
	body       format.Body
	read       func(*Window, *Output) error
	columns    *columnTable
	undirected undirectedEdges
}

// Inspect surveys a file.
func (d Document) Inspect(ctx context.Context, src *format.Source) (format.Layout, error) {
	layout := d.Layout
	text, err := src.OpenText(ctx, layout.Body)
	if err != nil {
		return format.Layout{}, err
	}
	defer text.Close()
	layout.Body.Transcoded = text.Transcoded()
	g := &documentGrammar{path: src.Path, body: layout.Body, read: d.Read, columns: new(columnTable)}
	found := &survey{notes: src.Notes, said: map[string]bool{}}
	if err := g.run(text, &Output{survey: found, emit: func([]byte) bool { return ctx.Err() == nil }}); err != nil {
		return format.Layout{}, cmp.Or(context.Cause(ctx), err)
	}
	g.undirected = found.settleDirections(src.Options.Undirected)
	found.noticeGraphAttributes()
	layout.Grammar = g
	layout.Vertices, layout.Edges = true, true
	layout.OwnDirections = true
	return g.columns.settle(src.Notes).Finish(layout, &g.Grammar, d.SeveralLabels), nil
}

func (g *documentGrammar) Decode(text io.Reader, emit func([]byte) bool) error {
	return g.run(text, &Output{emit: emit})
}

func (g *documentGrammar) run(text io.Reader, out *Output) error {
	out.documentGrammar = g
	err := g.read(NewWindow(g.path, stoppable{text, out}, g.body), out)
	return cmp.Or(out.err, err)
}

// stoppable ends a file's text once its output takes no more, so that no reader has to check for that.
type stoppable struct {
	text io.Reader
	out  *Output
}

func (s stoppable) Read(p []byte) (int, error) {
	if s.out.err != nil {
		return 0, s.out.err
	}
	return s.text.Read(p)
}
