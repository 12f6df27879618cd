//go:build servers

package acceptance

import "testing"

const (
	shapeKeys = `
vertexLabels: [city, town]
edgeLabels: {road: {}}
propertyKeys:
  bulkLoader.vertex.id: {type: String}
  bkd: {type: Geoshape}
  tree: {type: Geoshape}
  list: {type: Geoshape, cardinality: LIST}
  set: {type: Geoshape, cardinality: SET}
  many: {type: Geoshape, cardinality: SET}
indexes:
  byKey: {keys: [bulkLoader.vertex.id], unique: true}
`
	shapeIndexes = `
  cities:
    keys: [bkd, tree, list, set, many]
    label: city
    backend: search
    mappings: {bkd: BKD, tree: PREFIX_TREE, list: BKD, set: BKD, many: BKD}
    parameters: {many: {"%` + "`custom%`" + `doc_values": false}}
  roads: {element: edge, keys: [bkd], backend: search, mappings: {bkd: BKD}}
`
	onePoint, otherPoint = "POINT(1 1)", "POINT(2 2)"
	twoPoints            = onePoint + ";" + otherPoint
	aCollection          = "GEOMETRYCOLLECTION(POINT(3 3))"
)

func TestASecondShapeThatOpenSearchWouldRefuseIsABadRecord(t *testing.T) {
	t.Parallel()
	g := newOpenSearchGraph(t)
	cure := []string{"second shape", `"cities"`, "doc_values"}
	vertices := g.file("v.csv", "~id,~label,list:Geoshape[],set:Geoshape[],many:Geoshape[]",
		"a,city,"+onePoint+","+onePoint+";"+onePoint+","+twoPoints,
		"b,town,"+twoPoints+","+twoPoints+",",
		"c,city,"+onePoint+";"+onePoint+",,", // within a record
		"d,city,,"+onePoint+",",
		"d,city,,"+otherPoint+",", // across records
		"d,city,,"+onePoint+",",
		"e,,,"+twoPoints+",",
		"e,city,,,", // by the label that it gives
		"f,city,,,")
	load := []string{vertices, "--schema", g.file("schema.yaml", shapeKeys+shapeIndexes), "--on-duplicate-vertex", "merge"}
	g.load(4, load...).saysAt("v.csv:4", cure...)
	g.load(3, with(load, "--max-errors", "3")...)
	g.rejected("v.csv:4", "v.csv:6", "v.csv:9")

	update := g.file("update.csv", "~id,set", "a,"+onePoint, "b,POINT(3 3)", "d,"+otherPoint, "f,"+otherPoint)
	g.load(3, with(updating, update, "--max-errors", "1")...).reports(counts{Existing: 3, Rejected: 1}, counts{})
	g.rejected("update.csv:4")
	// An array replaces a LIST, and a single value joins it.
	g.file("array.jsonl", `{"id": "a", "list": ["`+otherPoint+`"]}`)
	job := g.file("job.yaml", `sources: [{file: array.jsonl, vertices: {v: {label: city, key: bulkLoader.vertex.id, `+
		`properties: {bulkLoader.vertex.id: id, list: list}}}}]`)
	g.load(0, with(updating, "--job", job)...)
	g.answers("g.V().hasLabel('city').values('list').toList()*.toString()", "POINT (2 2)")
	g.load(4, with(updating, g.file("value.csv", "~id,list", "a,"+otherPoint), "--engine", "gremlin")...).saysAt("value.csv:2", cure...)
	g.verifies()
}

// The search server merges JanusGraph's update with the stored document, and shapes of different kinds have different members.
func TestTheServerReplacesAShapeByOneOfAnotherKind(t *testing.T) {
	t.Parallel()
	g := newOpenSearchGraph(t)
	g.applySchema(shapeKeys + shapeIndexes)
	const circle = `"BUFFER(POINT(3 3), 0.01)"`
	load := func(a, b, c string) {
		vertices := g.file("v.csv", "~id,~label,bkd,tree", "a,city,"+a+",", "b,city,,"+b, "c,city,,"+c)
		edges := g.file("e.csv", "~from,~to,~label,bkd", "a,b,road,"+a)
		g.load(0, with(updating, vertices, edges, "--engine", "gremlin")...)
	}
	checks := func() {
		if v := g.verify(0); v.UncheckedCells != 1 {
			t.Errorf("want only the document with the circle to be unchecked: %+v", v)
		}
	}
	load(onePoint, onePoint, "")
	load(onePoint, aCollection, circle) // the server would refuse none of these, so no failure has the documents written whole
	checks()
	load(aCollection, circle, onePoint)
	checks()
	g.answers(`g.V().has('city', 'tree', geoWithin(Geoshape.box(0, 0, 2, 2))).values('bulkLoader.vertex.id').toList()`, "c")
}
