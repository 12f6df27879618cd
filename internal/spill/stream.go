package spill

import (
	"encoding/binary"
	"sync"
)

// Stream is a sequence of records, or else of uint64s. It is appended to, finished, and then read.
type Stream struct {
	tail    []byte
	records int64
	size    int64 // of the pages, without the tail
	store   *Store
	shelf   *shelf
	slot    uint32
	pages   []page
	written sync.WaitGroup
}

// NewStream returns an empty stream with files of its own.
func (s *Store) NewStream() *Stream { return &Stream{store: s, shelf: new(shelf)} }

// Append adds a copy of a record.
func (s *Stream) Append(record []byte) {
	s.records++
	if used, size := len(s.tail), len(record); size < 1<<14 && used+size+2 <= cap(s.tail) {
		room := s.tail[used : used+size+2]
		if size < 0x80 {
			room[0] = byte(size)
			s.tail = s.tail[:used+1+copy(room[1:], record)]
		} else {
			room[0], room[1] = byte(size)|0x80, byte(size>>7)
			s.tail = s.tail[:used+2+copy(room[2:], record)]
		}
		return
	}
	var length [binary.MaxVarintLen64]byte
	s.write(binary.AppendUvarint(length[:0], uint64(len(record))))
	s.write(record)
}

// AppendUint64 adds a number.
func (s *Stream) AppendUint64(n uint64) {
	if len(s.tail) == cap(s.tail) {
		s.turnPage()
	}
	s.tail = binary.LittleEndian.AppendUint64(s.tail, n)
}

func (s *Stream) write(data []byte) {
	for len(data) > 0 {
		if len(s.tail) == cap(s.tail) {
			s.turnPage()
		}
		n := min(len(data), cap(s.tail)-len(s.tail))
		s.tail, data = append(s.tail, data[:n]...), data[n:]
	}
}

func (s *Stream) turnPage() {
	s.Finish()
	s.slot, s.tail = s.store.take()
	s.tail = s.tail[:0]
}

// Finish ends the stream, so that its last page may go to disk.
func (s *Stream) Finish() {
	if s.tail != nil {
		s.pages = append(s.pages, s.store.keep(s.shelf, s.slot, s.tail, &s.written))
		s.size += int64(len(s.tail))
		s.tail = nil
	}
}

// Records is the number of records appended.
func (s *Stream) Records() int64 { return s.records }

// Size is the number of bytes that the stream holds.
func (s *Stream) Size() int64 { return s.size + int64(len(s.tail)) }

// Discard frees the stream and leaves it empty.
func (s *Stream) Discard() { s.Drain().Close() }

// Read returns a reader that leaves the stream as it is. Close it.
func (s *Stream) Read() *Reader {
	s.Finish()
	s.written.Wait()
	return &Reader{store: s.store, pages: s.pages, left: s.size, window: readAhead}
}

// Drain returns a reader that frees each page as it passes it, and leaves the stream empty. Close it.
func (s *Stream) Drain() *Reader {
	r := s.Read()
	r.draining = true
	s.pages = nil
	s.size = 0
	s.records = 0
	return r
}
