package scan

import (
	"context"
	"slices"

	"jgload/internal/format"
	"jgload/internal/stage/mapping"
)

// maxSampledFiles keeps a column that is always empty from having each of many files opened twice.
const maxSampledFiles = 50

// Sample shows the mapping the values in the first chunk of some files, so that its types are most likely right at the
// first reading. It leaves all faults to that reading.
func Sample(ctx context.Context, m *mapping.Mapping) {
	var chunk format.Chunk
	seen := map[int]bool{}
	isWanted := func(number int) bool {
		slot := m.Slots[number]
		return slot.IsOpen() && !seen[number] || slot.LacksValues()
	}
	sampled := 0
	for _, file := range m.Files {
		if sampled == maxSampledFiles || !slices.ContainsFunc(file.Slots, isWanted) {
			continue
		}
		sampleFile(ctx, m, file, &chunk)
		sampled++
		for _, number := range file.Slots {
			seen[number] = true
		}
	}
}

func sampleFile(ctx context.Context, m *mapping.Mapping, file *mapping.File, chunk *format.Chunk) {
	reader, err := file.Open(ctx)
	if err != nil {
		return
	}
	defer reader.Close()
	if reader.Next(chunk) != nil {
		return
	}
	chunk.Parse(func(record *format.Record) { noteNews(m, file, chunk, record) })
}

// noteNews leaves out the values of a bad record, so that a stray line makes no column a String.
func noteNews(m *mapping.Mapping, file *mapping.File, chunk *format.Chunk, record *format.Record) {
	if news := chunk.TakeNews(); len(news) > 0 && record.Err == nil {
		m.Note(file, news)
	}
}
