package export

import (
	"slices"
	"time"

	"jgload/internal/archive"
	"jgload/internal/janus"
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

func hasExpiringLabel(catalog *janus.Catalog) bool {
	return slices.ContainsFunc(catalog.VertexLabels, func(l *janus.VertexLabel) bool { return l.TTL > 0 })
}

// dateCell sets the expiry of the cell that is being read.
func (s *scanner) dateCell(c *store.Cell, r *janus.Relation) {
	// A vertex's TTL passes to its properties and edges. Only a static one can have it.
	atStatic := janus.NamespaceOf(s.id) == janus.StaticIDs || r.Kind == janus.EdgeCell && janus.NamespaceOf(r.Other) == janus.StaticIDs
	s.schemaHasTTL = r.Type != nil && r.Type.TTL > 0 || atStatic && s.expiringLabels
	switch {
	case c.TTL > 0:
		s.expires = time.Now().Unix() + int64(c.TTL)
	case c.TTL == store.UnknownTTL && s.schemaHasTTL:
		s.expires = unknown
	}
}

// appendExpiry adds the cell's expiry to a record, as the value of the last of the keys. A cell that is older than its
// type's TTL gets one too, which says that it never expires.
func (s *scanner) appendExpiry(record []byte, keys []archive.Key, meta bool) ([]byte, error) {
	s.expiring = s.expiring || s.expires != never
	switch {
	case !s.opt.Expiries || s.expires == never && !s.schemaHasTTL:
		return record, nil
	case s.expires == unknown:
		return nil, errUnknownTTL
	}
	key := &keys[len(keys)-1]
	key.Used, key.Meta = key.Used || !meta, key.Meta || meta
	bare := janus.AppendValue(nil, &schema.Value{Type: schema.Long, Int: s.expires})
	return archive.AppendValue(record, archive.Value{Key: len(keys) - 1, Meta: meta, Bare: bare}), nil
}
