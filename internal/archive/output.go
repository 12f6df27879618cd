package archive

import (
	"crypto/sha256"
	"hash"
	"os"

	"golang.org/x/sync/errgroup"

	"jgload/internal/directio"
)

const writeSize = 1 << 20

// output is a file on its way to disk, past the page cache. One buffer is hashed and written while the other is filled.
type output struct {
	file           *os.File
	hash           hash.Hash
	size           int64
	filling, spare []byte
	writing        errgroup.Group
}

func newOutput(file *os.File) *output {
	directio.Set(file, true)
	return &output{file: file, hash: sha256.New(), filling: directio.Buffer(writeSize), spare: directio.Buffer(writeSize)}
}

func (o *output) Write(data []byte) (written int, _ error) {
	for written < len(data) {
		n := min(len(data)-written, writeSize-len(o.filling))
		o.filling = append(o.filling, data[written:written+n]...)
		written += n
		if len(o.filling) < writeSize {
			break
		}
		if err := o.writing.Wait(); err != nil {
			return written, err
		}
		full := o.filling
		o.filling, o.spare = o.spare[:0], full
		o.writing.Go(func() error { return o.put(full) })
	}
	return written, nil
}

func (o *output) put(data []byte) error {
	o.hash.Write(data)
	o.size += int64(len(data))
	_, err := o.file.Write(data)
	return err
}

// finish writes the rest, and waits until the disk has it all.
func (o *output) finish() error {
	if err := o.writing.Wait(); err != nil {
		return err
	}
	directio.Set(o.file, false)
	if err := o.put(o.filling); err != nil {
		return err
	}
	return o.file.Sync()
}
