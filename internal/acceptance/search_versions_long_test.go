//go:build long

package acceptance

import (
	"testing"

	"jgload/internal/testing/testgraph"
	"jgload/internal/testing/testservers"
)

func TestSearchServersOfOtherVersions(t *testing.T) {
	t.Run("Elasticsearch 6.8", func(t *testing.T) {
		server := testservers.StartOpenSearch(t, testservers.OpenSearchOptions{Elasticsearch: true})
		installation{url: testgraph.URL()}.keepsItsSearchIndexes(t, server.URL)
	})
	for _, version := range []string{"0.6.4", "1.0.0"} {
		t.Run("JanusGraph "+version, func(t *testing.T) {
			address, err := testgraph.SearchURL()
			must(t, err)
			_, in := startVersions(t, version, "4.1.10")
			in.keepsItsSearchIndexes(t, address)
		})
	}
}

// keepsItsSearchIndexes has JanusGraph search after a load, an update, a delete, and the adding of keys.
func (in installation) keepsItsSearchIndexes(t *testing.T, searchURL string) {
	in.settings = with(in.settings, testgraph.SearchSettings(searchURL)...)
	g := searchGraph{graph: in.newGraph(t)}
	g.applySchema(notesSchema + searchIndexes)
	g.load(0, g.notes("a", 30)...)
	g.answers(searchNotes, "30 30")
	g.load(0, with(updating, g.file("changed.csv", "~id,text", "a1,a letter"))...)
	g.answers(searchNotes, "29 30")
	g.run(0, "delete", "--vertex-list", g.file("erase.txt", "a2", "a3"))
	g.answers(searchNotes, "27 28")
	g.verifies()

	const withKey = "indexes: {byText: {keys: [text, bulkLoader.vertex.id], backend: search, mappings: {bulkLoader.vertex.id: STRING}}}"
	g.applySchema(withKey)
	g.answers(`graph.indexQuery('byText', 'v."bulkLoader.vertex.id":a*').vertexTotals()`, "28")
	g.query("g.V().has(keyProperty, 'a4').property('year', 1999).id()")
	g.run(0, "schema", "apply", g.file("year.yaml", "indexes: {byText: {keys: [year], backend: search}}"), "--search", "none")
	g.answers("graph.indexQuery('byText', 'v.year:1999').vertexTotals()", "1")
	g.fills([]string{"apply", g.file("again.yaml", withKey)})
}
