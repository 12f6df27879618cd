// Package sstabletest reads the keys of an SSTable. With the tag servers, it also gives tests a keyspace of their own on the
// running local Cassandra, and its tools.
package sstabletest

import (
	"encoding/binary"
	"math/bits"
	"os"
	"testing"
)

// Keys returns those that an Index.db lists.
func Keys(t testing.TB, path string) (keys []string) {
	t.Helper()
	index, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	take := func(size int) []byte {
		taken := index[:size]
		index = index[size:]
		return taken
	}
	vint := func() int {
		first := take(1)[0]
		extra := bits.LeadingZeros8(^first)
		n := int(first & (0xff >> extra))
		for _, b := range take(extra) {
			n = n<<8 | int(b)
		}
		return n
	}
	for len(index) > 0 {
		size := binary.BigEndian.Uint16(take(2))
		keys = append(keys, string(take(int(size))))
		vint()       // the partition's offset
		take(vint()) // its row index
	}
	return keys
}
