package mapping

import (
	"cmp"
	"slices"

	"jgload/internal/definitions"
	"jgload/internal/format"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/source/file"
	"jgload/internal/work"
	"jgload/parsers"
	"jgload/schema"
)

// Space is what a job knows of an id space: a slot whose values are keys.
type Space struct {
	// InLabel says that a key names one vertex for each label, rather than one in all.
	InLabel bool
	// Shared says that vertices with other keys may have a value for the slot too.
	Shared bool

	labels   []string // that its vertices can have, unless anyLabel
	anyLabel bool
	// These name a file that uses it in that way.
	labelledRecords, otherRecords string
	labelledEnds                  bool
	mustExist                     bool // a mapping names it, so it is inferred only as other keys are
}

// KeySlotOf returns the slot of one of the file's id spaces.
func (f *File) KeySlotOf(column format.KeyColumn) int {
	if column == format.JobKey {
		return KeySlot
	}
	return f.Slots[column-1]
}

// useAsKey notes that a file names vertices by a slot.
func (b *builder) useAsKey(number int, file *file.File, use format.KeyUse) {
	slot := b.Slots[number]
	if slot.Space == nil {
		slot.Space = &Space{}
		b.Keys = append(b.Keys, number)
	}
	s := slot.Space
	s.mustExist = s.mustExist || file.Format == parsers.Mapped && number != KeySlot
	if use.Label == "" {
		s.anyLabel = true
	} else {
		s.labels = append(s.labels, cmp.Or(b.opt.Renames[use.Label], use.Label))
	}
	switch {
	case use.InLabel && use.Records:
		s.labelledRecords = file.Path
	case use.InLabel:
		s.labelledEnds = true
	case use.Records:
		s.otherRecords = file.Path
	}
}

// settleKeys checks each id space once all files are mapped.
func (b *builder) settleKeys() error {
	for _, number := range b.Keys {
		slot := b.Slots[number]
		s, name := slot.Space, slot.Name
		what := "the key property"
		if number == KeySlot {
			what = "--key"
		}
		s.InLabel = s.labelledRecords != "" || s.labelledEnds && s.otherRecords == ""
		switch {
		case s.labelledRecords != "" && s.otherRecords != "":
			return work.Refuse("%s identifies vertices by %q within their label, and %s by that key alone; "+
				"give all of them a label in the mapping, or load the two in separate commands", s.labelledRecords, name, s.otherRecords)
		case slot.unknown != nil && s.mustExist:
			return work.Refuse("the mapping's key: %v", slot.unknown)
		case slot.Key == nil && (definitions.IsReserved(name) || b.catalog.EdgeLabel(name) != nil):
			return work.Refuse("%s: JanusGraph does not allow a property key named %q here; choose another", what, name)
		case slot.Cardinality != schema.Single:
			return work.Refuse("%s: %q is a %s, and a vertex has one key; choose a SINGLE property", what, name, slot.Cardinality)
		case slot.Key != nil && slot.Key.Type == schema.Untyped:
			return work.Refuse("%s: %q has the type %s, which jgload cannot write", what, name, slot.Key.TypeName)
		case slot.KeyIndexes() == nil && !b.opt.InferKey:
			return work.Refuse("the graph has no composite index on the key property %q alone, and --no-infer forbids creating one; "+
				"declare both in a schema file, or name another property with --key", name)
		}
		slot.unknown = nil
		slot.flexible, slot.lists = false, false
		slot.wanted, slot.OnVertices = true, true
		slot.flags |= hasValue
	}
	return nil
}

// BreakableIndexes returns the unique indexes that the input could break, and in which any entry therefore stands in its way.
// It cannot break one on a key that names one vertex: the entry there is that vertex's, or else stale.
func (m *Mapping) BreakableIndexes() (indexes []*janus.Index) {
	for _, slot := range m.Slots {
		if !slot.Used() {
			continue
		}
		for _, ix := range rules.UniqueIndexes(slot.Key) {
			mayRepeat := slot.Space == nil || slot.Space.Shared || slot.Space.InLabel && ix.Only == ""
			if ix.On == janus.OnVertex && mayRepeat && !slices.Contains(indexes, ix) {
				indexes = append(indexes, ix)
			}
		}
	}
	return indexes
}

// CanLookUp reports whether the KeyIndexes are there and enabled. Until then they may lack older vertices.
func (s *Slot) CanLookUp() bool { return s.keyIndexes(true) != nil }

// KeyIndexes returns indexes that between them find any vertex of an id space by its key, or nil. It prefers enabled ones.
func (s *Slot) KeyIndexes() []*janus.Index {
	if enabled := s.keyIndexes(true); enabled != nil {
		return enabled
	}
	return s.keyIndexes(false)
}

func (s *Slot) keyIndexes(onlyEnabled bool) (found []*janus.Index) {
	if s.Key == nil {
		return nil
	}
	indexFor := func(label string) *janus.Index {
		for _, ix := range s.Key.Indexes {
			fits := !ix.Mixed && ix.On == janus.OnVertex && ix.Only == label && len(ix.Fields) == 1
			if fits && (ix.Status == definitions.Enabled || !onlyEnabled) {
				return ix
			}
		}
		return nil
	}
	if ix := indexFor(""); ix != nil {
		return []*janus.Index{ix}
	}
	if s.Space.anyLabel {
		return nil
	}
	for _, label := range s.Space.labels {
		ix := indexFor(label)
		if ix == nil {
			return nil
		}
		if !slices.Contains(found, ix) {
			found = append(found, ix)
		}
	}
	return found
}
