//go:build servers

package schema

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"jgload/internal/testing/testgraph"
)

func openWithSearch(t *testing.T) (*testgraph.Graph, *Graph) {
	t.Helper()
	address, err := testgraph.SearchURL()
	if err != nil {
		t.Fatal(err)
	}
	// Searches show only what somebody has asked the server to show.
	return open(t, append(testgraph.SearchSettings(address), forceIndex, "index.search.elasticsearch.create.ext.refresh_interval=-1")...)
}

func TestAMixedIndexGainsKeys(t *testing.T) {
	t.Parallel()
	t.Run("Lucene", func(t *testing.T) {
		t.Parallel()
		server, graph := open(t, append(lucene(t), forceIndex)...)
		gainsKeys(t, server, graph, func() {})
		for file, cause := range map[string]string{
			"{propertyKeys: {at: {type: Geoshape}}, indexes: {x: {keys: [at], backend: search, mappings: {at: BKD}}}}": "with the mapping BKD",
			"{propertyKeys: {at: {type: Geoshape, cardinality: SET}}, indexes: {x: {keys: [at], backend: search}}}":    "cardinality: SET",
		} {
			_, err := graph.Plan(t.Context(), mustParse(t, file))
			failsWith[*FileError](t, err, "schema.yaml:1: ", `cannot index "at"`, cause)
		}
	})
	t.Run("OpenSearch", func(t *testing.T) {
		t.Parallel()
		server, graph := openWithSearch(t)
		gainsKeys(t, server, graph, func() { server.Search.Documents(t, "text") })
	})
}

// gainsKeys calls refresh only after its own writes.
func gainsKeys(t *testing.T, server *testgraph.Graph, graph *Graph, refresh func()) {
	const older = `
propertyKeys: {name: {type: String}, city: {type: String}, rank: {type: Integer}}
indexes: {text: {keys: [name], backend: search, mappings: {name: STRING}}}`
	const newer = `
propertyKeys: {code: {type: String}}
indexes:
  text: {keys: [name, city, code], backend: search, mappings: {name: STRING, city: STRING, code: STRING},
    parameters: {city: {mapped-name: town}}}`
	mustApply(t, graph, older)
	server.Query(t, `for (i in 0..<6) graph.addVertex('name', 'P ' + i, 'city', i % 2 ? 'New York' : 'York', 'rank', i)
		graph.addVertex('city', 'York'); []`, nil)
	finds := func(want int64, key string, value any) {
		t.Helper()
		equal(t, []any{want}, server.Query(t, "g.V().has(name, wanted).toList().size() as long", map[string]any{"name": key, "wanted": value}))
	}

	want := []string{
		"create property key code {type: String}",
		`extend index text {keys: [city, code], backend: search, mappings: {city: STRING, code: STRING}, ` +
			`parameters: {city: {mapped-name: "town"}}} (reindexes the graph)`,
	}
	equal(t, want, mustPlan(t, graph, newer))
	equal(t, want, mustApply(t, graph, newer))
	finds(4, "city", "York")
	finds(3, "city", "New York")
	finds(1, "name", "P 3")
	equal(t, sortIndexKeys(mustParse(t, newer)).Indexes, sortIndexKeys(mustDump(t, graph)).Indexes)

	t.Run("a new key needs no scan", func(t *testing.T) {
		const index = "{keys: [zip], backend: search, mappings: {zip: STRING}}"
		equal(t, "extend index text "+index, mustApply(t, graph, "{propertyKeys: {zip: {type: String}}, indexes: {text: "+index+"}}")[1])
		server.Query(t, "graph.addVertex('zip', 'N1 9GU', 'code', 'A-1'); graph.addVertex('zip', 'N1'); []", nil)
		refresh()
		finds(1, "zip", "N1 9GU")
		finds(1, "zip", "N1")
		finds(1, "code", "A-1")
	})
	t.Run("older files go on working", func(t *testing.T) {
		equal(t, nil, mustPlan(t, graph, older))
		equal(t, nil, mustPlan(t, graph, newer))
		equal(t, nil, mustPlan(t, graph, "indexes: {text: {keys: [name], backend: search, parameters: {name: {mapped-name: name}}}}"))
		extras, err := graph.Extras(t.Context(), sortIndexKeys(mustParse(t, newer)))
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "extra settings of index text {keys: [zip], mappings: {zip: STRING}}", extras[len(extras)-1].String())
	})
	t.Run("all else is a conflict", func(t *testing.T) {
		for _, index := range []string{
			"{keys: [name, rank], backend: search, mappings: {name: TEXT}}",
			"{keys: [city, rank], backend: search, parameters: {city: {mapped-name: city}}}",
			"{keys: [name, rank], backend: search, element: edge}",
			"{keys: [name, rank]}",
		} {
			_, err := graph.Plan(t.Context(), mustParse(t, "indexes: {text: "+index+"}"))
			failsWith[*ConflictError](t, err, "schema.yaml:1 has index")
		}
	})
	t.Run("an unfinished key is finished, and a disabled one is left alone", func(t *testing.T) {
		server.Query(t, `def m = graph.openManagement(), index = m.getGraphIndex('text'), vertex = m.getSchemaVertex(index)
			m.addIndexKey(index, m.getPropertyKey('rank'))
			m.setStatus(vertex, SchemaStatus.DISABLED, [m.getPropertyKey('code')] as Set)
			m.updatedTypeTriggers.clear() // as if the server had been restarted
			m.commit()`, nil)
		finds(4, "city", "York")
		equal(t, nil, mustPlan(t, graph, older))
		const file = "indexes: {text: {keys: [name, rank], backend: search}}"
		equal(t, []string{"enable index text {keys: [name, rank], backend: search} (reindexes the graph)"}, mustApply(t, graph, file))
		finds(1, "rank", 4)
		equal(t, []string{`Not shown for index "text": that "code" is DISABLED.`}, mustDump(t, graph).Notes)
	})
}

const allMappings = `vertexLabels: []

propertyKeys:
  plain: {type: String}
  words: {type: String}
  whole: {type: String, cardinality: SET}
  both: {type: String}
  folded: {type: String}
  "first name": {type: String}
  a.b: {type: Integer}
  point: {type: Geoshape}
  area: {type: Geoshape}
  tree: {type: Geoshape}

indexes:
  every: {keys: [a.b, area, both, "first name", folded, plain, point, tree, whole, words], backend: search, ` +
	`mappings: {area: BKD, both: TEXTSTRING, folded: STRING, tree: PREFIX_TREE, whole: STRING, words: TEXT}, ` +
	`parameters: {folded: {string-analyzer: "simple"}, plain: {mapped-name: "other"}, tree: {index-geo-max-levels: 9}, ` +
	`whole: {"%` + "`custom%`" + `ignore_above": 99}, words: {text-analyzer: "english"}}}
`

func TestMappingsArriveInOpenSearch(t *testing.T) {
	t.Parallel()
	server, graph := openWithSearch(t)
	fields := func() (all map[string]string) {
		var indexes map[string]struct {
			Mappings struct{ Properties map[string]json.RawMessage }
		}
		server.Search.Request(t, http.MethodGet, "/"+server.Search.Index("*")+"/_mapping", nil, &indexes)
		all = map[string]string{}
		for _, index := range indexes {
			for name, field := range index.Mappings.Properties {
				all[name] = strings.NewReplacer(`,"copy_to":["all"]`, "", `"`, "").Replace(string(field))
			}
		}
		return all
	}
	mustApply(t, graph, allMappings)
	want := map[string]string{
		"all": "{type:text}", "other": "{type:text}", "first•name": "{type:text}", "a": "{properties:{b:{type:integer}}}",
		"words": "{type:text,analyzer:english}", "whole": "{type:keyword,ignore_above:99}", "folded": "{type:text,analyzer:simple}",
		"both": "{type:text}", "both__STRING": "{type:keyword}",
		"point": "{type:geo_point}", "area": "{type:geo_shape}",
		"tree": "{type:geo_shape,tree_levels:9,strategy:recursive,distance_error_pct:0.025}",
	}
	equal(t, want, fields())
	equal(t, allMappings, text(t, sortIndexKeys(mustDump(t, graph))))
	equal(t, nil, mustPlan(t, graph, allMappings))
	equal(t, nil, mustPlan(t, graph, "indexes: {every: {keys: [plain], backend: search, mappings: {plain: TEXT}}}"))

	const keys = `propertyKeys: {c: {type: Character}, blob: {type: "byte[]"}, n: {type: Long}, a: {type: Long}, "x•y": {type: Long}}`
	for index, cause := range map[string]string{
		"x: {keys: [n, c], backend: search}":                                                `cannot index "c" {type: Character}`,
		"every: {keys: [n, blob], backend: search}":                                         `cannot index "blob"`,
		"every: {keys: [n], backend: search, mappings: {n: STRING}}":                        "is for keys of type String",
		"every: {keys: [point], backend: search, mappings: {point: TEXT}}":                  "is for keys of type String",
		"every: {keys: [n, a], backend: search}":                                            `"a" would clash with the field "a.b"`,
		"every: {keys: [n], backend: search, parameters: {n: {mapped-name: both__STRING}}}": `the field "both__STRING" of "both"`,
		"x: {keys: [n, a], backend: search, parameters: {n: {mapped-name: a}}}":             "parameters: {a: {mapped-name: NAME}}",
		"x: {keys: [n], backend: search, parameters: {n: {mapped-name: 7}}}":                "must be text",
		`x: {keys: [n, "x•y"], backend: search}`:                                            "reserved character",
		"x: {keys: [n], backend: search, parameters: {n: {mapped-name: all}}}":              `a field "all" of its own`,
		"x: {keys: [n], backend: search, parameters: {n: {mapped-name: _id}}}":              `a field "_id" of its own`,
		"Every: {keys: [n], backend: search}":                                               "ignores case",
		`"by n": {keys: [n], backend: search}`:                                              "allows no ' '",
	} {
		_, err := graph.Apply(t.Context(), mustParse(t, keys+"\nindexes: {"+index+"}"), ApplyOptions{})
		failsWith[*FileError](t, err, "schema.yaml:2: ", cause)
	}
	equal(t, want, fields())
	equal(t, allMappings, text(t, sortIndexKeys(mustDump(t, graph))))
}
