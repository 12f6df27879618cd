package input

import (
	"jgload/internal/source/file"
	"jgload/internal/work"
)

// What a job holds of each file until it ends: its layout, its digest and its place in the ledger.
const (
	bytesPerFile   = 1400
	bytesPerColumn = 150
)

// fileBudget lets the files' layouts have up to half of a job's memory.
type fileBudget struct {
	memory      int64
	files, used int64
}

// admit is for parsers.Options. It takes the files that are still to come to be like the average so far, so that it can
// refuse early.
func (b *fileBudget) admit(file *file.File, toCome int) error {
	b.files++
	b.used += int64(bytesPerFile + 2*len(file.Path) + bytesPerColumn*len(file.Columns))
	const fairSample = 1000
	total := b.files + int64(toCome)
	needed := 2 * b.used
	if b.files >= fairSample || needed > b.memory {
		needed = needed / b.files * total
	}
	switch {
	case total > work.MaxFiles:
		return work.Refuse("the input has %d files or more; a job takes at most %d", total, work.MaxFiles)
	case needed > b.memory:
		return work.Refuse("%s: %d files like this one are too many for --memory; give --memory %dMiB, or load them in several jobs",
			file.Path, total, work.PowerOfTwo(needed>>20+1))
	}
	return nil
}
