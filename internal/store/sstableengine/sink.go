package sstableengine

import (
	"slices"

	"jgload/internal/sstable"
	"jgload/internal/store/engine"
	"jgload/internal/store/sample"
)

// writeBehind lets a writer go on while the disk serves the reads of spilled rows.
const writeBehind = 6

// fileSink writes a part's cells to one file set after another.
type fileSink struct {
	writer *sstable.Writer // nil before the first partition, and after a failure
	picker sample.Picker
	room   int64 // partitions that the open file may still take
	last   int64 // the last token that it may take
	files  []sstable.Info
	err    error

	engine *Engine
	source engine.Source
}

func newFileSink(e *Engine, source engine.Source) *fileSink {
	return &fileSink{engine: e, source: source}
}

func (s *fileSink) StartPartition(token int64, key []byte) {
	if s.room == 0 || token > s.last {
		s.nextFile(token)
	}
	if s.room--; s.writer != nil {
		s.writer.StartPartition(token, key)
		s.picker.StartPartition(key)
	}
}

func (s *fileSink) AddCells(cells []byte) {
	if s.writer != nil {
		s.writer.AddRows(cells)
		s.picker.AddCells(cells)
	}
}

func (s *fileSink) Err() error {
	if s.writer != nil {
		return s.writer.Err()
	}
	return s.err
}

func (s *fileSink) nextFile(first int64) {
	if s.closeFile() != nil {
		return
	}
	tokens := s.source.Part.Tokens()
	s.last, s.room = tokens.Last, s.engine.MaxPartitions
	if i, _ := slices.BinarySearch(s.engine.Cuts, first); i < len(s.engine.Cuts) {
		s.last = min(s.last, s.engine.Cuts[i])
	}
	share := (float64(s.last) - float64(first)) / (float64(tokens.Last) - float64(tokens.First))
	expected := min(int64(share*float64(s.source.MaxPartitions))+16, s.room)
	s.picker.Restart()
	s.writer, s.err = sstable.Create(s.engine.filesDir(s.source.Part), len(s.files)+1,
		sstable.Options{Timestamp: s.engine.Timestamp, ExpectedPartitions: int(expected), WriteBehind: writeBehind})
}

func (s *fileSink) closeFile() error {
	if s.writer != nil {
		var info sstable.Info
		info, s.err = s.writer.Close()
		s.files, s.writer = append(s.files, info), nil
	}
	return s.err
}

func (s *fileSink) abort() {
	if s.writer != nil {
		s.writer.Abort()
	}
}
