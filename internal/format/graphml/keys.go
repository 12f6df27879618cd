package graphml

import (
	"bytes"
	"cmp"

	"jgload/internal/format"
	"jgload/internal/format/element"
	"jgload/internal/format/xmlscan"
	"jgload/schema"
)

// By kind: what GraphML calls an element, and the keys that hold its labels.
var (
	kindNames       = [2]string{"node", "edge"}
	tinkerPopLabels = [2]string{"labelV", "labelE"}
	apocLabels      = [2]string{"labels", "label"}
	apocRoles       = [2]keyRole{keyOfLabels, keyOfLabel}
)

// keyRole is what a key's data is to its element.
type keyRole uint8

const (
	keyOfValue keyRole = iota
	keyOfList
	keyOfLabel
	keyOfLabels // as Neo4j writes them
	keyOfDrawing
)

// dataKey is a key as nodes or edges use it.
type dataKey struct {
	id, name string
	role     keyRole
	typ      schema.Type // of a list, that of its values
	fallback []byte
	line     int64
	column   int
	implied  bool // no <key> declares it for this kind of element
	given    bool // the element that is getting its defaults has data for it
}

// keyTable has the keys of a file.
type keyTable struct {
	x        *xmlscan.Scanner
	out      *element.Output
	exported *format.Exported
	byID     [2]map[string]*dataKey // by kind
	declared map[string]dataKey     // by id, for whatever they are
	defaults [2][]*dataKey          // in the file's order
	count    int
	size     int  // of the ids, names and defaults
	drawn    bool // a key of yEd's drawing was met
	// labelKeys are the keys for labels that the file declares.
	labelKeys [2]struct{ tinkerPop, apoc *dataKey }
}

func newKeyTable(x *xmlscan.Scanner, out *element.Output, exported *format.Exported) *keyTable {
	t := &keyTable{x: x, out: out, exported: exported, declared: map[string]dataKey{}}
	for kind := range t.byID {
		t.byID[kind] = map[string]*dataKey{
			tinkerPopLabels[kind]: {id: tinkerPopLabels[kind], role: keyOfLabel},
			apocLabels[kind]:      {id: apocLabels[kind], role: apocRoles[kind]},
		}
	}
	return t
}

// read reads the current <key>.
func (t *keyTable) read() {
	key := dataKey{id: string(t.x.Attr("id")), line: t.x.Line()}
	key.name = cmp.Or(string(t.x.Attr("attr.name")), key.id)
	domain := cmp.Or(string(t.x.Attr("for")), "all")
	switch {
	case isDrawing(t.x):
		key.role = keyOfDrawing
	case len(t.x.Attr("attr.list")) > 0:
		key.role = keyOfList
		key.typ = t.parseType(key, t.x.Attr("attr.list"))
	default:
		key.typ = t.parseType(key, t.x.Attr("attr.type"))
	}
	key.fallback = t.readDefault()
	if !t.admit(key) {
		return
	}
	t.declared[key.id] = key
	for kind, kindName := range kindNames {
		if domain == kindName || domain == "all" {
			t.declare(kind, key)
		}
	}
}

// parseType takes the types of numbers, Boolean and String. For any other, GraphML does not say how a value is written.
func (t *keyTable) parseType(key dataKey, name []byte) schema.Type {
	typ, known := schema.ParseType(string(name))
	if len(name) == 0 || known && typ <= schema.Double && typ != schema.Character {
		return typ
	}
	t.out.Noticef(key.line, "the key %q has the type %q, which GraphML does not define; its values are read as text", key.name, name)
	return schema.Untyped
}

// readDefault reads to the end of a key, and returns its default or nil.
func (t *keyTable) readDefault() (fallback []byte) {
	for name := range t.x.Children {
		if string(name) != "default" {
			continue
		}
		if text, nested := t.x.Text(); !nested && len(text) > 0 {
			fallback = bytes.Clone(text)
		}
	}
	return fallback
}

// admit keeps the table within its limits.
func (t *keyTable) admit(key dataKey) bool {
	t.count++
	t.size += len(key.id) + len(key.name) + len(key.fallback)
	switch {
	case t.count > format.MaxColumns:
		t.x.Failf("the file has more than %d keys, the limit", format.MaxColumns)
	case t.size > format.MaxRecordSize:
		t.x.Failf("the keys' defaults are longer than the limit of %d MiB in all, with their names", format.MaxRecordSize>>20)
	}
	return !t.x.Failed()
}

// declare adds a key for nodes or for edges.
func (t *keyTable) declare(kind int, key dataKey) *dataKey {
	if earlier := t.byID[kind][key.id]; earlier != nil && earlier.implied {
		t.x.Failf("the key %q is declared after data that uses it; move it above the first node", key.id)
	}
	switch {
	case key.name == tinkerPopLabels[kind]:
		key.role = keyOfLabel
		t.labelKeys[kind].tinkerPop = &key
	case key.name == apocLabels[kind] && key.id == key.name:
		key.role = apocRoles[kind]
		t.labelKeys[kind].apoc = &key
	case key.role == keyOfDrawing:
		if !t.drawn {
			t.out.Noticef(key.line, "yEd's drawing is not loaded, but for its captions, which become the property %q", format.CaptionProperty)
		}
		t.drawn = true
	case key.name == "":
		t.x.Failf("the key has neither an id nor a name")
	default:
		t.addColumn(format.Place(kind), &key)
	}
	t.byID[kind][key.id] = &key
	if key.fallback != nil && key.role != keyOfDrawing {
		t.defaults[kind] = append(t.defaults[kind], &key)
	}
	return &key
}

func (t *keyTable) addColumn(on format.Place, key *dataKey) {
	if on == format.OnVertex && t.exported.HasList(key.name) { // NetworkX writes the file back without attr.list
		key.role = keyOfList
	}
	isList := key.role == keyOfList
	if isList && on == format.OnEdge {
		key.role, key.typ = keyOfValue, schema.String
	}
	key.column = t.out.Column(format.Column{Name: key.name, On: on, Type: key.typ}, key.line)
	if isList {
		t.out.DeclareList(key.column, key.line)
	}
}

// settleLabels is called after the keys. Beside TinkerPop's key for labels, APOC's is a property like any other.
func (t *keyTable) settleLabels() {
	for kind, keys := range t.labelKeys {
		if key := keys.apoc; key != nil && keys.tinkerPop != nil && key.role != keyOfValue {
			key.role = keyOfValue
			t.addColumn(format.Place(kind), key)
		}
	}
}

// find returns the key of an element's data. An id that nothing declares is a name, as in the older exports of Neo4j.
func (t *keyTable) find(e *element.Element, id []byte) *dataKey {
	if key := t.byID[e.Kind][string(id)]; key != nil {
		return key
	}
	if len(id) == 0 {
		e.Failf("found data without a key")
		return &dataKey{role: keyOfDrawing}
	}
	if other, ok := t.declared[string(id)]; ok { // for another kind of element
		other.fallback = nil
		other.implied = true
		return t.declare(int(e.Kind), other)
	}
	key := &dataKey{id: string(id), name: string(id), implied: true}
	if t.admit(*key) {
		t.out.Noticef(e.Line, "the file has data for keys that it does not declare; each such key is the name of a property")
		t.byID[e.Kind][key.id] = key
	}
	key.column = t.out.Column(format.Column{Name: key.name, On: e.Place(), Detect: true}, e.Line)
	return key
}

// nameOf describes the key of a graph's data.
func (t *keyTable) nameOf(id []byte) (name string, isDrawing bool) {
	key := t.declared[string(id)]
	return cmp.Or(key.name, string(id)), key.role == keyOfDrawing
}
