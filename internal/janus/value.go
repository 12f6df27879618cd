package janus

import (
	"encoding/binary"
	"math"

	"jgload/internal/shape"
	"jgload/schema"
)

// Value is one property value. Its Type says which of the other fields hold it.
type Value struct {
	Type   schema.Type
	Stored bool    // Bytes is the value as JanusGraph stores it, and Type is Untyped
	Nanos  int32   // Instant: 0 to 999,999,999
	Int    int64   // integers; Boolean: 0 or 1; Character: a UTF-16 unit; Date: epoch milliseconds; Instant: epoch seconds
	Float  float64 // Float, Double; Geoshape: the latitude of a point
	Lon    float64 // Geoshape: the longitude
	Bytes  []byte  // String: valid UTF-8; UUID: 16 bytes; a Geoshape that is no point: what Shape.AppendStored writes
}

// IsShape reports whether the value is a Geoshape other than a point.
func (v *Value) IsShape() bool { return v.Type == schema.Geoshape && len(v.Bytes) > 0 }

// Shape returns a Geoshape. It fails only for damaged bytes.
func (v *Value) Shape() (shape.Shape, error) {
	if v.IsShape() {
		return shape.ReadStored(v.Bytes)
	}
	return shape.Shape{Kind: shape.Point, At: shape.Place{Lon: v.Lon, Lat: v.Float}}, nil
}

const signBit = 1 << 63

// pointHeader starts a Geoshape that is a point: its length, its version and its kind.
var pointHeader = []byte{0x92, 0x01, 0x01}

// AppendValue appends the bare form of v: the one in index keys, from which the other forms follow.
func AppendValue(dst []byte, v *Value) []byte {
	switch v.Type {
	case schema.String:
		return appendString(dst, v.Bytes)
	case schema.Integer:
		return appendSigned(dst, v.Int)
	case schema.Long, schema.Date:
		return binary.BigEndian.AppendUint64(dst, uint64(v.Int)^signBit)
	case schema.Boolean:
		return append(dst, byte(v.Int))
	case schema.Byte:
		return append(dst, byte(v.Int)^0x80)
	case schema.Short:
		return binary.BigEndian.AppendUint16(dst, uint16(v.Int)^0x8000)
	case schema.Character:
		return binary.BigEndian.AppendUint16(dst, uint16(v.Int))
	case schema.Float:
		if math.IsNaN(v.Float) {
			return binary.BigEndian.AppendUint32(dst, 0x7fc00000)
		}
		return binary.BigEndian.AppendUint32(dst, math.Float32bits(float32(v.Float)))
	case schema.Double:
		return appendDouble(dst, v.Float)
	case schema.Instant:
		return appendSigned(binary.BigEndian.AppendUint64(dst, uint64(v.Int)^signBit), int64(v.Nanos))
	case schema.UUID:
		return append(dst, v.Bytes...)
	case schema.Geoshape:
		if v.IsShape() {
			return append(appendUnsigned(dst, uint64(len(v.Bytes))), v.Bytes...)
		}
		return appendDouble(appendDouble(append(dst, pointHeader...), v.Lon), v.Float)
	}
	if v.Stored {
		return append(dst, v.Bytes...)
	}
	panic("janus: a value has no type")
}

// appendDouble writes Java's NaN rather than Go's, since index keys compare bytes.
func appendDouble(dst []byte, f float64) []byte {
	if math.IsNaN(f) {
		return binary.BigEndian.AppendUint64(dst, 0x7ff8000000000000)
	}
	return binary.BigEndian.AppendUint64(dst, math.Float64bits(f))
}

// appendNullable writes a bare value, or the absence of one, as cells hold it.
func appendNullable(dst []byte, t schema.Type, bare []byte) []byte {
	switch {
	case t == schema.String && bare == nil:
		return append(dst, stopBit)
	case t == schema.String:
		return append(dst, bare...)
	case bare == nil:
		return append(dst, 0xff)
	}
	return append(append(dst, 0), bare...)
}

// appendOrdered writes a bare value so that bytes sort as values do.
func appendOrdered(dst []byte, t schema.Type, bare []byte) []byte {
	if bare == nil {
		return append(dst, 0xff)
	}
	dst = append(dst, 0)
	switch t {
	case schema.String:
		return append(appendUTF16(dst, bare), 0, 0)
	case schema.Integer:
		return binary.BigEndian.AppendUint32(dst, uint32(readSigned(bare))^1<<31)
	case schema.Float, schema.Double:
		start := len(dst)
		dst = append(dst, bare...)
		if bare[0]&0x80 != 0 {
			invert(dst[start:])
		} else {
			dst[start] |= 0x80
		}
		return dst
	}
	return append(dst, bare...)
}

func invert(b []byte) {
	for i := range b {
		b[i] = ^b[i]
	}
}

var fixedSizes = [...]int{
	schema.Boolean: 1, schema.Byte: 1, schema.Short: 2, schema.Character: 2, schema.Float: 4,
	schema.Long: 8, schema.Date: 8, schema.Double: 8, schema.UUID: 16, schema.Geoshape: 0,
}

// splitBare splits a bare value off b.
func splitBare(t schema.Type, b []byte) (bare, rest []byte, err error) {
	size := fixedSizes[t]
	switch t {
	case schema.Untyped:
		return nil, nil, ErrUncovered
	case schema.String:
		size = stringSize(b)
	case schema.Integer:
		_, size = readUnsigned(b)
	case schema.Instant:
		if _, nanos := readUnsigned(b[min(8, len(b)):]); nanos > 0 {
			size = 8 + nanos
		}
	case schema.Geoshape:
		if length, n := readUnsigned(b); length <= uint64(len(b)) {
			size = n + int(length)
		}
	}
	if size == 0 || size > len(b) {
		return nil, nil, ErrMalformed
	}
	return b[:size], b[size:], nil
}

// splitNullable is the inverse of appendNullable.
func splitNullable(t schema.Type, b []byte) (bare, rest []byte, err error) {
	switch {
	case t == schema.Untyped:
		return nil, nil, ErrUncovered
	case len(b) == 0:
		return nil, nil, ErrMalformed
	case t == schema.String && b[0] == stopBit, t != schema.String && b[0] == 0xff:
		return nil, b[1:], nil
	case t == schema.String:
		return splitBare(t, b)
	case b[0] == 0:
		return splitBare(t, b[1:])
	}
	return nil, nil, ErrMalformed
}

// SingleValue returns the bare value in the cell of a single-valued property. It is false if the cell is malformed.
func SingleValue(t schema.Type, cell []byte) ([]byte, bool) {
	bare, _, _ := splitNullable(t, cell)
	return bare, bare != nil
}
