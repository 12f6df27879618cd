package format

import (
	"encoding/binary"
)

// AppendText adds a text to an item, after its length.
func AppendText(item, text []byte) []byte {
	return append(binary.AppendUvarint(item, uint64(len(text))), text...)
}

// Items is what is left of a chunk that a decoder made. Each method takes a field from its start.
type Items []byte

func (in *Items) Number() uint64 {
	n, size := binary.Uvarint(*in)
	*in = (*in)[size:]
	return n
}

// Flag reads a byte that is 0 or 1. Unlike Number, it is small enough to be inlined.
func (in *Items) Flag() bool {
	set := (*in)[0] == 1
	*in = (*in)[1:]
	return set
}

// Text reads what AppendText wrote.
func (in *Items) Text() []byte {
	size := in.Number()
	text := (*in)[:size:size]
	*in = (*in)[size:]
	return text
}
