package gremlin

import (
	"fmt"
	"testing"
)

func FuzzDecodeReply(f *testing.F) {
	for _, result := range []string{
		`{"@type":"g:Int64","@value":9007199254740993}`,
		`{"@type":"g:Double","@value":"NaN"}`,
		`{"@type":"g:Map","@value":[{"@type":"g:List","@value":[1]},{"@type":"gx:Instant","@value":"1970-01-01T00:00:00Z"}]}`,
		`{"@type":"g:Vertex","@value":{"id":"a","properties":{"k":[{"@type":"g:VertexProperty","@value":{"label":"k","value":1}}]}}}`,
		`{"@type":"g:Edge","@value":{"id":{"@type":"janusgraph:RelationIdentifier","@value":{"relationId":"a-b-c-d"}},` +
			`"properties":{"k":{"@type":"g:Property","@value":{"key":"k","value":1}}}}}`,
		`{"@type":"g:Path","@value":{"labels":[["a"]],"objects":[{"@type":"janusgraph:Geoshape","@value":{"coordinates":[1,2.5]}}]}}`,
	} {
		f.Add([]byte(`{"status":{"code":200},"result":{"data":{"@type":"g:List","@value":[` + result + `]}}}`))
	}
	f.Add([]byte(`{"requestId":"a","status":{"code":597,"attributes":{"@type":"g:Map","@value":["exceptions",["E"]]}}}`))
	f.Fuzz(func(t *testing.T, message []byte) {
		r, err := decodeReply(message, false)
		// The String methods take whatever was decoded, and no small reply stands for a huge result.
		if printed := fmt.Sprint(r.data); err == nil && len(printed) > 100*len(message) {
			t.Errorf("%d bytes print as %d", len(message), len(printed))
		}
	})
}
