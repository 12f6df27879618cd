package formattest

import "jgload/parsers"

// TypedVertex is a line of GraphSON with values of many types.
const TypedVertex = `{"id":{"@type":"g:Int64","@value":1},"label":"P",` +
	`"inE":{"x":[{"id":{"@type":"janusgraph:RelationIdentifier","@value":{"relationId":"a-b"}},"outV":2}]},` +
	`"outE":{"y":[{"id":8,"inV":2,"properties":{"w":{"@type":"g:Double","@value":"NaN"},"l":{"@type":"g:List","@value":[1]},"z":null}}]},` +
	`"properties":{"at":[{"id":0,"value":"a","properties":{"since":{"@type":"g:Date","@value":-1000}}},{"id":1,"value":"b"}],` +
	`"u":[{"value":{"@type":"g:UUID","@value":"00000000-0000-0000-0000-000000000001"}}],` +
	`"p":[{"value":{"@type":"janusgraph:Geoshape","@value":` +
	`{"coordinates":[{"@type":"g:Double","@value":23.7},{"@type":"g:Double","@value":37.9}]}}}],` +
	`"t":[{"value":{"@type":"gx:OffsetDateTime","@value":"2007-12-03T10:15:30.5+01:00"}}],` +
	`"s":[{"value":{"@type":"g:Set","@value":[true,false]}}]}}`

// The start and the end of a GraphML file.
const (
	GraphMLKeys = `<graphml xmlns="http://graphml.graphdrawing.org/xmlns">` +
		`<key id="d0" for="node" attr.name="name" attr.type="string"><default>?</default></key>` +
		`<key id="d1" for="all" attr.name="w" attr.type="double"/><key id="d2" for="edge" attr.name="labelE"/>` +
		`<graph edgedefault="directed">` + "\n"
	GraphMLEnd = "</graph></graphml>\n"
)

// LinkMapping links the first identifier of a row to each of the others.
var LinkMapping = &parsers.Mapping{
	Vertices: []parsers.MappedVertex{
		{Name: "a", Label: parsers.Cell{Value: "A"}, Key: "a"},
		{Name: "b", Label: parsers.Cell{Value: "B"}, Key: "b"},
		{Name: "c", Key: "c", LookUp: true},
	},
	Edges: []parsers.MappedEdge{{Label: parsers.Cell{Value: "with"}, From: []string{"a", "b", "c"}, To: []string{"a", "b", "c"}}},
}

// ColumnsMapping makes a vertex with the key k, and a property for each of the other columns.
func ColumnsMapping(columns ...string) *parsers.Mapping {
	v := parsers.MappedVertex{Key: "k", Properties: []parsers.MappedProperty{}}
	for _, column := range columns {
		v.Properties = append(v.Properties, parsers.MappedProperty{Name: column, Cell: parsers.Cell{Column: column}})
	}
	return &parsers.Mapping{Vertices: []parsers.MappedVertex{v}}
}
