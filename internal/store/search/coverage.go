package search

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jgload/internal/client/search"
	"jgload/internal/store"
)

// checkBackend refuses the settings of a graph under which only JanusGraph should write.
func checkBackend(backend string, known store.SearchBackend, hasOwnLogin bool) error {
	prefix := "index." + backend + ".elasticsearch."
	switch {
	case known.HasMappingTypes:
		return store.RefuseUncovered("its search server has mapping types (Elasticsearch 6, or %suse-mapping-for-es7)", prefix)
	case known.HasPipeline:
		return store.RefuseUncovered("its documents go through an ingest pipeline (%singest-pipeline)", prefix)
	case known.HasCustomLogin && !hasOwnLogin:
		return store.RefuseUncovered("JanusGraph logs in to its search server by a Java class (%shttp.auth.type=custom), "+
			"and there is no --search-user", prefix)
	}
	return nil
}

// whyUncovered says what keeps an index from holding documents just as they are sent, or returns "". It completes "the index".
func whyUncovered(name string, found []*search.Description, types map[string]string) string {
	if len(found) > 1 {
		return fmt.Sprintf("is an alias for %d indexes", len(found))
	}
	d := found[0]
	for _, part := range []string{"filter", "index_routing", "search_routing"} {
		if d.Aliases[name][part] != nil {
			return "is an alias with its own " + part
		}
	}
	for _, setting := range []string{"index.default_pipeline", "index.final_pipeline"} {
		if pipeline := d.Setting(setting); pipeline != "" && pipeline != "_none" {
			return fmt.Sprintf("has an ingest pipeline (%s)", setting)
		}
	}
	if !keepsSource(d) {
		return "does not keep the whole _source of its documents"
	}
	if d.Mappings.Routing.Required {
		return "requires routing"
	}
	mapped := d.Mappings.Types()
	for _, field := range slices.Sorted(maps.Keys(types)) {
		if mapped[field] != types[field] {
			return fmt.Sprintf("maps the field %q as %s, not as %s", field, cmp.Or(mapped[field], "nothing"), types[field])
		}
	}
	return ""
}

func keepsSource(d *search.Description) bool {
	source := d.Mappings.Source
	mode := cmp.Or(source.Mode, d.Setting("index.mapping.source.mode"), "stored")
	return (source.Enabled == nil || *source.Enabled) && len(source.Includes) == 0 && len(source.Excludes) == 0 &&
		strings.EqualFold(mode, "stored") && d.Setting("index.derived_source.enabled") != "true"
}
