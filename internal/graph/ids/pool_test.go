package ids_test

import (
	"testing"

	"jgload/internal/graph/ids"
	"jgload/internal/janus"
)

func TestNumberingSkipsTheGapsOfAPool(t *testing.T) {
	numbering := ids.Pool{{Start: 1, Count: 2}, {Start: 11, Count: 1}, {Start: 21, Count: 2}}.Numbering(janus.IDLayout{}, janus.RelationIDs)
	for number, want := range []uint64{1, 2, 11, 21, 22} {
		if got := numbering.ID(uint64(number)); got != want {
			t.Errorf("ID(%d) = %d, want %d", number, got, want)
		}
	}
}
