package local

import (
	"slices"
	"testing"
)

func TestGraphsGetIndexNamesOfTheirOwn(t *testing.T) {
	home, err := loadSettings(t.TempDir())
	must(t, err)
	with := func(graph string, set ...string) (settings, error) {
		changed, err := home.with(Options{Graph: graph, Set: append(set, "index.search.backend=elasticsearch", "index.files.backend=lucene")})
		must(t, err)
		return changed, changed.checkSearchSettings(graph)
	}
	for _, graph := range []string{FirstGraph, "Air", "Air_routes"} {
		home, err = with(graph)
		must(t, err)
	}
	var prefixes []string
	for _, backend := range home.searchBackends(home.graphNames()...) {
		prefixes = append(prefixes, backend.prefix())
	}
	id := home.InstanceID
	if want := []string{"graph-" + id, "air-" + id, "air_routes-" + id}; !slices.Equal(prefixes, want) {
		t.Errorf("the prefixes are %q, want %q", prefixes, want)
	}

	home, err = with("Air", "index.search.index-name=my_air")
	must(t, err)
	for setting, want := range map[string]string{
		"index.search.index-name=my_air":              `the indexes of the graph "Air" start with my_air_`,
		"index.search.index-name=my":                  `the indexes of the graph "Air" start with my_air_`,
		"index.search.index-name=my_air_2":            `the indexes of the graph "Air" start with my_air_`,
		"index.search.index-name=*":                   "has only those",
		"index.search.index-name=":                    "has only those",
		"index.search.hostname=http://127.0.0.1:9200": "not a URL",
	} {
		_, err := with(FirstGraph, setting)
		wantError(t, err, want)
	}
}

func TestOnlyProvablyOwnSearchIndexesAreDeleted(t *testing.T) {
	visit := searchVisit{
		backend: searchBackend{Settings: map[string]string{"index-name": "p"}, Mixed: []string{"by_name", "missing"}},
		Indexes: map[string]bool{"p_by_name": false, "p_by_name_copy": false, "p_other": true},
	}
	for ownPrefix, want := range map[string][]string{"p": {"p_by_name", "p_other"}, "q": {"p_by_name"}} {
		if got := visit.ownIndexes(ownPrefix); !slices.Equal(got, want) {
			t.Errorf("if the graph alone has the prefix %s, its indexes are %q, want %q", ownPrefix, got, want)
		}
	}
}
