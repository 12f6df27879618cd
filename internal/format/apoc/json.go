package apoc

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"jgload/internal/format"
	"jgload/internal/format/jsontree"
	"jgload/internal/janus"
	"jgload/parsers"
)

// jsonGrammar reads what apoc.export.json writes.
type jsonGrammar struct {
	path         string
	body         format.Body
	form         jsonForm
	columns      [2]map[string]int // by place, and then by name
	properties   []*property       // by column
	labelsColumn int
}

func inspectJSON(ctx context.Context, src *format.Source, h *format.Head) (format.Layout, error) {
	text, err := src.OpenText(ctx, h.Body)
	if err != nil {
		return format.Layout{}, err
	}
	defer text.Close()
	g := &jsonGrammar{path: src.Path, body: h.Body, form: sniffJSON(h), columns: [2]map[string]int{{}, {}}}
	var found survey
	var parser jsontree.Parser
	err = g.walk(text, func(line int64, text []byte) error {
		object, err := parser.Parse(text)
		if err == nil {
			g.survey(&found, object)
		}
		if len(g.properties) > format.MaxColumns {
			return src.Errorf(line, "the file has more than %d property names, the limit", format.MaxColumns)
		}
		return context.Cause(ctx)
	})
	if err != nil {
		return format.Layout{}, err
	}
	layout, labelsColumn := found.finish(g.properties, src.Notes, h.Start.Line)
	g.labelsColumn = labelsColumn
	layout.Grammar = g
	layout.Body = h.Body
	layout.OwnNumbers, layout.OwnNull = true, true
	return layout, nil
}

func (g *jsonGrammar) survey(found *survey, object jsontree.Value) {
	kind := kindOf(object)
	found.addKind(kind)
	labels := 0
	for range object.Member("labels").Each {
		labels++
	}
	found.severalLabels = found.severalLabels || labels > 1
	on := placeOf(kind)
	for v := range object.Member("properties").Each {
		if v.IsNothing() || len(v.Name()) == 0 {
			continue
		}
		column, known := g.columns[on][string(v.Name())]
		if !known {
			column = len(g.properties)
			g.columns[on][string(v.Name())] = column
			g.properties = append(g.properties, &property{name: string(v.Name()), on: on})
		}
		g.properties[column].addJSON(v)
	}
}

func kindOf(object jsontree.Value) parsers.Kind {
	if string(object.Member("type").Text()) == "relationship" {
		return parsers.Edge
	}
	return parsers.Vertex
}

// Parse implements format.Grammar.
func (g *jsonGrammar) Parse(p *format.Parser, chunk []byte) {
	parser := format.Buffers[jsontree.Parser](p)
	r := &p.Record
	for in := format.Items(chunk); len(in) > 0; {
		p.Scratch = p.Scratch[:0]
		*r = format.Record{Line: int64(in.Number()), Properties: r.Properties[:0]}
		r.Text = in.Text()
		r.Err = g.fill(p, parser)
		p.Yield(r)
	}
}

func (g *jsonGrammar) fill(p *format.Parser, parser *jsontree.Parser) error {
	r := &p.Record
	if !p.IsText(r.Text) {
		return format.ErrEncoding
	}
	object, err := parser.Parse(r.Text)
	if err != nil {
		return err
	}
	r.Kind = kindOf(object)
	if err := checkMembers(object, r.Kind); err != nil {
		return err
	}
	if err := g.addProperties(p, object.Member("properties")); err != nil {
		return err
	}
	if r.Kind == parsers.Edge {
		return fillRelationship(p, object)
	}
	return g.fillNode(p, object)
}

func checkMembers(object jsontree.Value, kind parsers.Kind) error {
	allowed := nodeMembers
	switch {
	case kind == parsers.Edge:
		allowed = relationshipMembers
	case string(object.Member("type").Text()) != "node":
		return errors.New(`expected an object whose "type" is "node" or "relationship"`)
	}
	for member := range object.Each {
		if !slices.Contains(allowed, string(member.Name())) {
			return fmt.Errorf("found the member %s, expected only %q", format.Show(member.Name()), allowed)
		}
	}
	return nil
}

func (g *jsonGrammar) addProperties(p *format.Parser, properties jsontree.Value) error {
	if !properties.IsNothing() && properties.Kind() != '{' {
		return format.NamedError("properties", properties.Text(), errors.New("expected an object"))
	}
	for v := range properties.Each {
		if v.IsNothing() {
			continue
		}
		if err := g.addProperty(p, v); err != nil {
			return format.NamedError(fmt.Sprintf("property %q", v.Name()), v.Text(), err)
		}
	}
	return nil
}

func (g *jsonGrammar) addProperty(p *format.Parser, v jsontree.Value) error {
	column, known := g.columns[placeOf(p.Record.Kind)][string(v.Name())]
	switch {
	case len(v.Name()) == 0:
		return errors.New("expected the property to have a name")
	case !known:
		return errors.New("expected a property that the file had when it was first read; it has changed since")
	case g.properties[column].isList():
		return addValues(p, column, v)
	}
	return addValue(p, column, v.Kind(), v.Text())
}

func (g *jsonGrammar) fillNode(p *format.Parser, node jsontree.Value) error {
	labels := node.Member("labels")
	if !labels.IsNothing() && labels.Kind() != '[' {
		return format.NamedError("labels", labels.Text(), errors.New("expected an array"))
	}
	var set format.LabelSet
	for label := range labels.Each {
		if label.Kind() != '"' {
			return format.NamedError("labels", labels.Text(), errors.New("expected strings"))
		}
		if err := set.Add(p, g.labelsColumn, label.Text()); err != nil {
			return format.NamedError("labels", labels.Text(), err)
		}
	}
	p.SortProperties()
	return parseID(p, &p.Record.Key, "id", node.Member("id"))
}

// fillRelationship takes only the ids of the ends. Their labels and properties repeat those of the nodes.
func fillRelationship(p *format.Parser, relationship jsontree.Value) error {
	r := &p.Record
	label := relationship.Member("label")
	if label.IsContainer() {
		return format.NamedError("label", label.Text(), errors.New("expected a string"))
	}
	r.Label = label.Text()
	if len(r.Label) == 0 {
		r.Label = p.EdgeLabel
	}
	if id := relationship.Member("id").Text(); len(id) > 0 {
		r.EdgeID = id
	}
	p.SortProperties()
	if err := parseID(p, &r.From.Key, "start", idOfEnd(relationship.Member("start"))); err != nil {
		return err
	}
	return parseID(p, &r.To.Key, "end", idOfEnd(relationship.Member("end")))
}

// idOfEnd takes a node, or its id alone.
func idOfEnd(end jsontree.Value) jsontree.Value {
	if end.Kind() == '{' {
		return end.Member("id")
	}
	return end
}

func parseID(p *format.Parser, key *janus.Value, name string, id jsontree.Value) error {
	if id.IsContainer() {
		return format.NamedError(name, id.Text(), errors.New("expected a string or a number"))
	}
	return format.NamedError(name, id.Text(), p.ParseKey(key, id.Text()))
}
