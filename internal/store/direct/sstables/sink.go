package sstables

import (
	"slices"

	"jgload/internal/sstable"
	"jgload/internal/store"
)

// writeBehind lets a writer go on while the disk serves the reads of spilled rows.
const writeBehind = 6

// fileSink writes a part's cells to one file set after another.
type fileSink struct {
	writer *sstable.Writer // nil before the first partition, and after a failure
	picker store.Picker
	room   int64 // partitions that the open file may still take
	last   int64 // the last token that it may take
	files  []sstable.Info
	err    error

	owner  *Writer
	source store.Source
}

func (s *fileSink) StartPartition(token int64, key []byte) {
	if s.room == 0 || token > s.last {
		s.nextFile(token)
	}
	s.room--
	if s.writer != nil {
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
	s.last = tokens.Last
	s.room = s.owner.MaxPartitions
	if i, _ := slices.BinarySearch(s.owner.Cuts, first); i < len(s.owner.Cuts) {
		s.last = min(s.last, s.owner.Cuts[i])
	}
	share := (float64(s.last) - float64(first)) / (float64(tokens.Last) - float64(tokens.First))
	expected := min(int64(share*float64(s.source.MaxPartitions))+16, s.room)
	s.picker.Restart()
	s.writer, s.err = sstable.Create(s.owner.filesDir(s.source.Part), len(s.files)+1,
		sstable.Options{Timestamp: s.source.Time, ExpectedPartitions: int(expected), WriteBehind: writeBehind})
}

func (s *fileSink) closeFile() error {
	if s.writer != nil {
		var info sstable.Info
		info, s.err = s.writer.Close()
		s.files = append(s.files, info)
		s.writer = nil
	}
	return s.err
}

func (s *fileSink) abort() {
	if s.writer != nil {
		s.writer.Abort()
	}
}
