package location

import (
	"errors"
	"io"
	"slices"
)

// The least and the most that a readAhead asks for at once.
const (
	minAhead = 16 << 10
	maxAhead = 2 << 20
)

var errReadLimit = errors.New("too much was read")

// readAhead makes a few large reads of many small ones, as each is a request in S3. The further its caller reads in
// order, the more it fetches. It is for one goroutine.
type readAhead struct {
	from    *io.SectionReader
	limit   int64 // on all that it fetches; 0 for none
	fetched int64
	start   int64 // of held
	held    []byte
}

func (r *readAhead) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		at := offset + int64(n)
		if at < r.start || at >= r.start+int64(len(r.held)) {
			if err := r.fetch(at); err != nil {
				return n, err
			}
		}
		n += copy(p[n:], r.held[at-r.start:])
	}
	return n, nil
}

func (r *readAhead) fetch(offset int64) error {
	if offset < 0 || offset >= r.from.Size() {
		return io.EOF
	}
	if r.limit > 0 && r.fetched >= r.limit {
		return errReadLimit
	}
	size := minAhead
	if gap := offset - r.start - int64(len(r.held)); gap >= 0 && gap < minAhead {
		size = min(max(4*len(r.held), minAhead), maxAhead)
	}
	size = int(min(int64(size), r.from.Size()-offset))
	buffer := slices.Grow(r.held[:0], size)[:size]
	n, err := r.from.ReadAt(buffer, offset)
	r.start, r.held = offset, buffer[:n]
	r.fetched += int64(n)
	if n > 0 {
		return nil // an error comes again with the next fetch
	}
	return err
}
