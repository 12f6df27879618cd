package sstabletest

import (
	"fmt"
	"hash/crc32"
	"time"
)

// Recording is the files that a real node streamed for some tokens, and the cells that it gave for them over CQL.
type Recording struct {
	First, Last int64
	Now         time.Time
	Files       [][]byte
	Cells       []string // as Describe has them
}

// Cell has the fields of store.Cell and of fetched.Cell.
type Cell struct {
	Key, Column, Value []byte
	Time               int64
	TTL                int
}

// Describe rounds the TTL, which runs down between two scans.
func Describe(c *Cell) string {
	const format = "%s %.4x (%d bytes) = %08x (%d bytes) at %d for %d"
	return fmt.Sprintf(format, c.Key, c.Column, len(c.Column), crc32.ChecksumIEEE(c.Value), len(c.Value), c.Time, (c.TTL+9999)/10_000)
}
