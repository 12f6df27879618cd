package graphml

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jgload/internal/format"
	"jgload/internal/format/element"
	"jgload/schema"
)

// The keys that hold the labels of nodes and of edges.
var (
	tinkerPopLabels = [2]string{"labelV", "labelE"}
	apocLabels      = [2]string{"labels", "label"}
	apocRoles       = [2]keyRole{keyOfLabels, keyOfLabel}
)

// keyRole is what a key's data is to its element.
type keyRole uint8

const (
	keyOfValue keyRole = iota + 1
	keyOfLabel
	keyOfLabels // as Neo4j writes them
	keyIgnored
)

type dataKey struct {
	role     keyRole
	column   int
	typ      schema.Type
	fallback []byte
}

var types = map[string]schema.Type{
	"": schema.Untyped, "string": schema.String, "boolean": schema.Boolean, "int": schema.Integer, "integer": schema.Integer,
	"long": schema.Long, "float": schema.Float, "double": schema.Double,
}

// keyTable has the keys that a file declares, of nodes and of edges.
type keyTable struct {
	byID     [2]map[string]dataKey
	defaults [2][]string // the ids of those with a default, in the file's order
}

// keyReader reads the keys, which come before the first node or edge.
type keyReader struct {
	keyTable
	x            *xmlScanner
	notes        *format.Notes
	columns      *element.Columns
	defaultsSize int
	drawn        bool                              // a key of yEd's drawing was met
	declared     [2]struct{ tinkerPop, apoc bool } // which keys for labels the file has
}

// readKeys adds a column for each key that holds a property.
func readKeys(x *xmlScanner, notes *format.Notes, columns *element.Columns) (keyTable, error) {
	firstLine := x.window.CurrentLine()
	r := keyReader{x: x, notes: notes, columns: columns}
	r.byID = [2]map[string]dataKey{
		{"labelV": {role: keyOfLabel}, "labels": {role: keyOfLabels}},
		{"labelE": {role: keyOfLabel}, "label": {role: keyOfLabel}},
	}
	if err := r.readAll(); err != nil {
		return keyTable{}, x.blame(err)
	}
	for kind, declared := range r.declared {
		if !declared.apoc || !declared.tinkerPop {
			continue
		}
		// Beside TinkerPop's key for labels, APOC's is a property like any other.
		name := apocLabels[kind]
		key := r.byID[kind][name]
		column, err := columns.AddOrWiden(format.Column{Name: name, On: format.Place(kind), Type: key.typ}, firstLine)
		if err != nil {
			return keyTable{}, err
		}
		key.role, key.column = keyOfValue, column
		r.byID[kind][name] = key
	}
	return r.keyTable, nil
}

func (r *keyReader) readAll() error {
	root, err := r.x.child()
	if err == nil && root.Name.Local != "graphml" {
		return fmt.Errorf("found the element <%s>, expected <graphml>", root.Name.Local)
	}
	for keys := 0; err == nil; keys++ {
		var start *xml.StartElement
		start, err = r.x.child()
		switch {
		case err != nil || start == nil:
			return err
		case keys > format.MaxColumns:
			return fmt.Errorf("the file has more than %d keys, the limit", format.MaxColumns)
		case start.Name.Local == "graph":
			if attribute(start, "edgedefault") == "undirected" {
				r.notes.Noticef(r.x.window.CurrentLine(), "the graph is undirected; each edge is loaded once, from its source to its target")
			}
		case start.Name.Local == "node" || start.Name.Local == "edge": // some writers put the keys inside the graph
			return nil
		case start.Name.Local == "key":
			err = r.readKey(start)
		default:
			_, _, err = r.x.text()
		}
	}
	return err
}

func (r *keyReader) readKey(start *xml.StartElement) error {
	line := r.x.window.CurrentLine()
	typeName := attribute(start, "attr.type")
	typ, known := types[strings.ToLower(typeName)]
	if !known {
		r.notes.Noticef(line, "the key %q has the type %q, which GraphML does not define; its values are read as text", keyName(start), typeName)
	}
	fallback, err := r.readDefault()
	if err != nil {
		return err
	}
	for kind, kindName := range []string{"node", "edge"} {
		if domain := attribute(start, "for"); domain != kindName && domain != "all" && domain != "" {
			continue
		}
		if err := r.declare(start, kind, dataKey{role: keyOfValue, typ: typ, fallback: fallback}, line); err != nil {
			return err
		}
	}
	return nil
}

// readDefault reads to the end of a key, and returns its default or nil.
func (r *keyReader) readDefault() (fallback []byte, err error) {
	for {
		child, err := r.x.child()
		if child == nil {
			return fallback, err
		}
		text, nested, err := r.x.text()
		if err != nil {
			return nil, err
		}
		if child.Name.Local == "default" && !nested && len(text) > 0 {
			fallback = text
			r.defaultsSize += len(text)
		}
		if r.defaultsSize > format.MaxRecordSize {
			return nil, fmt.Errorf("the keys' defaults are longer than the limit of %d MiB in all", format.MaxRecordSize>>20)
		}
	}
}

// declare adds a key for nodes or for edges.
func (r *keyReader) declare(start *xml.StartElement, kind int, key dataKey, line int64) error {
	id, name := attribute(start, "id"), keyName(start)
	switch {
	case name == tinkerPopLabels[kind]:
		key.role = keyOfLabel
		r.declared[kind].tinkerPop = true
	case name == apocLabels[kind] && id == name:
		key.role = apocRoles[kind]
		r.declared[kind].apoc = true
	case isDrawing(start):
		key.role = keyIgnored
		if !r.drawn {
			r.notes.Noticef(line, "yEd's drawing, such as that in the key %q, is not loaded", id)
		}
		r.drawn = true
	case name == "":
		return errors.New("the key has neither an id nor a name")
	default:
		column, err := r.columns.AddOrWiden(format.Column{Name: name, On: format.Place(kind), Type: key.typ}, line)
		if err != nil {
			return err
		}
		key.column = column
	}
	r.byID[kind][id] = key
	if key.fallback != nil {
		r.defaults[kind] = append(r.defaults[kind], id)
	}
	return nil
}

func keyName(key *xml.StartElement) string {
	return cmp.Or(attribute(key, "attr.name"), attribute(key, "id"))
}

func isDrawing(key *xml.StartElement) bool {
	return slices.ContainsFunc(key.Attr, func(a xml.Attr) bool {
		return a.Name.Local == "yfiles.type" ||
			a.Name.Local == "attr.uri" && strings.Contains(a.Value, "yworks.com") && attribute(key, "attr.type") == ""
	})
}
