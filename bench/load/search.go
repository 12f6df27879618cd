package load

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jgload/bench/harness"
	"jgload/internal/generate"
	"jgload/internal/testing/testservers"
)

// The mixed index has a word, an Integer and a Long.
const mixedIndex, wordKey, daysKey, phoneKey = "bySearch", "Identification", "historyOverdueTime", "phoneNum"

const searchGroup = "mixed"

// searchKnobs are the settings of the search server, and of the case that finds its limit.
type searchKnobs struct {
	jvmFlags            string
	documents, requests []int
	refreshInterval     string
}

func searchCases(plain, slow generate.Options) []benchCase {
	named := func(name, title string) harness.Case {
		return harness.Case{Name: name, Title: title, Groups: []string{searchGroup, "default"}}
	}
	// The limit comes first, so that the server has compiled its code for the others.
	return []benchCase{
		{Case: named("mixed-limit", "a mixed index's documents alone, posted ready made"), data: plain, onlyDocuments: true},
		{Case: named("mixed-gremlin", "jgload gremlin, with a mixed index"),
			data: slow, engine: []string{"--engine", "gremlin"}, memory: largeMemory},
		{Case: named("mixed-small", "jgload by default, with a mixed index, on the same data"), data: slow, memory: largeMemory},
		{Case: named("mixed-auto", "jgload by default, with a mixed index"), data: plain, memory: largeMemory},
	}
}

func (c benchCase) hasMixedIndex() bool { return c.Matches(searchGroup) }

func searchTargets(rs results) []harness.Target {
	gremlin, overLimit := rs["mixed-gremlin"].Rate(), math.NaN()
	if rs["mixed-auto"].Sound() && rs["mixed-limit"].Sound() {
		overLimit = rs["mixed-auto"].Seconds() / rs["mixed-limit"].Seconds()
	}
	return []harness.Target{
		{Title: "the default engine, over `gremlin`", Value: rs["mixed-auto"].Rate() / gremlin, Floor: 8, Aim: 20},
		{Title: "the same on the data that `gremlin` loads", Value: rs["mixed-small"].Rate() / gremlin},
		{Title: "the default engine's time, over the search server's limit", Value: overLimit},
	}
}

func searchReport(r *harness.Report, rs results) {
	r.Heading("Loading with a mixed index")
	r.Ratios(searchTargets(rs))
	if limit := rs["mixed-limit"]; limit.Sound() {
		r.Paragraph("OpenSearch shares the cores. Alone, it takes %.1f s for the %s documents, as %s.",
			limit.Seconds(), harness.Grouped(float64(limit[0].Vertices)), limit.Typical().Limit.Way)
	}
}

// searchServer starts an OpenSearch at its first use. That of the tests would be too small, and has no optimising compiler.
func (r *runner) searchServer() *testservers.OpenSearch {
	if r.search == nil {
		r.search = testservers.StartOpenSearch(r.workspace, testservers.OpenSearchOptions{Flags: strings.Fields(r.opt.search.jvmFlags)})
	}
	return r.search
}

// searchSeconds returns the processor time of the run's search server so far.
func (on trial) searchSeconds() (float64, error) {
	if on.searchServer == nil {
		return 0, nil
	}
	return harness.CPUSeconds(on.searchServer.PID())
}

// mixedSchema writes the data set's schema, which ends with its indexes, and the mixed index.
func (d dataSet) mixedSchema() (string, error) {
	text, err := os.ReadFile(d.files.Schema)
	if err != nil {
		return "", err
	}
	text = fmt.Appendf(text, "  %s: {keys: [%s, %s, %s], backend: search, mappings: {%[2]s: TEXT}}\n", mixedIndex, wordKey, daysKey, phoneKey)
	path := filepath.Join(d.dir, "mixed.yaml")
	return path, os.WriteFile(path, text, 0o666)
}

// checkDocuments makes direct queries, which answer from the documents alone.
func (on trial) checkDocuments(ctx context.Context, sample []int64) error {
	g, index := on.data.graph, on.Search.Index(mixedIndex)
	if err := on.checkDocumentCount(ctx, index); err != nil {
		return err
	}
	const script = `graph.indexQuery(indexName, wanted).vertexStream().map { it.element.value(keyName).toString() }.toArray().toList()`
	for _, i := range sample {
		v := g.Vertex(i)
		// Only an index of words finds the value in lower case.
		query := fmt.Sprintf("v.%s:%s AND v.%s:%s AND v.%s:%s",
			wordKey, strings.ToLower(v.Properties[wordKey]), daysKey, v.Properties[daysKey], phoneKey, v.Properties[phoneKey])
		found, err := on.Client.Submit(ctx, script, map[string]any{"indexName": mixedIndex, "wanted": query, "keyName": generate.KeyProperty})
		if err != nil {
			return fmt.Errorf("searching for %s: %w", query, err)
		}
		if !slices.Equal(found, []any{v.Key}) {
			return fmt.Errorf("the search for %s finds %v, not the vertex %s", query, found, v.Key)
		}
	}
	return nil
}

func (on trial) checkDocumentCount(ctx context.Context, index string) error {
	var documents struct{ Count int64 }
	if err := on.Search.Do(ctx, http.MethodGet, "/"+index+"/_count", nil, &documents); err != nil {
		return err
	}
	if want := on.data.graph.Options().Vertices; documents.Count != want {
		return fmt.Errorf("the index %s has %d documents, not %d", index, documents.Count, want)
	}
	return nil
}
