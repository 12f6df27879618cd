package mapping

import (
	"slices"

	"jgload/internal/janus"
	"jgload/internal/source/file"
	"jgload/parsers"
	"jgload/schema"
)

// Restores reports whether the input is an export.
func (m *Mapping) Restores() bool { return m.Slots[KeySlot].transient }

// useTransientKeys makes the key slot of a restore hold the export's vertex ids. They join edges to vertices, and are
// not stored: the slot is none of Keys, never Used, and has no Key for Unpack to give.
// The export's expiries get a slot too, whose Key is none of the graph's.
func (m *Mapping) useTransientKeys(files []*file.File, slots map[string]int) {
	if slices.ContainsFunc(files, func(f *file.File) bool { return f.Format == parsers.Export }) {
		m.Slots[KeySlot] = &Slot{Name: "~id", Type: schema.Long, Space: &Space{}, transient: true}
		clear(slots)
		slots[janus.ExpiryKey.Name] = len(m.Slots)
		m.Slots = append(m.Slots, &Slot{Name: janus.ExpiryKey.Name, Type: janus.ExpiryKey.Type, Key: janus.ExpiryKey})
	}
}
