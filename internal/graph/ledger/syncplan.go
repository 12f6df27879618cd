package ledger

import (
	"encoding/binary"

	"jgload/internal/janus"
)

// How a sync's plan begins. The rest of its form is the sync's own affair.
const (
	// PlanWithMore is followed by a field with the changes. A position of version 1 has the changes alone.
	PlanWithMore = 'p'
	// PlanOfCells begins changes that are cells, and is followed by their timestamp.
	PlanOfCells = 'c'
)

// TimeOfCells returns the timestamp of the stored plan, if that is one of cells.
func (s *Sync) TimeOfCells() (at int64, ok bool) {
	changes := s.Plan
	if len(changes) > 0 && changes[0] == PlanWithMore {
		changes, _ = janus.NextField(changes[1:])
	}
	if len(changes) == 0 || changes[0] != PlanOfCells {
		return 0, false
	}
	return int64(binary.BigEndian.Uint64(changes[1:])), true
}
