package edges

import "encoding/binary"

// Update is an edge of the input, with the id of one stored edge that gets its values.
type Update struct {
	Edge
	Relation uint64
	// Changes is false if the stored edge had those values when it was matched.
	Changes bool
}

func (l *lane) update(u Update) {
	record := binary.BigEndian.AppendUint64([]byte{0}, u.Relation)
	if u.Changes {
		record[0] = 1
	}
	l.updates.Append(u.appendTo(record))
}

// DrainUpdates yields one lane's updates and frees them. It stops at the first error.
func (s *Set) DrainUpdates(lane int, yield func(Update) error) error {
	for record := range s.lanes[lane].updates.Drain().All {
		if err := yield(Update{Edge: parse(record[9:]), Relation: binary.BigEndian.Uint64(record[1:]), Changes: record[0] == 1}); err != nil {
			return err
		}
	}
	return nil
}
