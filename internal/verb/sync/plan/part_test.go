package plan

import (
	"reflect"
	"testing"

	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
)

func FuzzAPartReadsAsItWasWritten(f *testing.F) {
	f.Add([]byte("g"), "v8", uint64(8))
	f.Fuzz(func(t *testing.T, data []byte, text string, number uint64) {
		data = append([]byte{0}, data...)
		want := Part{
			changes: data, marks: []ledger.Cell{{Key: text, Column: "0.a", Value: "h"}},
			bare: []bareVertex{{number, number + 1, text, data}}, sample: []deletedCell{{janus.GraphIndex, data, data}},
		}
		if got := Decode(want.encode()); !reflect.DeepEqual(got, want) {
			t.Errorf("it reads as %+v", got)
		}
	})
}

func TestAPlanOfVersion1IsAPart(t *testing.T) {
	if at, hasCells := Decode([]byte("c\x00\x00\x00\x00\x00\x00\x01\x01")).timeOfCells(); at != 257 || !hasCells {
		t.Errorf("its time is %d, %v", at, hasCells)
	}
}
