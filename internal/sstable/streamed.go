package sstable

import (
	"fmt"
	"io"
	"os"
)

// Streamed is what a node is told of a set before it gets the set's bytes.
type Streamed struct {
	// Header is the serialization header.
	Header   []byte
	FirstKey []byte
	// Components lack TOC.txt, which the node writes itself. They end with the few bytes of the digest, since Cassandra 4.0
	// does not notice a connection that ends within the last one.
	Components []Component
}

// Streamed reads that from the set, now in dir.
func (info Info) Streamed(dir string) (Streamed, error) {
	if len(info.Components) != componentCount {
		return Streamed{}, info.Check(dir)
	}
	statistics := info.Open(dir, info.Components[statisticsFile:][:1])
	defer statistics.Close()
	b, err := io.ReadAll(statistics)
	if err != nil {
		return Streamed{}, err
	}
	const lastOffsetAt, checksumSize = 36, 4 // see statistics.encode
	header := b[be.Uint32(b[lastOffsetAt:]) : len(b)-checksumSize]
	key, err := readFirstKey(info.baseIn(dir) + "-" + componentNames[indexFile])
	return Streamed{Header: header, FirstKey: key, Components: info.Components[:tocFile]}, err
}

// readFirstKey does not notice all damage, but the reading of the whole index does.
func readFirstKey(indexPath string) ([]byte, error) {
	index, err := os.Open(indexPath)
	if err != nil {
		return nil, err
	}
	defer index.Close()
	size := make([]byte, 2)
	_, err = io.ReadFull(index, size)
	key := make([]byte, be.Uint16(size))
	if err == nil {
		_, err = io.ReadFull(index, key)
	}
	if err != nil {
		return nil, damaged(indexPath, fmt.Sprintf("its first key cannot be read: %v", err))
	}
	return key, nil
}
