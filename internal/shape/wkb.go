package shape

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
)

// The flags that PostGIS adds to the number of a kind. ISO adds 1000 for Z, 2000 for M and 3000 for both.
const (
	flagZ    = 1 << 31
	flagM    = 1 << 30
	flagSRID = 1 << 29
)

var errBinary = errors.New("expected a Geoshape, but the bytes are not those of one")

// byteReader reads WKB and the stored form. Its first error stands, and ends the bytes.
type byteReader struct {
	rest   []byte
	little bool    // the byte order
	parser *Parser // checks what users give; nil for what JanusGraph has stored
	err    error
}

func (r *byteReader) fail(err error) {
	if r.err == nil && err != nil {
		r.err, r.rest = err, nil
	}
}

func (r *byteReader) unsigned(size int) (n uint64) {
	if len(r.rest) < size {
		r.fail(errBinary)
		return 0
	}
	for i, b := range r.rest[:size] {
		if r.little {
			n |= uint64(b) << (8 * i)
		} else {
			n = n<<8 | uint64(b)
		}
	}
	r.rest = r.rest[size:]
	return n
}

func (r *byteReader) float() float64 { return math.Float64frombits(r.unsigned(8)) }

// each reads a count, and then calls read so often.
func (r *byteReader) each(read func()) {
	for n := r.unsigned(4); n > 0 && r.err == nil; n-- {
		read()
	}
}

// end returns the first error, or one for bytes that are left.
func (r *byteReader) end() error {
	if len(r.rest) > 0 {
		return errBinary
	}
	return r.err
}

func (r *byteReader) place(more int) Place {
	at := Place{r.float(), r.float()}
	for range more {
		r.float()
	}
	if r.parser != nil && math.IsNaN(at.Lon) {
		r.fail(errEmpty)
	} else if r.parser != nil {
		r.fail(r.parser.addPlace(at, more))
	}
	return at
}

// wkb reads a geometry of the wanted kind, or if that is 0, of any.
func (r *byteReader) wkb(wanted Kind, depth int) Shape {
	order := r.unsigned(1)
	if order > 1 {
		r.fail(errBinary)
	}
	r.little = order == 1
	return r.geometry(wanted, depth)
}

// geometry reads WKB after its byte order.
func (r *byteReader) geometry(wanted Kind, depth int) Shape {
	kind, more := r.header()
	if wanted != 0 && kind != wanted {
		r.fail(errBinary)
	}
	if kind == Collection && depth >= MaxDepth {
		r.fail(errDeep)
	}
	s := r.body(kind, more, depth)
	if r.parser == nil || r.err != nil {
		return s
	}
	var err error
	switch {
	case wanted != 0:
		err = checkCounts(s) // at once, so that parts without points cannot pile up
	case kind == Collection && len(s.Parts) > 0:
		s, err = collect(s.Parts)
	default:
		s, err = finish(s)
	}
	r.fail(err)
	return s
}

// header returns the kind, and how many coordinates a point has beyond two.
func (r *byteReader) header() (kind Kind, more int) {
	code := r.unsigned(4)
	if code&flagSRID != 0 && !isDegrees(float64(r.unsigned(4))) {
		r.fail(errSystem)
	}
	plain := code &^ (flagZ | flagM | flagSRID)
	if plain >= 4000 || plain%1000 == 0 || plain%1000 > uint64(Collection) {
		r.fail(errBinary)
		return Point, 0
	}
	return Kind(plain % 1000), int((plain/1000+1)/2 + code/flagZ + code/flagM%2)
}

func (r *byteReader) body(kind Kind, more, depth int) Shape {
	s := Shape{Kind: kind}
	switch kind {
	case Point:
		s.At = r.place(more)
	case Line:
		r.each(func() { s.Places = append(s.Places, r.place(more)) })
		if r.parser != nil && len(s.Places) == 0 {
			r.fail(errEmpty)
		}
	case Polygon:
		r.each(func() { s.Parts = append(s.Parts, r.body(Line, more, depth)) })
	case Collection:
		r.each(func() { s.Parts = append(s.Parts, r.wkb(0, depth+1)) })
	default:
		r.each(func() { s.Parts = append(s.Parts, r.wkb(partKinds[kind], depth)) })
	}
	return s
}

// isHex tells by its start that a text is no WKT. PostgreSQL writes \x before bytes.
func isHex(text []byte) bool {
	return text[0] == '0' || text[0] == '\\' || len(text) > 1 && text[1] >= '0' && text[1] <= '9'
}

// readHex takes WKB, PostGIS's EWKB, and MySQL's form, which is WKB after an SRID.
func (p Parser) readHex(text []byte) (Shape, error) {
	wkb, err := hex.AppendDecode(nil, bytes.TrimPrefix(bytes.TrimPrefix(text, []byte(`\x`)), []byte("0x")))
	if err != nil || len(wkb) < 9 {
		return Shape{}, errUnknown
	}
	// MySQL writes little-endian WKB. The big-endian WKB of a point may start in the same way, but has 21 bytes.
	afterSRID := wkb[4] == 1 && binary.LittleEndian.Uint32(wkb[5:])-1 < uint32(Collection) && len(wkb) != 21
	if afterSRID && !isDegrees(float64(binary.LittleEndian.Uint32(wkb))) {
		return Shape{}, errSystem
	}
	if afterSRID {
		wkb = wkb[4:]
	}
	r := byteReader{rest: wkb, parser: &p}
	s := r.wkb(0, 0)
	return s, r.end()
}

// appendGeometry writes big-endian WKB without the byte that says so.
func (s Shape) appendGeometry(dst []byte) []byte {
	return s.appendBody(binary.BigEndian.AppendUint32(dst, uint32(s.Kind)))
}

func (s Shape) appendBody(dst []byte) []byte {
	if s.Kind == Point {
		return appendFloats(dst, s.At.Lon, s.At.Lat)
	}
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(s.Places)+len(s.Parts)))
	for _, at := range s.Places {
		dst = appendFloats(dst, at.Lon, at.Lat)
	}
	for _, part := range s.Parts {
		if s.Kind == Polygon {
			dst = part.appendBody(dst)
		} else {
			dst = part.appendGeometry(append(dst, 0))
		}
	}
	return dst
}

func appendFloats(dst []byte, floats ...float64) []byte {
	for _, x := range floats {
		dst = binary.BigEndian.AppendUint64(dst, math.Float64bits(x))
	}
	return dst
}
