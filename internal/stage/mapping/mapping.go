// Package mapping ties the input's columns and labels to the graph's schema, and infers what the graph lacks.
//
// Inferred keys and labels have no ids until all input has been read, so records refer to them by number: a slot for a
// property key, and a label number. Between stages a record's properties are packed, each as its slot in a
// binary.Uvarint and then its bare value as a field of a janus row.
//
// Packing and merging records changes a Mapping: it learns which slots and labels they use, and numbers new labels. So a task
// that does either works on a Fork, whose Usage the driver Absorbs. Any number of goroutines may read a Mapping.
package mapping

import (
	"cmp"
	"slices"
	"strings"

	"jgload/internal/format"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/source/file"
	"jgload/internal/work"
	"jgload/parsers"
	"jgload/schema"
)

const (
	// KeySlot is the slot of Options.Key, which holds the keys of all formats that name no other property for them.
	KeySlot = 0
	// MetaSlot is no property key. Its value is the packed meta-properties of the property before it.
	MetaSlot = 1
	// maxSlots lets a slot's number fit in 16 bits.
	maxSlots = 60_000
)

// Options say how the input's names become the graph's.
type Options struct {
	Key         string
	VertexLabel string            // of vertices that only edges name
	Renames     map[string]string // from the input's names
	Infer       bool              // keys and labels that the graph lacks are created, rather than bad records
	InferKey    bool              // so are the key property and its index
	Declared    *schema.Schema    // the schema file, whose types win over those of headers; may be nil
	Notice      func(string)
}

// Mapping is the input's side of the schema.
type Mapping struct {
	Files        []*File
	Slots        []*Slot
	Keys         []int // the slots that are id spaces
	VertexLabels *Labels
	EdgeLabels   *Labels
	// ImpliedLabel is the label of a created vertex for which the input gives none.
	ImpliedLabel uint32
	// LabelsSlot holds all the labels of a vertex that has several. It is KeySlot if no format has such vertices.
	LabelsSlot int

	opt      Options
	catalog  *janus.Catalog
	said     []string // the notices about keys
	original *Mapping // of a fork
}

// File is an input with the slot of each of its columns.
type File struct {
	*file.File
	Slots   []int
	Indexed []int // the columns whose keys the graph has an index on
	hasMeta bool
}

// Slot is a property key that the input may use.
type Slot struct {
	Name        string
	Type        schema.Type
	Cardinality schema.Cardinality
	Key         *janus.RelationType // nil until the graph has it
	Space       *Space              // nil unless its values are keys
	// These say what the input's columns put it on.
	OnVertices, OnEdges, OnProperties bool
	transient                         bool // see useTransientKeys

	weak         schema.Type // the widest that columns suggest
	weakConflict string      // a notice, if that is String for want of another
	text         string      // the first file that has it as text
	untyped      bool        // nothing has given it a type
	lists        bool        // it becomes a SET if some record has an array for it

	source   string // the file that declared the type
	chosen   bool   // that was the user, in a mapping
	flexible bool   // it becomes a SET if some vertex has several values
	wanted   bool   // a header names it, so it is inferred even if it gets no value
	unknown  error  // why values are bad records
	flags    SlotFlags
}

// New maps files to a graph, and sets the types that they are to be parsed as.
func New(files []*file.File, catalog *janus.Catalog, opt Options) (*Mapping, error) {
	m := &Mapping{opt: opt, catalog: catalog}
	m.Slots = []*Slot{m.newSlot(opt.Key), {Type: schema.String}}
	slots := map[string]int{opt.Key: KeySlot}
	m.useTransientKeys(files, slots)
	for _, file := range files {
		if err := m.addFile(file, slots); err != nil {
			return nil, err
		}
	}
	if len(m.Slots) > maxSlots {
		return nil, work.Refuse("the input has %d property names; a job takes at most %d", len(m.Slots), maxSlots)
	}
	if err := m.settleTypes(); err != nil {
		return nil, err
	}
	if err := m.settleKeys(); err != nil {
		return nil, err
	}
	m.VertexLabels, m.EdgeLabels = m.newVertexLabels(), m.newEdgeLabels(slots)
	implied, err := m.VertexLabels.number(opt.VertexLabel)
	if err != nil {
		return nil, work.Refuse("--vertex-label: %v", err)
	}
	m.ImpliedLabel = implied
	return m, nil
}

func (m *Mapping) addFile(file *file.File, slots map[string]int) error {
	mapped := &File{File: file}
	if file.UsesKey() && (file.Vertices || file.Edges) {
		m.useAsKey(KeySlot, file, format.KeyUse{Records: file.Vertices})
		if key := m.Slots[KeySlot]; file.Vertices {
			key.text = cmp.Or(key.text, file.Path)
		}
	}
	type use struct {
		slot int
		on   format.Place
	}
	names := map[use]string{}
	for i := range file.Columns {
		column, name := &file.Columns[i], m.opt.Key
		if column.Name != "" {
			name = m.renameKey(column.Name)
		}
		if _, ok := slots[name]; !ok {
			slots[name] = len(m.Slots)
			m.Slots = append(m.Slots, m.newSlot(name))
		}
		number := slots[name]
		switch earlier, taken := names[use{number, column.On}]; {
		case column.Key != nil:
			m.useAsKey(number, file, *column.Key)
		case column.Implicit:
			m.LabelsSlot = number
		case number == KeySlot && file.Format == parsers.GraphSON && column.On == format.OnVertex && !column.EqualsKey:
			return work.Refuse("%s: the vertices have the property %q, in which their ids would be stored too; "+
				"name another for the ids with --key OTHER", file.Path, name)
		case taken && earlier != column.Name:
			return work.Refuse("%s: two columns would be stored as %q; give one another name with --rename OLD=NEW", file.Path, name)
		default:
			names[use{number, column.On}] = column.Name
		}
		if err := m.declare(m.Slots[number], file, column); err != nil {
			return err
		}
		mapped.Slots = append(mapped.Slots, number)
		if key := m.Slots[number].Key; key != nil && len(key.Indexes) > 0 {
			mapped.Indexed = append(mapped.Indexed, i)
		}
		mapped.hasMeta = mapped.hasMeta || column.On == format.OnProperty
	}
	m.Files = append(m.Files, mapped)
	return nil
}

// renameKey says once what it changes, however many files have the column.
func (m *Mapping) renameKey(input string) string {
	if input == janus.ExpiryKey.Name && m.Restores() {
		return input
	}
	name, notice := m.rename(input, "property key", func(name string) bool { return m.catalog.EdgeLabel(name) != nil })
	if !slices.Contains(m.said, notice) {
		m.said = append(m.said, notice)
		m.notify(notice)
	}
	return name
}

func (m *Mapping) newSlot(name string) *Slot {
	slot := &Slot{Name: name, Key: m.catalog.Key(name)}
	switch {
	case slot.Key != nil:
		slot.Type = slot.Key.Type
		slot.Cardinality = rules.CardinalityOf(slot.Key)
	case m.opt.Infer:
		slot.flexible = true
		if !strings.HasPrefix(name, "bulkLoader.") {
			m.warnOfNearMiss("property key", name, relationNames(m.catalog.Keys))
		}
	default:
		slot.unknown = unknownName("property key", name, relationNames(m.catalog.Keys))
	}
	return slot
}

// Used reports whether any record has a value for the slot.
func (s *Slot) Used() bool { return s.has(hasValue) && !s.transient }

func (s *Slot) has(flag SlotFlags) bool { return s.flags&flag != 0 }
