package archive

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"jgload/internal/janus"
	"jgload/schema"
)

// MaxRecord bounds a vertex with its properties, or an edge.
const MaxRecord = 64 << 20

// Header is the first line of a part. Records refer to its lists by position.
type Header struct {
	Edges  bool     `json:"edges"` // the part holds edges, and otherwise vertices
	Labels []string `json:"labels"`
	Keys   []Key    `json:"keys"`
}

// Key is a property key.
type Key struct {
	Name     string `json:"name"`
	TypeName string `json:"type"`
	// These say that records of the part's kind have it as a property, and as a meta-property.
	Used bool `json:"used,omitempty"`
	Meta bool `json:"meta,omitempty"`

	Type        schema.Type        `json:"-"`
	Cardinality schema.Cardinality `json:"-"` // not set by ReadHeader
}

// ReadHeader also returns the size of the header.
func ReadHeader(in io.Reader) (*Header, int, error) {
	line, err := bufio.NewReader(io.LimitReader(in, MaxRecord)).ReadBytes('\n')
	var h Header
	if err == nil {
		err = json.Unmarshal(line, &h)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("expected the header of an export's part: %w", err)
	}
	for i := range h.Keys {
		for t := schema.String; t <= schema.Geoshape; t++ {
			if t.String() == h.Keys[i].TypeName {
				h.Keys[i].Type = t
			}
		}
	}
	return &h, len(line), nil
}

// Record is a vertex or an edge. Its ids are those of the exported graph.
type Record struct {
	ID, Label uint64
	From, To  uint64 // of an edge
	Values    []Value
}

// Value is a property, or a meta-property of the last property before it.
type Value struct {
	Key  int
	Meta bool
	Bare []byte
}

// AppendVertex starts the record of a vertex.
func AppendVertex(dst []byte, id, label uint64) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(dst, id), label)
}

// AppendEdge starts the record of an edge.
func AppendEdge(dst []byte, id, label, from, to uint64) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(AppendVertex(dst, id, label), from), to)
}

// AppendValue adds a value to a record.
func AppendValue(dst []byte, v Value) []byte {
	tag := uint64(v.Key) << 1
	if v.Meta {
		tag++
	}
	return janus.AppendField(binary.AppendUvarint(dst, tag), v.Bare)
}

// ErrMalformed is for bytes that no export wrote.
var ErrMalformed = errors.New("the record is not in the format of an export")

// Next reads the record that follows, into the buffer. It returns io.EOF only between records.
func Next(in *bufio.Reader, buffer []byte) ([]byte, error) {
	size, err := binary.ReadUvarint(in)
	if err != nil {
		return nil, err
	}
	if size > MaxRecord {
		return nil, ErrMalformed
	}
	buffer = slices.Grow(buffer[:0], int(size))[:size]
	_, err = io.ReadFull(in, buffer)
	if err == io.EOF {
		err = io.ErrUnexpectedEOF
	}
	return buffer, err
}

// Parse fills r, whose values then point into the record.
func (h *Header) Parse(r *Record, record []byte) error {
	ok := true
	number := func() uint64 {
		n, size := binary.Uvarint(record)
		ok = ok && size > 0
		record = record[max(size, 0):]
		return n
	}
	*r = Record{ID: number(), Label: number(), Values: r.Values[:0]}
	if h.Edges {
		r.From, r.To = number(), number()
	}
	for ok && len(record) > 0 {
		tag, size := number(), number()
		if !ok || tag>>1 >= uint64(len(h.Keys)) || size > uint64(len(record)) {
			return ErrMalformed
		}
		v := Value{int(tag >> 1), tag&1 == 1, record[:size]}
		key := &h.Keys[tag>>1]
		ok = janus.IsBare(key.Type, v.Bare) && (v.Meta && key.Meta && !h.Edges && len(r.Values) > 0 || !v.Meta && key.Used)
		r.Values = append(r.Values, v)
		record = record[size:]
	}
	if !ok || r.Label >= uint64(len(h.Labels)) {
		return ErrMalformed
	}
	return nil
}

// ParseStart is ParseOwn for all but the values. It returns their bytes.
func (h *Header) ParseStart(r *Record, record []byte) (values []byte) {
	r.ID, record = nextNumber(record)
	r.Label, record = nextNumber(record)
	if h.Edges {
		r.From, record = nextNumber(record)
		r.To, record = nextNumber(record)
	}
	return record
}

// ParseOwn is Parse for a record that this process has made, and so need not check.
func (h *Header) ParseOwn(r *Record, record []byte) {
	rest := h.ParseStart(r, record)
	r.Values = r.Values[:0]
	for len(rest) > 0 {
		var tag uint64
		var bare []byte
		tag, rest = nextNumber(rest)
		bare, rest = janus.NextField(rest)
		r.Values = append(r.Values, Value{int(tag >> 1), tag&1 == 1, bare})
	}
}

func nextNumber(record []byte) (n uint64, rest []byte) {
	for i, c := range record {
		n |= uint64(c&0x7f) << (7 * uint(i) & 63)
		if c < 0x80 {
			return n, record[i+1:]
		}
	}
	return n, nil
}
