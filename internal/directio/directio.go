// Package directio moves large buffers to and from disk past the page cache. Filling the cache costs several times the
// CPU of the write itself, evicts the hot data of a database on the same machine, and leaves fsync with all the work.
package directio

import "unsafe"

// Alignment is what the address, the size and the file offset of a direct transfer must be multiples of.
const Alignment = 4096

// Buffer returns an empty buffer with an aligned address.
func Buffer(capacity int) []byte {
	b := make([]byte, capacity+Alignment)
	return b[-uintptr(unsafe.Pointer(&b[0]))%Alignment:][:0]
}

// Suits reports whether a buffer that is not empty can be moved directly, at an offset in its file.
func Suits(b []byte, offset int64) bool {
	return (uintptr(unsafe.Pointer(&b[0]))|uintptr(len(b))|uintptr(offset))%Alignment == 0
}
