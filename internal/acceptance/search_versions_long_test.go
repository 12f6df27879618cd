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

// keepsItsSearchIndexes has JanusGraph search after a load, an update and a delete.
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
}
