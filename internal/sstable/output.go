package sstable

import (
	"cmp"
	"hash/crc32"
	"os"

	"jgload/internal/directio"
)

const (
	directWriteSize = 1 << 20
	// leanWriteSize is too small to wait for the disk each time, so such writes go to the page cache.
	leanWriteSize = 64 << 10
	// outputSlack is room past a write for one more chunk or index entry.
	outputSlack = maxKeySize + 1024
)

// output is one component on its way to disk. Callers append to buf, then call flushIfFull.
// Without a file it only sums up what it is given. Errors are sticky.
type output struct {
	file   *os.File
	isLean bool
	direct bool
	buf    []byte
	sum    Component
	err    error

	// A direct write waits for the disk, so some buffers are written while the next is filled.
	writing    []pendingWrite // the oldest first
	maxPending int
}

type pendingWrite struct {
	buf  []byte
	done chan error
}

func (o *output) writeSize() int {
	if o.isLean {
		return leanWriteSize
	}
	return directWriteSize
}

func (o *output) newBuffer() []byte { return directio.Buffer(o.writeSize() + outputSlack) }

func (o *output) offset() int64 { return o.sum.Size + int64(len(o.buf)) }

func (o *output) write(b []byte) {
	o.flushIfFull()
	for len(b) > 0 {
		n := min(len(b), o.writeSize()-len(o.buf))
		o.buf = append(o.buf, b[:n]...)
		b = b[n:]
		o.flushIfFull()
	}
}

func (o *output) flushIfFull() {
	for len(o.buf) >= o.writeSize() {
		o.flushWhole()
	}
}

func (o *output) flushWhole() {
	whole, rest := o.buf[:o.writeSize()], o.buf[o.writeSize():]
	offset := o.sum.Size
	o.sum.add(whole)
	if o.file == nil || o.err != nil {
		o.buf = append(whole[:0], rest...)
		return
	}
	o.setDirect(!o.isLean)
	file, done := o.file, make(chan error, 1)
	go func() {
		_, err := file.WriteAt(whole, offset)
		done <- err
	}()
	var next []byte
	if len(o.writing) == o.maxPending || len(o.writing) > 0 && len(o.writing[0].done) > 0 {
		next = o.awaitOldest()
	} else {
		next = o.newBuffer()
	}
	o.buf = append(next[:0], rest...)
	o.writing = append(o.writing, pendingWrite{whole, done})
}

func (o *output) flushRest() {
	o.wait()
	if o.file != nil && o.err == nil {
		o.setDirect(false)
		_, o.err = o.file.WriteAt(o.buf, o.sum.Size)
	}
	o.sum.add(o.buf)
	o.buf = o.buf[:0]
}

// awaitOldest returns the buffer of a write that has ended.
func (o *output) awaitOldest() []byte {
	oldest := o.writing[0]
	o.writing = o.writing[1:]
	o.err = cmp.Or(o.err, <-oldest.done)
	return oldest.buf
}

func (o *output) wait() {
	for len(o.writing) > 0 {
		o.awaitOldest()
	}
}

func (o *output) setDirect(on bool) {
	if on != o.direct {
		o.direct = on
		directio.Set(o.file, on)
	}
}

func (c *Component) add(b []byte) {
	c.Size += int64(len(b))
	c.CRC32 = crc32.Update(c.CRC32, crc32.IEEETable, b)
}
