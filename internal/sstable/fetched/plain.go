package fetched

import "slices"

// maxRow is above Cassandra's default max_value_size of 256 MiB.
const maxRow = 1 << 30

// inflateChunk returns a chunk's plain bytes, at the start of room.
func (f *File) inflateChunk(from *window, chunk piece, room []byte) ([]byte, error) {
	stored, err := from.read(chunk.at, chunk.size)
	if err != nil {
		return nil, err
	}
	inflate := f.inflate
	if chunk.size >= f.plainFrom || chunk.size == 0 {
		inflate = copyPlain
	}
	size, err := inflate(stored, room)
	if err != nil {
		return nil, damaged("a chunk cannot be decompressed: %v", err)
	}
	return room[:size], nil
}

// memory is about the least that it takes to read the file.
func (f *File) memory() int64 { return int64(f.chunkSize) * int64(min(len(f.pieces)+1, 3)) }

// plainData is a file's partitions, decompressed as they are needed.
type plainData struct {
	file   *File
	stored window
	pieces []piece // those still to come
	buffer []byte
	// ready is the end of the buffer. Take bytes by cutting them off its start.
	ready []byte
}

func newPlainData(f *File, readAhead int) plainData {
	ahead := min(readAhead, len(f.pieces)*f.chunkSize)
	return plainData{file: f, stored: window{spool: f.spool, ahead: ahead}, pieces: f.pieces}
}

// fill makes at least so many bytes ready, or all that are left. Earlier slices of the data become invalid.
func (d *plainData) fill(size int) error {
	for len(d.ready) < size && len(d.pieces) > 0 {
		p := d.pieces[0]
		d.pieces = d.pieces[1:]
		kept := len(d.ready)
		if kept < len(d.buffer) {
			d.buffer = append(d.buffer[:0], d.ready...)
		}
		d.buffer = slices.Grow(d.buffer, d.file.chunkSize)
		plain, err := d.file.inflateChunk(&d.stored, p, d.buffer[kept:kept+d.file.chunkSize])
		if err != nil {
			return err
		}
		if len(plain) < p.to {
			return damaged("a chunk is too short")
		}
		if p.from > 0 {
			copy(plain, plain[p.from:p.to])
		}
		d.buffer = d.buffer[:kept+p.to-p.from]
		d.ready = d.buffer
	}
	return nil
}
