//go:build servers

package acceptance

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// index is one that a history may build or drop.
type index struct{ section, name, definition string }

const composite, vertexCentric = "indexes", "edgeIndexes"

var (
	// firstIndexes are those of mergeSchema.
	firstIndexes = []index{
		{composite, "byName", "{keys: [name], label: person}"},
		{composite, "byPair", "{keys: [name, age]}"},
		{composite, "byEmail", "{keys: [email], unique: true}"},
		{composite, "byTag", "{keys: [tags, age]}"},
		{composite, "byVisit", "{keys: [visits]}"},
		{composite, "bySince", "{element: edge, keys: [since]}"},
		{vertexCentric, "knowsSince", "{label: knows, keys: [since]}"},
		{vertexCentric, "likesKind", "{label: likes, keys: [kind, since]}"},
	}
	furtherIndexes = []index{
		{composite, "byAge", "{keys: [age]}"},
		{composite, "cityByTag", "{keys: [name, tags], label: city}"},
		{composite, "personByEmail", "{keys: [email], label: person, unique: true}"},
		{composite, "byKind", "{element: edge, keys: [kind]}"},
		{composite, "knowsByBoth", "{element: edge, keys: [kind, since], label: knows}"},
		{vertexCentric, "knowsKind", "{label: knows, keys: [kind], direction: OUT, order: DESC}"},
		{vertexCentric, "knowsBoth", "{label: knows, keys: [since, kind], direction: IN}"},
		{vertexCentric, "bornSince", "{label: bornIn, keys: [since]}"},
	}
)

// changeSchema has a command do that, mostly beside a writer. Afterwards the graph must have just the model's indexes, all enabled.
func (h *player) changeSchema(job string, isDue func() bool, args []string) {
	h.dryRun("schema "+args[1], 0, args...)
	o := ordeal{job: job, args: args, fate: h.anyFate(), isDue: h.either(h.within(2*time.Second), isDue)}
	if args[1] == "drop" {
		o.ifAllDone = "the graph has no index, property key or label named"
	}
	var p *process
	h.besideWriter(job, nil, func() { p, _ = h.undergo(o) })

	want, stored := []string{"byKey ENABLED"}, h.readStored()
	for _, ix := range h.indexes {
		want = append(want, ix.name+" ENABLED")
	}
	for _, name := range h.mixedIndexes() {
		want = append(want, name+" ENABLED")
	}
	sameLines(h.t, "the list of indexes", want, stored.Indexes)
	if left := stored.where(func(c knownCell) bool { return c.Kind == "derived" && c.Index == "" }); len(left) > 0 {
		h.t.Errorf("%d cells belong to no index:\n%s", len(left), firstLines(left))
	}
	h.holdsAfter(p)
}

func (h *player) buildComposite() {
	h.build(composite)
	h.saw("a build of a composite index")
}

func (h *player) buildVertexCentric() {
	h.build(vertexCentric)
	h.saw("a build of a vertex-centric index")
}

// build may bring back an index that was dropped. It never leaves the work to the server, whose own scan loses races with writers.
func (h *player) build(section string) {
	h.refill()
	ix := anyOf(h, slices.DeleteFunc(slices.Concat(firstIndexes, furtherIndexes), func(ix index) bool {
		return ix.section != section || slices.Contains(h.indexes, ix)
	}))
	h.t.Log(ix)
	h.indexes = append(h.indexes, ix)
	file := h.file("index.yaml", fmt.Sprintf("%s: {%s: %s}", ix.section, ix.name, ix.definition))
	h.changeSchema("a build", h.atFirstFill(), with([]string{"schema", "apply", file}, anyOf(h, directEngines)...))
}

func (h *player) damageAndReindex() {
	ix := anyOf(h, h.indexes)
	v := h.newVandal()
	v.spoilIndexes(func(name string) bool { return name == ix.name })
	h.changeSchema("a reindex", v.atFirstMend(), with([]string{"schema", "reindex", ix.name}, anyOf(h, directEngines)...))
	h.saw("a reindex")
}

func (h *player) drop(name string) {
	h.changeSchema("a drop", h.within(5*time.Second), with([]string{"schema", "drop", name}, anyOf(h, everyEngine)...))
}

func (h *player) dropIndex() {
	h.refill()
	doomed := anyOf(h, h.indexes)
	h.indexes = slices.DeleteFunc(h.indexes, func(ix index) bool { return ix == doomed })
	h.drop(doomed.name)
	h.saw("a drop of an index")
}

// spareKey begins as a String, and only retypeKey uses it.
const spareKey = "rank"

// retypeKey mends a wrong type as the manual says: it empties the key, drops it, and loads the values again.
func (h *player) retypeKey() {
	h.refill()
	holders := map[string]bool{}
	for range 3 {
		holders[anyOf(h, h.want.commonEdges()).From] = true
	}
	update := func(kind, value string) {
		lines := []string{"~id," + spareKey}
		for _, key := range slices.Sorted(maps.Keys(holders)) {
			if v := h.want.vertices[key]; v != nil {
				lines = append(lines, key+","+value)
				h.want.named[v.run] = true
				h.want.apply(change{Kind: kind, Key: key, Name: spareKey, Value: value})
			}
		}
		if len(lines) > 1 {
			args := with(h.nextEngine(), h.file("ranks.csv", lines...), "--on-existing-vertex", "update", "--on-empty", "remove")
			h.holdsAfter(h.load(0, args...))
		}
	}
	const typeOfKey = `def m = graph.openManagement()
		try { '' + m.getPropertyKey('` + spareKey + `')?.dataType() } finally { m.rollback() }`

	update("set value", "07")
	h.leavesAsItWas(func() { h.run(2, "schema", "drop", spareKey).says("is in use") })
	update("drop value", "")
	h.drop(spareKey)
	h.answers(typeOfKey, "null")
	h.applySchema("propertyKeys: {" + spareKey + ": {type: Integer}}")
	h.answers(typeOfKey, "class java.lang.Integer")
	update("set value", "7")
	h.saw("a key that returns with another type")
}
