//go:build long

package acceptance

import (
	"fmt"
	"net/http"
	"testing"

	"jgload/internal/testing/testservers"
)

const (
	// uncuttable is valid, but OpenSearch 2.19 cannot cut it into triangles. It takes it once the holes are parted.
	uncuttable = "POLYGON((0 0, 6 0, 6 6, 0 6, 0 0), (2 4, 5 3, 5 2, 2 4), (2 4, 3 1, 4 2, 2 4))"
	parted     = "POLYGON((0 0, 6 0, 6 6, 0 6, 0 0), (2 4, 5 3, 5 2, 2 4), (2.00001 3.99998, 3 1, 4 2, 2.00001 3.99998))"
)

func TestARestoreStopsAtASecondShape(t *testing.T) {
	t.Parallel()
	source := newGraph(t)
	source.applySchema(shapeKeys)
	source.load(0, source.file("v.csv", "~id,~label,set:Geoshape[]", "a,city,"+twoPoints))
	export, _ := source.export("export")
	g := newOpenSearchGraph(t)
	g.applySchema(shapeKeys + shapeIndexes)
	g.untouched(func() { g.restore(4, export).says("second shape", `"cities"`) })
}

func TestALoadNamesThePolygonThatTheServerRefuses(t *testing.T) {
	t.Parallel()
	g := newOpenSearchGraph(t)
	g.applySchema(shapeKeys + shapeIndexes)
	for key, engine := range map[string][]string{"a": nil, "b": byGremlin} {
		load := with(engine, g.file(key+".csv", "~id,~label,bkd", key+"1,city,"+onePoint, key+`,city,"`+uncuttable+`"`, key+"2,city,"+onePoint))
		failed := g.load(1, load...)
		vertex := `g.V().has('bulkLoader.vertex.id', '` + key + `')`
		failed.says(fmt.Sprintf("the vertex %d has", g.query(vertex + ".id()")[0]), `"cities"`, "Tessellate", "run the same command again")
		g.query(vertex + ".property('bkd', Geoshape.fromWkt('" + parted + "')).iterate()")
		g.load(0, load...)
		g.verifies()
	}
	g.answers(`g.V().has('city', 'bkd', geoWithin(Geoshape.box(-1, -1, 7, 7))).count()`, "6")
}

func newShapeFollower(t *testing.T) (f follower, job []string) {
	f = follower{newOpenSearchGraph(t), testservers.StartMySQL(t, testservers.MySQLOptions{Binlog: true, MariaDB: true}), "cities"}
	f.Empty(t)
	f.applySchema(shapeKeys + shapeIndexes)
	f.sql("CREATE TABLE places (id INT PRIMARY KEY, city INT, area TEXT, spot TEXT, KEY (city))")
	f.sql("INSERT INTO places VALUES (1, 1, '" + onePoint + "', '" + onePoint + "')")
	job = f.job(`
- table: places
  vertices:
    place: {label: city, key: bulkLoader.vertex.id, properties: {bulkLoader.vertex.id: city, bkd: area, list: spot}}`)
	f.catchUp(0, job)
	return f, job
}

func TestASyncReplacesShapesAndStopsAtASecondOne(t *testing.T) {
	t.Parallel()
	f, job := newShapeFollower(t)
	for _, area := range []string{aCollection, otherPoint} {
		f.sql("UPDATE places SET area = '" + area + "', spot = '" + area + "'")
		f.catchUp(0, job)
		f.verifies()
	}
	f.sql("INSERT INTO places VALUES (2, 1, '" + onePoint + "', '" + onePoint + "')")
	f.catchUp(4, job).says("second shape", `"cities"`, "doc_values")
	f.catchUp(3, job, "--max-errors", "1")
	f.answers(`g.V().values('bkd', 'list').toList()*.toString()`, "POINT (2 2) POINT (2 2)")
	f.verifies()
}

func TestASyncNamesThePolygonThatTheServerRefuses(t *testing.T) {
	t.Parallel()
	f, job := newShapeFollower(t)
	f.sql("UPDATE places SET area = '" + uncuttable + "'")
	f.catchUp(1, job).says(fmt.Sprintf("the vertex %d has", f.query("g.V().id()")[0]), "Tessellate", "--resnapshot")
	f.sql("UPDATE places SET area = '" + parted + "'")
	f.catchUp(0, job, "--resnapshot")
	f.verifies()
}

// The first try reaches one of two indexes. The second sends that the same shape again, beside the one that it has.
func TestARepeatAddsNoSecondShape(t *testing.T) {
	t.Parallel()
	f, job := newShapeFollower(t)
	f.applySchema("indexes: {areas: {keys: [bkd], backend: search, mappings: {bkd: BKD}}}")
	block := func(isOn bool) {
		f.Search.Request(t, http.MethodPut, "/"+f.Search.Index("areas")+"/_settings", map[string]any{"index.blocks.write": isOn}, nil)
	}
	f.sql("UPDATE places SET area = '" + otherPoint + "', spot = '" + otherPoint + "'")
	block(true)
	f.catchUp(1, job).says("blocked")
	block(false)
	f.catchUp(0, job)
	f.verifies()
}
