package elements

import (
	"encoding/binary"
	"slices"
	"time"

	"jgload/internal/janus"
)

// expiringMark starts a record that has an expiry. That follows in 8 bytes, and then the record as it would be without.
const expiringMark = 'x'

// markExpiry moves the expiry among the open record's properties, if there is one, to its start.
func (e *encoder) markExpiry() {
	i := slices.IndexFunc(e.properties, func(p janus.Property) bool { return p.Key == janus.ExpiryKey })
	if i < 0 {
		return
	}
	e.record = append(appendExpiry([]byte{expiringMark}, e.properties[i]), e.record...)
	e.properties = slices.Delete(e.properties, i, i+1)
}

// markValueExpiry appends the expiry among a value's meta-properties, if there is one, and returns the others.
func (e *encoder) markValueExpiry(meta []janus.Property) []janus.Property {
	if len(meta) == 0 || meta[0].Key != janus.ExpiryKey { // whose id, 0, sorts first
		return meta
	}
	e.record = appendExpiry(binary.BigEndian.AppendUint64(e.record, 0), meta[0])
	return meta[1:]
}

func appendExpiry(dst []byte, expiry janus.Property) []byte {
	value, _ := janus.ReadValue(expiry.Key.Type, expiry.Value)
	return binary.BigEndian.AppendUint64(dst, uint64(value.Int))
}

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
