package shuffle

import "jgload/internal/janus"

// CountCells does nothing, as cells are always counted.
//
// TEMPORARY: leave the call out.
func (s *Shuffle) CountCells() {}

// Emitter is the Add of a worker's Writer.
//
// TEMPORARY: use Writer.
func (s *Shuffle) Emitter(worker int) func(t janus.Table, row []byte) { return s.Writer(worker).Add }
