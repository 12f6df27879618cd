package spill

import (
	"encoding/binary"
	"io"
)

// readAhead keeps a quick reader from waiting for the disk.
const readAhead = 24

// Reader reads a stream from its start.
type Reader struct {
	data     []byte // what is left of the current page
	store    *Store
	fetches  []fetch // of the current page, if started, and those after it
	pages    []page  // not yet fetched
	left     int64   // bytes in those
	window   int
	started  bool
	draining bool
	joined   []byte // for a record that crosses pages
}

// Window sets how many pages the reader may hold, the current one among them.
func (r *Reader) Window(pages int) *Reader {
	r.window = pages
	return r
}

// Prefetch starts to read the whole stream into memory.
func (r *Reader) Prefetch() *Reader {
	r.Window(len(r.pages) + 1).fill()
	return r
}

func (r *Reader) fill() {
	for len(r.pages) > 0 && len(r.fetches) < r.window {
		size := min(r.left, int64(r.store.opt.PageSize))
		r.fetches = append(r.fetches, r.store.startFetch(r.pages[0], int(size)))
		r.pages, r.left = r.pages[1:], r.left-size
	}
}

// Next returns the next record, which is valid until the next call, or false at the end.
func (r *Reader) Next() ([]byte, bool) {
	if data := r.data; len(data) >= 2 {
		start, size := 1, int(data[0])
		if size >= 0x80 {
			start, size = 2, size&0x7f|int(data[1])<<7
		}
		if end := start + size; size < 1<<14 && end <= len(data) {
			r.data = data[end:]
			return data[start:end], true
		}
	}
	return r.nextLong()
}

// NextBatch appends the next records, up to the batch's capacity, and at least one unless the stream has ended.
// They are valid until the next call.
func (r *Reader) NextBatch(batch [][]byte) [][]byte {
	record, ok := r.Next()
	if !ok {
		return batch
	}
	batch = append(batch, record)
	data := r.data
	for len(batch) < cap(batch) && len(data) > 0 && data[0] < 0x80 && int(data[0]) < len(data) {
		end := 1 + int(data[0])
		batch, data = append(batch, data[1:end]), data[end:]
	}
	r.data = data
	return batch
}

func (r *Reader) nextLong() ([]byte, bool) {
	length, err := binary.ReadUvarint(r)
	if err != nil {
		return nil, false
	}
	size := int(length)
	if size <= len(r.data) {
		record := r.data[:size]
		r.data = r.data[size:]
		return record, true
	}
	r.joined = r.joined[:0]
	for {
		n := min(size-len(r.joined), len(r.data))
		r.joined, r.data = append(r.joined, r.data[:n]...), r.data[n:]
		if len(r.joined) == size {
			return r.joined, true
		}
		if !r.turnPage() {
			return nil, false
		}
	}
}

// ReadByte implements io.ByteReader.
func (r *Reader) ReadByte() (byte, error) {
	if len(r.data) == 0 && !r.turnPage() {
		return 0, io.EOF
	}
	c := r.data[0]
	r.data = r.data[1:]
	return c, nil
}

// Uint64s returns the next numbers, at least one unless the stream has ended, as many as fit in the buffer.
func (r *Reader) Uint64s(buffer []uint64) []uint64 {
	if len(r.data) == 0 && !r.turnPage() {
		return nil
	}
	buffer = buffer[:min(len(buffer), len(r.data)/8)]
	for i := range buffer {
		buffer[i] = binary.LittleEndian.Uint64(r.data[8*i:])
	}
	r.data = r.data[8*len(buffer):]
	return buffer
}

// Uint64 returns the next number, or 0 at the end.
func (r *Reader) Uint64() uint64 {
	var n [1]uint64
	r.Uint64s(n[:])
	return n[0]
}

// All yields the remaining records and closes the reader.
func (r *Reader) All(yield func([]byte) bool) {
	defer r.Close()
	for {
		if record, ok := r.Next(); !ok || !yield(record) {
			return
		}
	}
}

func (r *Reader) turnPage() bool {
	if r.started && len(r.fetches) > 0 {
		r.dropPage()
	}
	r.started = true
	r.data = nil
	r.fill()
	if len(r.fetches) == 0 {
		return false
	}
	r.fetches[0].wait()
	if r.store.Err() == nil {
		r.data = r.fetches[0].data
	}
	return r.data != nil
}

func (r *Reader) dropPage() {
	r.store.endFetch(r.fetches[0])
	if r.draining {
		r.store.release(r.fetches[0].page)
	}
	r.fetches = r.fetches[1:]
}

// Close gives back the reader's memory, and the rest of the stream if it is being drained.
func (r *Reader) Close() {
	for len(r.fetches) > 0 {
		r.dropPage()
	}
	if r.draining {
		for _, p := range r.pages {
			r.store.release(p)
		}
	}
	r.pages, r.data = nil, nil
}
