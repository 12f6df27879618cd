package draft

import (
	"context"
	"slices"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/rules"
)

// uniqueRows knows which vertex each row of a unique index belongs to.
type uniqueRows struct {
	elements *stored.Graph
	indexes  []*janus.Index    // that rows could break
	holders  map[string]uint64 // 0 for a row that is free
}

func (u *uniqueRows) isNeeded() bool { return len(u.indexes) > 0 }

func (u *uniqueRows) each(label string, values []janus.Property, yield func(ix *janus.Index, row string)) {
	if !u.isNeeded() {
		return
	}
	new(rules.UniqueRows).Each(label, values, func(ix *janus.Index, row []byte) {
		if slices.Contains(u.indexes, ix) {
			yield(ix, string(row))
		}
	})
}

// assign gives the rows for some values to a vertex, or with 0 frees them.
func (u *uniqueRows) assign(label string, values []janus.Property, holder uint64) {
	u.each(label, values, func(_ *janus.Index, row string) { u.holders[row] = holder })
}

// assumeFree reports whether a row was unknown so far.
func (u *uniqueRows) assumeFree(row string) bool {
	_, isKnown := u.holders[row]
	if !isKnown {
		u.holders[row] = 0
	}
	return !isKnown
}

// read reads those rows that are not known yet.
func (u *uniqueRows) read(ctx context.Context, rows []string) error {
	var unknown [][]byte
	for _, row := range rows {
		if u.assumeFree(row) {
			unknown = append(unknown, []byte(row))
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	holders, err := u.elements.Holders(ctx, unknown)
	for i, holder := range holders {
		u.holders[string(unknown[i])] = holder
	}
	return err
}

// findClash returns the first index in which another vertex has the row for some values, or nil.
func (u *uniqueRows) findClash(ctx context.Context, v *vertex, values []janus.Property) (clash *janus.Index, err error) {
	u.each(v.labelName(), values, func(ix *janus.Index, row string) {
		if err != nil || clash != nil {
			return
		}
		err = u.read(ctx, []string{row})
		if err == nil && rules.IsTaken(u.holders[row], v.id) {
			clash = ix
		}
	})
	return clash, err
}
