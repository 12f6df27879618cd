package fetched

import (
	"io"
	"os"
	"sync/atomic"
)

// Spool keeps files until they are merged. A node sends them one after the other, and they are read side by side.
// It is a temporary file without a name, so not even a kill leaves it behind. It is safe for concurrent use.
type Spool struct {
	file *os.File
	size atomic.Int64
}

// NewSpool makes one in a folder.
func NewSpool(dir string) (*Spool, error) {
	file, err := os.CreateTemp(dir, "fetched-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		file.Close()
		return nil, err
	}
	return &Spool{file: file}, nil
}

// Reset gives up the files. The next ones take their place, which costs less than new pages in the system's cache.
func (s *Spool) Reset() { s.size.Store(0) }

// Close frees the spool.
func (s *Spool) Close() { s.file.Close() }

// add copies so many bytes, and returns where they are.
func (s *Spool) add(from io.Reader, size int64, buffer []byte) (at int64, _ error) {
	if size < 0 || size > maxStored {
		return 0, damaged("it is said to have %d bytes", size)
	}
	at = s.size.Add(size) - size
	copied, err := io.CopyBuffer(io.NewOffsetWriter(s.file, at), io.LimitReader(from, size), buffer)
	if err == nil && copied < size {
		err = io.ErrUnexpectedEOF
	}
	return at, err
}

// window reads a spool ahead, for one who takes its bytes mostly in order.
type window struct {
	spool *Spool
	ahead int
	bytes []byte
	at    int64 // of bytes[0]
}

// read returns bytes that are valid until the next call.
func (w *window) read(at int64, size int) ([]byte, error) {
	if at < w.at || at+int64(size) > w.at+int64(len(w.bytes)) {
		if room := max(size, w.ahead); cap(w.bytes) < room {
			w.bytes = make([]byte, room)
		}
		got, err := w.spool.file.ReadAt(w.bytes[:cap(w.bytes)], at)
		w.bytes = w.bytes[:got]
		w.at = at
		if got < size {
			return nil, err
		}
	}
	return w.bytes[at-w.at:][:size], nil
}
