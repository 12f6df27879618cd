package janus

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"jgload/schema"
)

// IsBare reports whether some bytes are exactly one bare value of a type.
func IsBare(t schema.Type, bare []byte) bool {
	_, rest, err := splitBare(t, bare)
	return err == nil && len(rest) == 0
}

// ReadValue is the inverse of AppendValue, for bytes that pass IsBare. It is false of a String that is damaged or has
// half of a surrogate pair, for which it gives U+FFFD, and of a Geoshape that has no bytes.
func ReadValue(t schema.Type, bare []byte) (v Value, exact bool) {
	be := binary.BigEndian
	v.Type = t
	exact = true
	switch t {
	case schema.String:
		v.Bytes, exact = readString(bare)
	case schema.Character:
		v.Int = int64(be.Uint16(bare))
	case schema.Boolean:
		v.Int = int64(bare[0])
	case schema.Byte:
		v.Int = int64(int8(bare[0] ^ 0x80))
	case schema.Short:
		v.Int = int64(int16(be.Uint16(bare) ^ 0x8000))
	case schema.Integer:
		v.Int = readSigned(bare)
	case schema.Long, schema.Date:
		v.Int = int64(be.Uint64(bare) ^ signBit)
	case schema.Instant:
		v.Int, v.Nanos = int64(be.Uint64(bare)^signBit), int32(readSigned(bare[8:]))
	case schema.Float:
		v.Float = float64(math.Float32frombits(be.Uint32(bare)))
	case schema.Double:
		v.Float = math.Float64frombits(be.Uint64(bare))
	case schema.UUID:
		v.Bytes = bare
	case schema.Geoshape:
		if point, ok := bytes.CutPrefix(bare, pointHeader); ok {
			v.Lon, v.Float = math.Float64frombits(be.Uint64(point)), math.Float64frombits(be.Uint64(point[8:]))
			break
		}
		_, size := readUnsigned(bare)
		v.Bytes = bare[size:]
		exact = len(v.Bytes) > 0
	}
	return v, exact
}

// AppendString appends the text of a bare String, as ReadValue gives it. It allocates nothing for a short one without surrogates.
func AppendString(dst, bare []byte) (_ []byte, exact bool) {
	if bare[0] == stopBit|asciiHeader {
		dst = append(dst, bare[1:]...)
		dst[len(dst)-1] &^= stopBit
		return dst, true
	}
	if text, ok := plainText(bare); ok {
		return append(dst, text...), true
	}
	text, exact := readString(bare)
	return append(dst, text...), exact
}

// plainText returns the units of a bare String if they are just UTF-8, as they are without surrogates.
func plainText(bare []byte) (text []byte, ok bool) {
	_, size := readUnsigned(bare)
	return bare[size:], !IsGzipped(bare) && utf8.Valid(bare[size:])
}

func readString(bare []byte) (text []byte, exact bool) {
	if IsGzipped(bare) {
		text, err := unzip(bare, maxUnzipped)
		return text, err == nil && len(text) < maxUnzipped
	}
	if bare[0] == stopBit|asciiHeader {
		return AppendString(nil, bare)
	}
	if text, ok := plainText(bare); ok {
		return slices.Clone(text), true
	}
	wide := appendUTF16(nil, bare)
	units := make([]uint16, len(wide)/2)
	for i := range units {
		units[i] = binary.BigEndian.Uint16(wide[2*i:])
	}
	runes := utf16.Decode(units)
	return []byte(string(runes)), slices.Equal(utf16.Encode(runes), units)
}
