package binlog

import (
	"encoding/json"
	"reflect"
	"testing"
)

func FuzzSpacingKeepsADocument(f *testing.F) {
	f.Add(`a,"b":\`, "<\\u003c>\u2028")
	f.Fuzz(func(t *testing.T, key, value string) {
		compact, _ := json.Marshal(map[string]any{key: []any{value, 1}})
		var want, got any
		json.Unmarshal(compact, &want)
		if err := json.Unmarshal(spaced(compact), &got); err != nil || !reflect.DeepEqual(want, got) {
			t.Errorf("%s became %s: %v", compact, spaced(compact), err)
		}
	})
}
