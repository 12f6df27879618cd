package gremlinengine

import (
	"encoding/binary"
	"time"

	"jgload/internal/janus"
)

// expiringMark starts a record that has an expiry. That follows in 8 bytes, and then the record as it would be without.
const expiringMark = 'x'

// Expired counts the elements that were not sent, since their time had run out.
type Expired struct{ Vertices, Edges int64 }

// drops reports whether a record has expired, and counts it if so.
func (e *Expired) drops(record []byte) bool {
	if record[0] != expiringMark {
		return false
	}
	expires := int64(binary.BigEndian.Uint64(record[1:]))
	if expires == janus.NeverExpires || expires > time.Now().Unix() {
		return false
	}
	if record[9] == 'v' {
		e.Vertices++
	} else {
		e.Edges++
	}
	return true
}
