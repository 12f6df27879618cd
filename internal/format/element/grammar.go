package element

import (
	"errors"
	"fmt"

	"jgload/internal/format"
	"jgload/parsers"
)

// Grammar is the format.Grammar that makes records of elements. A format embeds it, and adds the decoder.
type Grammar struct {
	names        []string // of the columns
	labelsColumn int
}

// Parse implements format.Grammar.
func (g *Grammar) Parse(p *format.Parser, chunk []byte) {
	var e Element
	r := &p.Record
	for in := format.Items(chunk); len(in) > 0; {
		e.read(&in)
		p.Scratch = p.Scratch[:0]
		r.Kind = e.Kind
		r.Line = e.Line
		r.Text = e.Text
		r.Err = g.fill(p, &e)
		if e.bothWays {
			format.YieldBothWays(p.Yield, r)
		} else {
			p.Yield(r)
		}
	}
}

func (g *Grammar) fill(p *format.Parser, e *Element) error {
	switch {
	case len(e.problem) > 0:
		return errors.New(string(e.problem))
	case !p.IsText(e.Text):
		return format.ErrEncoding
	}
	r := &p.Record
	r.Label = nil
	r.EdgeID = nil
	r.Properties = r.Properties[:0]
	if err := fillKeys(p, e); err != nil {
		return err
	}
	for _, v := range e.Values {
		err := p.AddProperty(v.Column, p.TrimUnlessText(v.Column, v.Text))
		if err != nil {
			return format.NamedError(fmt.Sprintf("property %q", g.names[v.Column]), v.Text, err)
		}
	}
	var labels format.LabelSet
	for _, label := range e.Labels {
		if err := labels.Add(p, g.labelsColumn, label); err != nil {
			return format.NamedError("label", label, err)
		}
	}
	return nil
}

func fillKeys(p *format.Parser, e *Element) error {
	r := &p.Record
	if e.Kind == parsers.Vertex {
		return format.NamedError("id", e.ID, p.ParseKey(&r.Key, e.ID))
	}
	r.Label = p.EdgeLabel
	if len(e.ID) > 0 {
		r.EdgeID = e.ID
	}
	if err := p.ParseKey(&r.From.Key, e.From); err != nil {
		return format.NamedError("source", e.From, err)
	}
	return format.NamedError("target", e.To, p.ParseKey(&r.To.Key, e.To))
}
