package graphson_test

import (
	"testing"

	"jgload/internal/format/formattest"
	"jgload/parsers"
)

// FuzzShapes checks that no value upsets the reading of shapes. Package acceptance has those that JanusGraph writes.
func FuzzShapes(f *testing.F) {
	f.Add(`{"@type":"janusgraph:Geoshape","@value":{"geometry":{"@type":"g:Map","@value":["type","Circle","coordinates",[1,2],"radius",5]}}}`)
	f.Add(`{"@class":"org.janusgraph.core.attribute.Geoshape","coordinates":["[D",[2.5,1.0]]}`)
	f.Add(`{"type":"Polygon","coordinates":[[[170,0],[170,1],[-170,1],[-170,0],[170,0]]]}`)
	f.Fuzz(func(t *testing.T, value string) {
		path := formattest.WriteFile(t, `{"@class":"java.util.HashMap","id":1,"properties":{"a":[{"value":`+value+`}]}}`)
		_, _ = formattest.Inspect(t, path, parsers.GraphSON, parsers.Options{})
	})
}
