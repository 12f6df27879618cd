package format

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"jgload/schema"
)

// graphML is the grammar of GraphML. Its keys come first and are its header.
type graphML struct {
	elements
	eol  byte
	keys [2]map[string]graphMLKey // of nodes and of edges, by id
	// defaults has the ids of those with a default, in the file's order.
	defaults [2][]string
	drawn    bool
	// These are for reading the keys.
	defaultsSize int
	declared     [2]struct{ tinkerPop, apoc bool } // which keys for labels the file has
}

// The keys that hold the labels of nodes and of edges.
var (
	tinkerPopLabels = [2]string{"labelV", "labelE"}
	apocLabels      = [2]string{"labels", "label"}
	apocRoles       = [2]role{roleLabels, roleLabel}
)

type graphMLKey struct {
	role     role // roleValue, roleLabel, roleLabels or roleIgnored
	column   int
	typ      schema.Type
	fallback []byte
}

var graphMLTypes = map[string]schema.Type{
	"": schema.Untyped, "string": schema.String, "boolean": schema.Boolean, "int": schema.Integer, "integer": schema.Integer,
	"long": schema.Long, "float": schema.Float, "double": schema.Double,
}

var xmlEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']*)`)

func (f *File) inspectGraphML(ctx context.Context, h *head) (err error) {
	g := &graphML{elements: elements{path: f.Path, firstLine: f.start.line}, eol: f.dialect.eol}
	// A file that was saved again as UTF-8 may still claim UTF-16, in which it could not have been read so far.
	if m := xmlEncoding.FindSubmatch(h.text[f.start.offset:]); m != nil && !f.dialect.transcoded && f.options.Encoding == "" && !isAnyOf(m[1], "utf-16") {
		if f.encoding, err = lookupEncoding(string(m[1])); err != nil {
			return f.errorf(f.start.line, "the encoding %q is unknown; name the file's with --encoding", m[1])
		}
	}
	src, err := f.openText(ctx)
	if err != nil {
		return err
	}
	defer src.close()
	f.Format, f.grammar, f.Vertices, f.Edges, f.dialect.transcoded = GraphML, g, true, true, src.transcoded
	x := g.newScanner(src)
	columns := map[columnKey]int{}
	if err := f.readGraphMLKeys(g, x, columns); err != nil {
		return x.blame(err)
	}
	for kind, declared := range g.declared {
		if name := apocLabels[kind]; declared.apoc && declared.tinkerPop { // then it is a property like any other
			key := g.keys[kind][name]
			if key.column, err = f.addOrWiden(columns, Column{Name: name, On: Place(kind), Type: key.typ}, f.start.line); err != nil {
				return err
			}
			key.role = roleValue
			g.keys[kind][name] = key
		}
	}
	f.finishElements(&g.elements, true)
	return nil
}

func (f *File) readGraphMLKeys(g *graphML, x *xmlScanner, columns map[columnKey]int) error {
	g.keys = [2]map[string]graphMLKey{{"labelV": {role: roleLabel}, "labels": {role: roleLabels}}, {"labelE": {role: roleLabel}, "label": {role: roleLabel}}}
	root, err := x.child()
	if err == nil && root.Name.Local != "graphml" {
		return fmt.Errorf("found the element <%s>, expected <graphml>", root.Name.Local)
	}
	for keys := 0; err == nil; keys++ {
		var start *xml.StartElement
		switch start, err = x.child(); {
		case err != nil || start == nil:
			return err
		case keys > maxColumns:
			return fmt.Errorf("the file has more than %d keys, the limit", maxColumns)
		case start.Name.Local == "graph":
			if attribute(start, "edgedefault") == "undirected" {
				f.noticef(x.window.line, "the graph is undirected; each edge is loaded once, from its source to its target")
			}
		case start.Name.Local == "node" || start.Name.Local == "edge": // some writers put the keys inside the graph
			return nil
		case start.Name.Local == "key":
			err = f.readGraphMLKey(g, x, start, columns)
		default:
			_, _, err = x.text()
		}
	}
	return err
}

func (f *File) readGraphMLKey(g *graphML, x *xmlScanner, start *xml.StartElement, columns map[columnKey]int) error {
	id, typeName, line := attribute(start, "id"), attribute(start, "attr.type"), x.window.line
	name := cmp.Or(attribute(start, "attr.name"), id)
	typ, known := graphMLTypes[strings.ToLower(typeName)]
	if !known {
		f.noticef(line, "the key %q has the type %q, which GraphML does not define; its values are read as text", name, typeName)
	}
	key := graphMLKey{role: roleValue, typ: typ}
	for {
		child, err := x.child()
		if child == nil {
			if err != nil {
				return err
			}
			break
		}
		text, nested, err := x.text()
		if err != nil {
			return err
		} else if child.Name.Local == "default" && !nested && len(text) > 0 {
			if key.fallback, g.defaultsSize = text, g.defaultsSize+len(text); g.defaultsSize > maxRecordSize {
				return fmt.Errorf("the keys' defaults are longer than the limit of %d MiB in all", maxRecordSize>>20)
			}
		}
	}
	for kind, element := range []string{"node", "edge"} {
		if domain := attribute(start, "for"); domain != element && domain != "all" && domain != "" {
			continue
		}
		key := key
		switch {
		case name == tinkerPopLabels[kind]:
			key.role, g.declared[kind].tinkerPop = roleLabel, true
		case name == apocLabels[kind] && id == name:
			key.role, g.declared[kind].apoc = apocRoles[kind], true
		case isDrawing(start):
			key.role = roleIgnored
			if !g.drawn {
				f.noticef(line, "yEd's drawing, such as that in the key %q, is not loaded", id)
			}
			g.drawn = true
		case name == "":
			return errors.New("the key has neither an id nor a name")
		default:
			var err error
			if key.column, err = f.addOrWiden(columns, Column{Name: name, On: Place(kind), Type: typ}, line); err != nil {
				return err
			}
		}
		if g.keys[kind][id] = key; key.fallback != nil {
			g.defaults[kind] = append(g.defaults[kind], id)
		}
	}
	return nil
}

func isDrawing(key *xml.StartElement) bool {
	return slices.ContainsFunc(key.Attr, func(a xml.Attr) bool {
		return a.Name.Local == "yfiles.type" || a.Name.Local == "attr.uri" && strings.Contains(a.Value, "yworks.com") && attribute(key, "attr.type") == ""
	})
}

func (g *graphML) decode(src *source, emit func([]byte) bool) error {
	x := g.newScanner(src)
	var e element
	var item []byte
	inGraph := false
	for {
		start, err := x.child()
		switch {
		case err == io.EOF:
			return nil
		case err != nil:
		case start == nil:
			inGraph = false
		case x.depth == 1 && x.roots > 1:
			err = errors.New("found a second document; give each a file of its own")
		case x.depth == 1:
		case x.depth == 2 && start.Name.Local == "graph":
			inGraph = true
		case inGraph && (start.Name.Local == "node" || start.Name.Local == "edge"):
			if err = g.readElement(x, start, &e); err == nil {
				if item = e.appendTo(item[:0]); !emit(item) {
					return nil
				}
			}
		case slices.Contains([]string{"key", "desc", "data"}, start.Name.Local): // of the graph as a whole, which has no properties
			_, _, err = x.text()
		default:
			err = fmt.Errorf("found the element <%s>, expected a <node> or an <edge> in a <graph>", start.Name.Local)
		}
		if err != nil {
			return x.blame(err)
		}
	}
}

func (g *graphML) readElement(x *xmlScanner, start *xml.StartElement, e *element) error {
	x.holding = true
	defer func() { x.holding = false }()
	if e.reset(Vertex, x.window.line); start.Name.Local == "edge" {
		// Its id is left out: some writers number the edges of each pair of nodes from 0.
		e.kind, e.from, e.to = Edge, []byte(attribute(start, "source")), []byte(attribute(start, "target"))
		g.addData(e, graphMLKey{role: roleLabel}, []byte(attribute(start, "label")))
	} else {
		e.id = []byte(attribute(start, "id"))
		g.addData(e, graphMLKey{role: roleLabels}, []byte(attribute(start, "labels")))
	}
	given, labels := map[string]bool{}, attribute(start, "labels")
	for {
		child, err := x.child()
		if err != nil {
			return err
		} else if child == nil {
			break
		} else if child.Name.Local == "graph" {
			return errors.New("found a graph inside a node or an edge; nested graphs are not read")
		}
		text, nested, err := x.text()
		id := attribute(child, "key")
		switch key, known := g.keys[e.kind][id]; {
		case err != nil:
			return err
		case child.Name.Local != "data" || key.role == roleIgnored:
		case key.role == roleLabels && string(text) == labels: // APOC writes them twice
		case !known:
			e.failf("found data for the key %q, expected a key that the file declares for each %s", id, start.Name.Local)
		case nested:
			e.failf("the data for the key %q holds elements; expected text", id)
		default:
			given[id] = g.addData(e, key, text)
		}
	}
	for _, id := range g.defaults[e.kind] {
		if key := g.keys[e.kind][id]; !given[id] && (key.role == roleValue || len(e.labels) == 0) {
			g.addData(e, key, key.fallback)
		}
	}
	slices.SortStableFunc(e.values, func(a, b elementValue) int { return a.column - b.column })
	e.text = append(e.text, x.window.upTo(x.in.InputOffset())...)
	return nil
}

// addData returns false for empty data that is no value.
func (g *graphML) addData(e *element, key graphMLKey, text []byte) bool {
	if key.role != roleValue || orString(key.typ) != schema.String {
		if text = bytes.TrimSpace(text); len(text) == 0 {
			return false
		}
	}
	switch key.role {
	case roleLabel:
		e.labels = append(e.labels, text)
	case roleLabels: // Neo4j writes :A:B
		e.labels = append(e.labels, bytes.SplitN(text, []byte(":"), max(maxValues+2-len(e.labels), 1))...)
		if len(e.labels) > maxValues {
			e.failf("labels: %v", errManyValues)
		}
	case roleValue:
		if (key.typ == schema.Float || key.typ == schema.Double) && isAnyOf(bytes.TrimLeft(text, "+-"), "INF") { // as XML Schema spells it
			text = append(text, "inity"...)
		}
		e.add(elementValue{key.column, text, isInteger(key.typ)})
	}
	return true
}
