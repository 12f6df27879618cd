// Package fetched reads the SSTables that Cassandra nodes have streamed, and merges them as a read would. Its tables have the
// shape that package sstable writes, but their files may be in any format and compression of Cassandra 4.0 to 5.0.
//
// Receive copies a file to a Spool, and checks all its checksums. So what is damaged or not understood shows before Merge
// has yielded a cell. A node sends only the partitions that were asked for, which is why no index is ever read.
//
// # What a node sends
//
// Numbers are big-endian, a text has a u16 length, and a blob has a vint length.
//
//	head         text version | text format | i64 keys | i32 count | (i64 from, i64 to) of each section | chunks |
//	             i32 level | header | table id(16) | u8 whole
//	chunks       i32 count, or -1 | (i64 offset, i32 size) of each | compression, unless -1
//	compression  text compressor | i32 count | (text, text) options | i32 plain size of a chunk | i32 size from which one is plain
//	header       vint bases of timestamps, deletion times and TTLs | blob key type | vint count | blob clustering types |
//	             vint count | (blob name, blob type) of static columns | the same of regular ones
//
// A section is a run of partitions, by its place in the plain data. After the head comes one of:
//
//	whole         vint count | (text name, vint size) of each component | blob first key | the components
//	chunks        each that a section touches, once, with its u32 CRC32
//	uncompressed  the sections as blocks: i32 size | i32 plain size | LZ4 block. The node has compared them with CRC.db.
//
// # The plain data
//
// Times are vints that count from the header's bases. A part in brackets is there if a flag says so.
//
//	partition   u16 length | key | its deletion | rows and markers | 01
//	row         flags | clustering | vint size | vint previous size | [timestamp [TTL | expiry]] [deletion] [vint absent columns] [cell]
//	cell        flags | [timestamp] [expiry or deletion time] [TTL] [blob value]
//	marker      02 | kind | u16 count of values | [clustering] | vint size | vint previous size | deletion [deletion]
//	clustering  00 | blob column, or 01 if it is empty
//	deletion    timestamp | deletion time
//
// A partition's deletion is i32 deletion time | i64 timestamp. In the formats of 5.0 it is 80 if there is none, and otherwise
// i64 timestamp | u32 deletion time.
package fetched

import (
	"encoding/binary"
	"errors"
	"fmt"

	"jgload/internal/sstable"
)

var be = binary.BigEndian

// ErrNotUnderstood is wrapped by the error for files that may be sound, but that only Cassandra can read. That for a damaged one
// wraps sstable.ErrDamaged.
var ErrNotUnderstood = errors.New("which jgload does not read")

func notUnderstood(format string, args ...any) error {
	return fmt.Errorf("an SSTable %s, %w", fmt.Sprintf(format, args...), ErrNotUnderstood)
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("an SSTable is %w: %s", sstable.ErrDamaged, fmt.Sprintf(format, args...))
}
