//go:build servers

package schema

import (
	"fmt"
	"strings"
	"testing"
)

func TestUniqueIndexOverEqualValuesIsRefused(t *testing.T) {
	t.Parallel()
	server, graph := open(t)
	mustApply(t, graph, `
vertexLabels: {person: {}, robot: {}, hub: {partitioned: true}}
propertyKeys: {name: {type: String}, age: {type: Integer}, tags: {type: Long, cardinality: LIST}, serial: {type: Long}}`)
	ids := server.Query(t, `def ann = graph.addVertex(T.label, 'person', 'name', 'Ann', 'age', 1, 'tags', 7L, 'tags', 7L, 'serial', 1L)
		def other = graph.addVertex(T.label, 'robot', 'name', 'Ann', 'age', 2, 'tags', 8L)
		def hub = graph.addVertex(T.label, 'hub', 'name', 'Bo', 'age', 2, 'serial', 1L)
		for (i in 0..<300) graph.addVertex('name', 'n' + i, 'age', 100 + i % 12)
		graph.tx().commit()
		[ann, other, hub]*.id()`, nil)
	before := mustDump(t, graph)

	for index, named := range map[string][]string{
		"{keys: [name], unique: true}":   {`x: name="Ann" is on the vertices`, fmt.Sprint(ids[0]), fmt.Sprint(ids[1])},
		"{keys: [serial], unique: true}": {"x: serial=1 is on the vertices", fmt.Sprint(ids[0]), fmt.Sprint(ids[2])},
		"{keys: [age], unique: true}":    {"and 20 more\n", "and 3 more values\n"},
	} {
		want := mustParse(t, "vertexLabels: [fresh]\nindexes: {x: "+index+"}")
		_, err := graph.Plan(t.Context(), want)
		failsWith[*ConflictError](t, err, named...)
		_, err = graph.Apply(t.Context(), want, ApplyOptions{})
		failsWith[*ConflictError](t, err, append(named, "nothing was changed")...)
	}
	equal(t, before, mustDump(t, graph))
	equal(t, []any{int64(2)}, server.Query(t, "g.V().has('name', 'Ann').count()", nil))

	mustApply(t, graph, `indexes:
  ofPeople: {keys: [name], label: person, unique: true}
  byBoth: {keys: [name, age], unique: true}
  byTag: {keys: [tags], unique: true}`)
	equal(t, []any{int64(1)}, server.Query(t, "g.V().has('name', 'Ann').has('age', 2).count()", nil))
}

func TestEqualValuesWrittenDuringApplyAreReported(t *testing.T) {
	t.Parallel()
	server, graph := open(t)
	populate(t, server, graph)
	rival := func(notice string) {
		if strings.HasPrefix(notice, "waiting for every") {
			server.Query(t, "def tx = graph.buildTransaction().enableBatchLoading().start(); tx.addVertex('name', 'p7'); tx.commit(); []", nil)
		}
	}
	_, err := graph.Apply(t.Context(), mustParse(t, "indexes: {byName: {keys: [name], unique: true}}"), ApplyOptions{Notice: rival})
	failsWith[*ConflictError](t, err, "meanwhile", `name="p7"`)
}
