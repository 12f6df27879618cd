package extract

import (
	"slices"
	"time"

	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/store"
	"jgload/internal/work"
	"jgload/schema"
)

// An expiry is a time in seconds since 1970, or one of these.
const (
	never   = janus.NeverExpires
	unknown = -1 // the schema gives the cell a TTL, and the server does not say how much of it is left
)

var errUnknownTTL = work.Refuse("the graph has elements with a TTL, and the server does not say how long each has left, " +
	"so a restore would bring back those that have expired; nothing was exported. Export from Cassandra, without --server-only, " +
	"or set storage.meta.edgestore.ttl=true if the backend has it. With --full-ttl, a restore gives each its whole TTL again")

// dater works out when cells expire.
type dater struct {
	isWanted       bool // the records are to have expiries
	expiringLabels bool // some vertex label has a TTL

	// Of the latest cell.
	expires      int64
	schemaHasTTL bool
}

func newDater(catalog *janus.Catalog, isWanted bool) dater {
	hasTTL := func(l *janus.VertexLabel) bool { return l.TTL > 0 }
	return dater{isWanted: isWanted, expiringLabels: slices.ContainsFunc(catalog.VertexLabels, hasTTL)}
}

// read takes a cell in the row of a vertex, with the seconds that it has left.
func (d *dater) read(vertex uint64, r *janus.Relation, ttl int) {
	// A vertex's TTL passes to its properties and edges. Only a static one can have it.
	atStatic := rules.IsStatic(vertex) || r.Kind == janus.EdgeCell && rules.IsStatic(r.Other)
	d.schemaHasTTL = r.Type != nil && r.Type.TTL > 0 || atStatic && d.expiringLabels
	switch {
	case ttl > 0:
		d.expires = time.Now().Unix() + int64(ttl)
	case ttl == store.UnknownTTL && d.schemaHasTTL:
		d.expires = unknown
	}
}

// value is the bare expiry that the latest cell's record gets, or nil. A cell that is older than its type's TTL gets one
// too, which says that it never expires.
func (d *dater) value() ([]byte, error) {
	switch {
	case !d.isWanted || d.expires == never && !d.schemaHasTTL:
		return nil, nil
	case d.expires == unknown:
		return nil, errUnknownTTL
	}
	return janus.AppendValue(nil, &janus.Value{Type: schema.Long, Int: d.expires}), nil
}
