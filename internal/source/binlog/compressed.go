package binlog

import (
	"bytes"
	"compress/flate"
	"compress/zlib"
	"errors"
	"io"
	"slices"

	protocol "github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/replication"
)

// plainColumnTypes has MariaDB's types for COMPRESSED columns, which the library does not know. Each is logged like a plain one.
var plainColumnTypes = map[byte]byte{140: protocol.MYSQL_TYPE_BLOB, 141: protocol.MYSQL_TYPE_VARCHAR}

// uncompressTypes changes the types in a raw table map to their plain ones, and returns the places of those that it changed.
func uncompressTypes(event []byte) (places []int) {
	const idAndFlags = 8
	rest := event[min(replication.EventHeaderSize+idAndFlags, len(event)):]
	for range 2 { // the database and the table: a length, the name and a zero
		if len(rest) == 0 {
			return nil
		}
		rest = rest[min(int(rest[0])+2, len(rest)):]
	}
	const longestCount = 9
	if len(rest) == 0 {
		return nil
	}
	count, _, size := protocol.LengthEncodedInt(slices.Concat(rest[:min(longestCount, len(rest))], make([]byte, longestCount)))
	types := rest[min(size, len(rest)):]
	for i := range min(count, uint64(len(types))) {
		if plain, isCompressed := plainColumnTypes[types[i]]; isCompressed {
			types[i] = plain
			places = append(places, int(i))
		}
	}
	return places
}

// maxUncompressed is above the size of a row that can be mapped, so that such a value is refused there, by its name.
const maxUncompressed = 64 << 20

// uncompress reads the value of a COMPRESSED column. Its first byte is 0 if the rest is plain. Otherwise that byte says
// whether zlib's wrapper is left out, and how many bytes hold the plain length.
func uncompress(stored []byte) ([]byte, error) {
	const zlibMethod, unwrapped, lengthBytes = 8, 0x08, 0x07
	if len(stored) == 0 || stored[0] == 0 {
		return stored[min(1, len(stored)):], nil
	}
	start := 1 + int(stored[0]&lengthBytes)
	if stored[0]>>4 != zlibMethod || start > len(stored) {
		return nil, errors.New("it is compressed in an unknown way")
	}
	packed := bytes.NewReader(stored[start:])
	if stored[0]&unwrapped != 0 {
		return io.ReadAll(io.LimitReader(flate.NewReader(packed), maxUncompressed))
	}
	plain, err := zlib.NewReader(packed)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(plain, maxUncompressed))
}
