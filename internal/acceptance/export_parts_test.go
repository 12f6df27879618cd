//go:build servers

package acceptance

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestAPartRestoresWithItsTTLs(t *testing.T) {
	t.Parallel()
	const withTTLs = "storage.meta.edgestore.ttl=true"
	source := newGraph(t, withTTLs)
	source.query(expiringGraph + lastingElements)
	source.run(2, "export", "--out", "refused", "--label", "Session").says("no vertex label or edge label")
	source.run(2, "export", "--out", "refused", "--key", "name", "--from", "eve").says(`no vertex has the key "eve"`)

	// Only edges that cannot be followed backwards lead to ann.
	_, p := source.export("ann", "--key", "name", "--from", "ann", "--hops", "3", "--json")
	if text := p.stdout.String(); !containsAll(text, []string{`"vertices":1,`, `"edges":0,`}) {
		t.Errorf("the export around ann is %s", text)
	}
	want := slices.DeleteFunc(source.lifetimes(), func(line string) bool {
		return !strings.Contains(line, "hour") && !strings.HasPrefix(line, "vertex ann ")
	})
	for name, way := range map[string][]string{"direct": nil, "server": {"--server-only"}} {
		dir, _ := source.export(name, with(way, "--key", "name", "--from", "hourSession", "--hops", "2")...)
		g := newGraph(t, withTTLs)
		g.restore(0, dir).says("only a part", "--hops 2").reports(counts{Created: 3}, counts{Created: 4})
		isOfCells := func(line string) bool {
			return strings.HasPrefix(line, "edgestore") || strings.HasPrefix(line, "graphindex")
		}
		sameLines(t, "the restored part", want, slices.DeleteFunc(g.lifetimes(), isOfCells))
	}
}

func TestAnExportThatWouldNotRestoreSaysSo(t *testing.T) {
	t.Parallel()
	g := newGraph(t, "storage.batch-loading=true", "schema.default=none")
	g.applySchema("{edgeLabels: {owns: {multiplicity: ONE2MANY}}, propertyKeys: {name: {type: String}}}")
	g.query("graph.addVertex('name', 'ann').addEdge('owns', graph.addVertex('name', 'rex')); []")
	dryRun := func(code int, dir string) *process {
		return g.startBare(nil, binary, "restore", dir, "--dry-run").exits(code)
	}
	sound, _ := g.export("sound")
	if text := dryRun(0, sound).stdout.String(); !strings.Contains(text, "vertices: 2 read, 2 created") {
		t.Errorf("the dry run printed %s", text)
	}

	g.query("graph.addVertex('name', 'bo').addEdge('owns', g.V().has('name', 'rex').next()); []")
	broken, p := g.export("broken", "--json")
	p.says("would not restore", `"owns" is ONE2MANY`)
	var result struct {
		Unrestorable string
		BadRecords   int `json:"bad_records"`
	}
	must(t, json.NewDecoder(strings.NewReader(p.stdout.String())).Decode(&result))
	if result.BadRecords != 1 || result.Unrestorable == "" {
		t.Errorf("the result is %+v", result)
	}
	dryRun(4, broken).says(`"owns" is ONE2MANY`)
}
