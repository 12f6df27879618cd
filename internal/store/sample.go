package store

import (
	"hash/crc32"
	"slices"

	"jgload/internal/janus"
)

// Sample names a cell that was written, and sums up its value, for JanusGraph to read it back.
type Sample struct {
	Key      []byte `json:"key"`
	Column   []byte `json:"column"`
	ValueCRC uint32 `json:"crc"`
}

const (
	// maxSampleSize lets a cell be named within Gremlin Server's default limit on a request.
	maxSampleSize = 24 << 10
	// maxSampleDepth is how far into a partition the sample may lie.
	maxSampleDepth = 24
)

// Picker picks a cell of the first partition, the second, the fourth, the eighth and so on. The zero value is ready.
type Picker struct {
	Samples []Sample

	partitions int
	key        []byte
	depth      int // rows of the open partition that may still become its sample
	picked     bool
	pickNext   bool
}

// PickNext has the next partition sampled too, as the first of a file must be.
func (p *Picker) PickNext() { p.pickNext = true }

// StartPartition notes the start of a partition.
func (p *Picker) StartPartition(key []byte) {
	p.partitions++
	p.depth = 0
	if p.pickNext || p.partitions&(p.partitions-1) == 0 {
		p.pickNext = false
		p.key = slices.Clone(key)
		p.depth = 1 + (len(p.Samples)*7)%maxSampleDepth
		p.picked = false
	}
}

// AddCells notes cells of the open partition, as they stand in a janus row.
func (p *Picker) AddCells(cells []byte) {
	for p.depth > 0 && len(cells) > 0 {
		cells = p.pickFirst(cells)
	}
}

func (p *Picker) pickFirst(cells []byte) (rest []byte) {
	column, rest := janus.NextField(cells)
	value, rest := janus.NextField(rest)
	p.depth--
	if len(p.key)+len(column) > maxSampleSize {
		return rest
	}
	if !p.picked {
		p.Samples = append(p.Samples, Sample{})
		p.picked = true
	}
	p.Samples[len(p.Samples)-1] = Sample{p.key, slices.Clone(column), crc32.ChecksumIEEE(value)}
	return rest
}
