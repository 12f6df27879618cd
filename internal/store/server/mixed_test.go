package server

import (
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"jgload/internal/store"
)

func FuzzElementOf(f *testing.F) {
	for _, seed := range []string{"360", "odxqo-360-2dx-6e0", "Sname", "", "-", "zzzzzzzzzzzzzzzz"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, document string) {
		id := store.ElementNamed(document).DocumentID()
		if id > 0 && !strings.HasPrefix(strings.TrimLeft(document, "0"), strconv.FormatUint(id, 36)) {
			t.Errorf("%q is read as %d", document, id)
		}
	})
}

func TestAwaitWaitsForARefreshButNotForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		// A third of the documents shows after each half minute.
		count := func() (int64, error) { return min(int64(time.Since(began)/(30*time.Second)), 3), nil }
		for _, want := range []int64{3, 4} {
			err := await(t.Context(), want, count)
			if got, _ := count(); got != 3 || err != nil {
				t.Errorf("waiting for %d documents found %d: %v", want, got, err)
			}
		}
	})
}
