package sstable

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"jgload/internal/directio"
)

// ErrDamaged is wrapped by every error that reports a file's content as wrong.
var ErrDamaged = errors.New("damaged")

func damaged(path, why string) error { return fmt.Errorf("%s is %w: %s", path, ErrDamaged, why) }

// Check re-reads the file set, now in dir, and fails unless every byte is as it was written.
func (info Info) Check(dir string) error {
	if info.Partitions > 0 && len(info.Components) != componentCount {
		return fmt.Errorf("%s: its description lists %d of %d components", info.baseIn(dir), len(info.Components), componentCount)
	}
	const bufferSize = 1 << 20
	r := info.Open(dir, info.Components)
	defer r.Close()
	buf := directio.Buffer(bufferSize)[:bufferSize]
	for {
		if _, err := r.Read(buf); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (info Info) baseIn(dir string) string { return filepath.Join(dir, filepath.Base(info.Base)) }

// Open reads some components of the set, now in dir, one after the other. The read that would give the last bytes of a
// component fails instead, unless all its bytes were as they were written.
func (info Info) Open(dir string, components []Component) io.ReadCloser {
	return &checkedReader{base: info.baseIn(dir), left: components}
}

type checkedReader struct {
	base string
	left []Component
	file *os.File // that of left[0], once it is open
	read Component
}

// Read fills buf from as many components as it holds, but starts a large one in a buffer of its own, for direct I/O.
func (r *checkedReader) Read(buf []byte) (n int, _ error) {
	if len(r.left) == 0 {
		return 0, io.EOF
	}
	for len(r.left) > 0 && n < len(buf) {
		rest := r.left[0].Size - r.read.Size
		fillsBuffer := rest >= int64(len(buf))
		if fillsBuffer && n > 0 {
			break
		}
		piece := buf[n:][:min(rest, int64(len(buf)-n))]
		if err := r.readPiece(piece, fillsBuffer && directio.Suits(piece, r.read.Size)); err != nil {
			return 0, err
		}
		n += len(piece)
	}
	return n, nil
}

// readPiece sees what the disk holds, if it is direct.
func (r *checkedReader) readPiece(piece []byte, direct bool) error {
	want := r.left[0]
	if r.file == nil {
		if err := r.openNext(); err != nil {
			return err
		}
	}
	directio.Set(r.file, direct)
	if _, err := io.ReadFull(r.file, piece); err != nil {
		return fmt.Errorf("reading %s: %w", r.file.Name(), err)
	}
	r.read.Size += int64(len(piece))
	r.read.CRC32 = crc32.Update(r.read.CRC32, crc32.IEEETable, piece)
	if r.read.Size < want.Size {
		return nil
	}
	if r.read.CRC32 != want.CRC32 {
		return damaged(r.file.Name(), fmt.Sprintf("its CRC32 is %08x, not %08x", r.read.CRC32, want.CRC32))
	}
	r.left = r.left[1:]
	r.read = Component{}
	return r.Close()
}

func (r *checkedReader) openNext() (err error) {
	want := r.left[0]
	r.file, err = os.Open(r.base + "-" + want.Name)
	if err != nil {
		return err
	}
	stat, err := r.file.Stat()
	if err == nil && stat.Size() != want.Size {
		return damaged(r.file.Name(), fmt.Sprintf("it has %d bytes, not %d", stat.Size(), want.Size))
	}
	return err
}

func (r *checkedReader) Close() error {
	file := r.file
	r.file = nil
	if file == nil {
		return nil
	}
	return file.Close()
}
