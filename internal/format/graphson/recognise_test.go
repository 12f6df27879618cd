package graphson_test

import (
	"testing"

	"jgload/internal/format"
	"jgload/internal/format/formattest"
	"jgload/internal/format/graphson"
)

func TestOnlyGraphSONIsRecognised(t *testing.T) {
	for text, want := range map[string]bool{
		formattest.TypedVertex:                                            true,
		`{"id":1,"label":"a"} {"id":2,"label":"b"}`:                       true,
		`{"id":1} {"id":2,"properties":{"a":[{"value":1}]}}`:              true,
		`{"id":1,"name":"refused later","outE":{"x":[{"id"`:               true,
		`{"vertices":[{"id":1,"type":"vertex"}]}`:                         true,
		`{"@class":"java.util.HashMap","id":1}`:                           true,
		`{"@type":"tinker:graph","@value":{}}`:                            true,
		`{"id":1,"label":"person","name":"Ann"}`:                          false,
		`[{"id":1,"label":"person"},{"id":2,"name":"Ann"}]`:               false,
		`{"id":1,"type":"person"}`:                                        false,
		`{"id":1,"properties":{"name":"Ann"}}`:                            false,
		`{"id":1,"properties":{"tags":["a"]}}`:                            false,
		`{"id":1,"properties":{"a":[{"value":1}]},"name":"Ann"}`:          false,
		`{"id":1,"label":"A"} {"id":2,"label":"B"} {"id":3,"label":"C"}`:  false,
		`{"type":"node","id":"0","labels":["A"],"properties":{"name":1}}`: false,
		`{"source":1,"target":2}`:                                         false,
		`{"id":1,"text":"the head ends he`:                                false,
		`{"@type":"Person","id":1}`:                                       false,
		`[[1,2]]`:                                                         false,
	} {
		head := &format.Head{Text: []byte(text), Lines: []format.Line{{Text: []byte(text)}}}
		if got := graphson.Recognise(head); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}
