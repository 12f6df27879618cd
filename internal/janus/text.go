package janus

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/klauspost/compress/gzip"

	"jgload/schema"
)

// maxUnzipped is far above any String that a load takes.
const maxUnzipped = 256 << 20

func unzip(bare []byte, limit int64) ([]byte, error) {
	_, size := readUnsigned(bare)
	reader, err := gzip.NewReader(bytes.NewReader(bare[size:]))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(reader, limit))
}

// Canonical returns a bare value as AppendValue writes it. Only a long String can differ, by its compressor.
func Canonical(t schema.Type, bare []byte) []byte {
	if t == schema.String && IsGzipped(bare) {
		if text, err := unzip(bare, maxUnzipped); err == nil {
			return appendString(nil, text)
		}
	}
	return bare
}

// Text shows a bare value in a message. A long one is cut short.
func Text(t schema.Type, bare []byte) string { return TextUpTo(80, t, bare) }

// TextUpTo is Text for a value of which so many characters are shown.
func TextUpTo(shown int, t schema.Type, bare []byte) string {
	if !IsBare(t, bare) {
		return fmt.Sprintf("0x%.*x", shown/2, bare)
	}
	be := binary.BigEndian
	long := func() int64 { return int64(be.Uint64(bare) ^ signBit) }
	switch t {
	case schema.String:
		text := []rune(stringStart(bare, 4*int64(shown+1)))
		if len(text) > shown {
			return strconv.Quote(string(text[:shown])) + "…"
		}
		return strconv.Quote(string(text))
	case schema.Character:
		return strconv.QuoteRune(rune(be.Uint16(bare)))
	case schema.Boolean:
		return strconv.FormatBool(bare[0] != 0)
	case schema.Byte:
		return fmt.Sprint(int8(bare[0] ^ 0x80))
	case schema.Short:
		return fmt.Sprint(int16(be.Uint16(bare) ^ 0x8000))
	case schema.Integer:
		return fmt.Sprint(readSigned(bare))
	case schema.Long:
		return fmt.Sprint(long())
	case schema.Float:
		return fmt.Sprint(math.Float32frombits(be.Uint32(bare)))
	case schema.Double:
		return fmt.Sprint(math.Float64frombits(be.Uint64(bare)))
	case schema.Date:
		return time.UnixMilli(long()).UTC().Format(time.RFC3339Nano)
	case schema.Instant:
		return time.Unix(long(), readSigned(bare[8:])).UTC().Format(time.RFC3339Nano)
	case schema.UUID:
		return fmt.Sprintf("%x-%x-%x-%x-%x", bare[:4], bare[4:6], bare[6:8], bare[8:10], bare[10:])
	}
	if point, ok := bytes.CutPrefix(bare, pointHeader); ok {
		return fmt.Sprintf("POINT(%s %s)", Text(schema.Double, point[:8]), Text(schema.Double, point[8:]))
	}
	text, err := AppendShapeText(nil, bare)
	switch {
	case err != nil:
		return fmt.Sprintf("0x%.*x", shown/2, bare)
	case len(text) > shown:
		return string(text[:shown]) + "…"
	}
	return string(text)
}

// AppendShapeText appends a bare Geoshape as well-known text, with all its digits.
func AppendShapeText(dst, bare []byte) ([]byte, error) {
	v, exact := ReadValue(schema.Geoshape, bare)
	s, err := v.Shape()
	if !exact || err != nil {
		return dst, ErrMalformed
	}
	return s.AppendWKT(dst), nil
}

func stringStart(bare []byte, limit int64) string {
	if IsGzipped(bare) {
		text, _ := unzip(bare, limit) // damage shows as an empty text
		return string(text)
	}
	wide := appendUTF16(nil, bare)
	units := make([]uint16, len(wide)/2)
	for i := range units {
		units[i] = binary.BigEndian.Uint16(wide[2*i:])
	}
	return string(utf16.Decode(units))
}

// Values returns the bare values, one for each field, that a row of the index is for. It returns nil if it cannot read them.
func (ix *Index) Values(rowKey []byte) (values [][]byte) {
	_, size := readUnsigned(rowKey)
	for _, key := range ix.Fields {
		bare, _, err := splitBare(key.Type, rowKey[size:])
		if err != nil {
			return nil
		}
		values = append(values, bare)
		size += len(bare)
	}
	return values
}

// Text shows the values that a row of the index is for.
func (ix *Index) Text(rowKey []byte) string {
	var texts []string
	for i, bare := range ix.Values(rowKey) {
		texts = append(texts, ix.Fields[i].Name+"="+Text(ix.Fields[i].Type, bare))
	}
	if texts == nil {
		return Text(schema.Untyped, rowKey)
	}
	return strings.Join(texts, ", ")
}
