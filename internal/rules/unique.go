package rules

import (
	"slices"

	"jgload/internal/janus"
)

// UniqueIndexes returns those that have a key as a field. A key that is yet to be inferred is nil, and has none.
func UniqueIndexes(key *janus.RelationType) (indexes []*janus.Index) {
	if key == nil {
		return nil
	}
	for _, ix := range key.Indexes {
		if ix.Unique() {
			indexes = append(indexes, ix)
		}
	}
	return indexes
}

// IsUniqueAlone reports whether no two vertices may share a value of a key, whatever their labels and other values.
func IsUniqueAlone(key *janus.RelationType) bool {
	return key != nil && slices.ContainsFunc(key.Indexes, func(ix *janus.Index) bool {
		return ix.Unique() && ix.On == janus.OnVertex && ix.Only == "" && len(ix.Fields) == 1
	})
}

// UniqueRows finds the rows of unique indexes that vertices take. The zero value is ready, and reuses its buffers.
type UniqueRows struct{ entries janus.IndexEntries }

// Each yields the rows that a vertex takes. A row is valid only during the call.
func (u *UniqueRows) Each(label string, properties []janus.Property, yield func(ix *janus.Index, row []byte)) {
	u.entries.Each(janus.OnVertex, label, properties, func(ix *janus.Index, row []byte, _ []*janus.Property) {
		if ix.Unique() {
			yield(ix, row)
		}
	})
}

// IsTaken reports whether a row of a unique index is closed to a vertex. The holder is 0 if the row is empty, and the
// vertex is 0 if it has no id yet.
func IsTaken(holder, vertex uint64) bool { return holder != 0 && holder != vertex }

// SharedValue is for the key of a vertex that would take a row which another holds.
func SharedValue(ix *janus.Index, holder string) Violation {
	const format = "belongs to a vertex with the same %q as %s; expected a new value in the unique index %q"
	return violation(format, ix.FieldNames(), holder, ix.Name)
}

// SharedInExport is SharedValue for a vertex of an export, where the other has no line by which to name it.
func SharedInExport(ix *janus.Index, row []byte) Violation {
	return violation("shares %s with another vertex; expected a new value in the unique index %q", ix.Text(row), ix.Name)
}

// MergedIntoShared is for a record that was merged into one with a SharedValue.
func MergedIntoShared(first string) Violation {
	return violation("is that of %s, which breaks a unique index", first)
}
