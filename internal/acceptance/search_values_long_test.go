//go:build long

package acceptance

import (
	"testing"

	"jgload/internal/testing/testservers"
)

func TestASyncStopsAtAValueThatTheIndexWouldRefuse(t *testing.T) {
	t.Parallel()
	f := follower{newOpenSearchGraph(t), testservers.StartMySQL(t, testservers.MySQLOptions{Binlog: true, MariaDB: true}), "cities"}
	f.Empty(t)
	f.applySchema(sizesSchema + sizesIndexes)
	f.sql("CREATE TABLE places (id INT PRIMARY KEY, kind TEXT, size TEXT); INSERT INTO places VALUES (1, 'city', '1')")
	job := f.job(`
- table: places
  vertices:
    place: {label: {column: kind}, key: bulkLoader.vertex.id, properties: {bulkLoader.vertex.id: id, size: size}}`)
	f.catchUp(0, job)
	f.sql("INSERT INTO places VALUES (2, 'town', 'NaN'); INSERT INTO places VALUES (3, 'city', 'NaN')")
	f.catchUp(4, job).says(`"cities"`, "finite")
	f.holds("city:1 size=1.0", "town:2 size=NaN")
	f.verifies()
}
