package edges

import (
	"encoding/binary"

	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/mapping"
)

// Update is an edge of the input, with the id of one stored edge that gets its values.
type Update struct {
	Edge
	Relation uint64
	// Changes is false if the stored edge had those values when it was matched.
	Changes bool
	seen    []byte // see packSeen
}

// Query finds the stored edge, once the mapping is bound to the graph's catalog.
func (u *Update) Query(m *mapping.Mapping) stored.EdgeQuery {
	return stored.EdgeQuery{Label: m.EdgeLabels.List[u.Label].Edge, From: u.From.ID(), To: u.To.ID(), Relation: u.Relation}
}

// packSeen gives a stored edge's time, and then a key's name and a value for each of its properties.
func packSeen(e stored.Edge) []byte {
	seen := binary.BigEndian.AppendUint64(nil, uint64(e.Time))
	for _, p := range e.Properties {
		seen = janus.AppendField(seen, []byte(p.Key.Name))
		seen = janus.AppendField(seen, p.Value)
	}
	return seen
}

// Seen returns the stored edge as it was matched. It is valid for as long as the Update is.
func (u Update) Seen(catalog *janus.Catalog) stored.Edge {
	e := stored.Edge{Relation: u.Relation, Time: int64(binary.BigEndian.Uint64(u.seen))}
	for rest := u.seen[8:]; len(rest) > 0; {
		var name, value []byte
		name, rest = janus.NextField(rest)
		value, rest = janus.NextField(rest)
		e.Properties = append(e.Properties, janus.Property{Key: catalog.Key(string(name)), Value: value})
	}
	return e
}

// AppendTo appends a record for ParseUpdate.
func (u *Update) AppendTo(dst []byte) []byte {
	var changes byte
	if u.Changes {
		changes = 1
	}
	dst = binary.BigEndian.AppendUint64(append(dst, changes), u.Relation)
	return u.Edge.appendTo(janus.AppendField(dst, u.seen))
}

// ParseUpdate gives one that points into the record.
func ParseUpdate(record []byte) Update {
	seen, edge := janus.NextField(record[9:])
	return Update{Edge: parse(edge), Relation: binary.BigEndian.Uint64(record[1:]), Changes: record[0] == 1, seen: seen}
}

// DrainUpdates yields the updates in some blocks and frees them. It stops at the first error.
func DrainUpdates(in *exchange.Stream, yield func(Update) error) error {
	for record := range in.Drain().All {
		if err := yield(ParseUpdate(record)); err != nil {
			return err
		}
	}
	return nil
}
