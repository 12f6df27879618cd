package shape

import "encoding/binary"

// JanusGraph 0.6 to 1.1 store a shape by the codec of Spatial4j 0.8. Numbers are big-endian.
//
//	stored   = 0 geometry | 1 tagged
//	tagged   = 1 lon lat | 2 west east south north | 3 lon lat degrees | 4 0 count tagged… | 5 geometry
//	geometry = WKB without its first byte
const (
	tagPoint = iota + 1
	tagBox
	tagCircle
	tagCollection
	tagGeometry
)

// maxStoredDepth is for shapes that others have stored. It only keeps damaged bytes from using up the stack.
const maxStoredDepth = 1000

// AppendStored writes the shape as JanusGraph does, but for the length that goes before it.
func (s Shape) AppendStored(dst []byte) []byte {
	if s.Kind.isGeometry() {
		return s.appendGeometry(append(dst, 0))
	}
	return s.appendTagged(append(dst, 1))
}

func (s Shape) appendTagged(dst []byte) []byte {
	switch s.Kind {
	case Point:
		return appendFloats(append(dst, tagPoint), s.At.Lon, s.At.Lat)
	case Box:
		return appendFloats(append(dst, tagBox), s.At.Lon, s.To.Lon, s.At.Lat, s.To.Lat)
	case Circle:
		return appendFloats(append(dst, tagCircle), s.At.Lon, s.At.Lat, s.Radius)
	case Collection:
		dst = binary.BigEndian.AppendUint32(append(dst, tagCollection, 0), uint32(len(s.Parts)))
		for _, part := range s.Parts {
			dst = part.appendTagged(dst)
		}
		return dst
	}
	return s.appendGeometry(append(dst, tagGeometry))
}

// ReadStored is the inverse of AppendStored. It also reads shapes that a Parser refuses, such as empty ones.
func ReadStored(stored []byte) (Shape, error) {
	r := byteReader{rest: stored}
	var s Shape
	if r.unsigned(1) == 0 {
		s = r.geometry(0, 0)
	} else {
		s = r.tagged(0)
	}
	return s, r.end()
}

func (r *byteReader) tagged(depth int) (s Shape) {
	switch r.unsigned(1) {
	case tagPoint:
		return Shape{Kind: Point, At: r.place(0)}
	case tagBox:
		west, east := r.float(), r.float()
		south, north := r.float(), r.float()
		return Shape{Kind: Box, At: Place{west, south}, To: Place{east, north}}
	case tagCircle:
		return Shape{Kind: Circle, At: r.place(0), Radius: r.float()}
	case tagCollection:
		if r.unsigned(1) != 0 || depth == maxStoredDepth {
			r.fail(errBinary)
		}
		s.Kind = Collection
		r.each(func() { s.Parts = append(s.Parts, r.tagged(depth+1)) })
		return s
	case tagGeometry:
		return r.geometry(0, 0)
	}
	r.fail(errBinary)
	return s
}
