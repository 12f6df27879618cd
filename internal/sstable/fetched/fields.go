package fetched

import (
	"io"
	"math/bits"
)

// maxBlob is above any key, and any name of a type.
const maxBlob = 1 << 16

// fields reads the parts of a head, or of a small component. Its first error stays, and all reads then give zeros.
type fields struct {
	in  io.Reader
	err error
}

func (f *fields) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *fields) bytes(size int) []byte {
	b := make([]byte, size)
	if f.err == nil {
		_, f.err = io.ReadFull(f.in, b)
	}
	if f.err != nil {
		clear(b)
	}
	return b
}

func (f *fields) int32() int   { return int(int32(be.Uint32(f.bytes(4)))) }
func (f *fields) int64() int64 { return int64(be.Uint64(f.bytes(8))) }
func (f *fields) text() string { return string(f.bytes(int(be.Uint16(f.bytes(2))))) }

func (f *fields) vint() uint64 {
	first := f.bytes(1)
	n, _ := nextVint(append(first, f.bytes(bits.LeadingZeros8(^first[0]))...))
	return n
}

func (f *fields) blob() string {
	size := f.vint()
	if size > maxBlob {
		f.fail(damaged("its head has a field of %d bytes", size))
		return ""
	}
	return string(f.bytes(int(size)))
}

// times calls read so often, or until there is an error. So a damaged count costs no more than the bytes that follow it.
func (f *fields) times(count int, read func()) {
	for i := 0; i < count && f.err == nil; i++ {
		read()
	}
}

// nextVint returns the size 0 if b is too short.
func nextVint(b []byte) (n uint64, size int) {
	if len(b) == 0 {
		return 0, 0
	}
	extra := bits.LeadingZeros8(^b[0])
	if len(b) <= extra {
		return 0, 0
	}
	n = uint64(b[0] & (0xff >> extra))
	for _, next := range b[1 : 1+extra] {
		n = n<<8 | uint64(next)
	}
	return n, 1 + extra
}
