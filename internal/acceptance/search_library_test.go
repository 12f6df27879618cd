//go:build servers

package acceptance

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"jgload/internal/client/groovy"
	"jgload/internal/testing/testgraph"
)

//go:embed testdata/search_judge.groovy
var searchJudgeScript string

// judgeSearch compares some mixed indexes in OpenSearch with the stored elements: first what searches find, and then the documents.
// It returns how many each index must have, and its faults.
func (g *graph) judgeSearch(names ...string) (documents []int, faults []string) {
	g.t.Helper()
	var want struct {
		Documents map[string]map[string]map[string]any
		Faults    []string
	}
	text := g.Query(g.t, searchJudgeScript+groovy.Mixed, map[string]any{"names": names})[0].(string)
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	must(g.t, decoder.Decode(&want))
	faults = want.Faults
	for _, name := range names {
		wanted, held := documentLines(want.Documents[name]), documentLines(g.Search.Documents(g.t, name))
		for _, line := range without(wanted, held) {
			faults = append(faults, name+" lacks "+line)
		}
		for _, line := range without(held, wanted) {
			faults = append(faults, name+" should not have "+line)
		}
		documents = append(documents, len(wanted))
	}
	return documents, faults
}

// documentLines hides what no search can tell: the order in an array, and an array or a document without values.
func documentLines(documents map[string]map[string]any) (lines []string) {
	for id, document := range documents {
		var members []string
		for field, value := range document {
			values, isArray := value.([]any)
			if !isArray {
				members = append(members, fmt.Sprint(field, "=", value))
			}
			for _, each := range values {
				members = append(members, fmt.Sprint(field, "[]=", each))
			}
		}
		if len(members) > 0 {
			slices.Sort(members)
			lines = append(lines, id+" "+strings.Join(members, " "))
		}
	}
	return lines
}

// neverRefreshed has searches show only what somebody has asked the server to show.
const neverRefreshed = "index.search.elasticsearch.create.ext.refresh_interval=-1"

// refreshedByJanusGraph has searches show at once what is written through JanusGraph, as with Lucene.
const refreshedByJanusGraph = "index.search.elasticsearch.bulk-refresh=true"

// quickLog shortens the wait for a change of an index.
var quickLog = []string{"log.janusgraph.read-interval=100", "log.janusgraph.send-delay=0", "log.janusgraph.read-lag-time=500"}

// newGraphWithSearch is newGraph with the backend `search` in an OpenSearch. An empty address stands for the one that tests share.
func newGraphWithSearch(t *testing.T, address string, settings ...string) *graph {
	t.Helper()
	if address == "" {
		var err error
		address, err = testgraph.SearchURL()
		must(t, err)
	}
	return newGraph(t, slices.Concat(testgraph.SearchSettings(address), quickLog, []string{neverRefreshed}, settings)...)
}

const librarySchema = `
vertexLabels: [book, draft]
edgeLabels: {cites: {}}
propertyKeys:
  bulkLoader.vertex.id: {type: String}
  title: {type: String}
  stars: {type: Integer}
  tags: {type: String, cardinality: SET}
  loans: {type: Integer, cardinality: LIST}
  weight: {type: Double}
  page: {type: Integer}
  memo: {type: String}
indexes:
  byKey: {keys: [bulkLoader.vertex.id], unique: true}
  books: {keys: [title, stars, tags, loans, weight], backend: search, mappings: {title: TEXTSTRING, tags: STRING}}
  citations: {element: edge, keys: [page], backend: search}
`

// library is a graph with a mixed index on its books, and one on their citations.
type library struct{ *graph }

func newLibrary(t *testing.T, settings ...string) library { return newLibraryAt(t, "", settings...) }

func newLibraryAt(t *testing.T, address string, settings ...string) library {
	t.Helper()
	l := library{newGraphWithSearch(t, address, settings...)}
	l.applySchema(librarySchema)
	return l
}

// books writes files with the books from PREFIX0 on, each of which cites the one at half its number. All values follow from the edition.
func (l library) books(prefix string, n, edition int) []string {
	vertices := []string{"~id,~label,title,stars,tags:String[],loans:Int(list)[]"}
	edges := []string{"~from,~to,~label,page"}
	for i := range n {
		vertices = append(vertices, fmt.Sprintf("%s%d,book,Volume %d,%d,all;e%[3]d,%[3]d;%[3]d", prefix, i, edition, edition+i%2))
		edges = append(edges, fmt.Sprintf("%s%d,%[1]s%[3]d,cites,%d", prefix, i, i/2, 10*edition+i%2))
	}
	name := fmt.Sprint(prefix, edition)
	return []string{l.file(name+"-v.csv", vertices...), l.file(name+"-e.csv", edges...)}
}

// isIndexed fails unless the indexes are right, with documents for so many books and citations.
func (l library) isIndexed(books, citations int) {
	l.t.Helper()
	documents, faults := l.judgeSearch("books", "citations")
	if len(faults) > 0 || !slices.Equal(documents, []int{books, citations}) {
		l.t.Fatalf("the graph calls for %v documents, want [%d %d]; its indexes have %d faults:\n%.2000s",
			documents, books, citations, len(faults), firstLines(faults))
	}
}

// isIndexedAsStored is isIndexed for a graph in which each vertex and each edge has a value, and chance decides their number.
func (l library) isIndexedAsStored() {
	l.t.Helper()
	stored := l.query("[g.V().count().next(), g.E().count().next()]")
	l.isIndexed(int(stored[0].(int64)), int(stored[1].(int64)))
}

func (l library) isNotIndexed() {
	l.t.Helper()
	if _, faults := l.judgeSearch("books", "citations"); len(faults) == 0 {
		l.t.Fatal("the indexes are right already")
	}
}

// directly runs a command that must succeed, and send documents to the search server itself.
func (l library) directly(args ...string) *process {
	l.t.Helper()
	gate := l.newGate(0)
	p := l.run(0, with(args, "--search", gate.URL)...)
	if gate.bulks.Load() == 0 {
		l.t.Errorf("it has sent no document itself: %v", p)
	}
	return p
}

// hadPhase checks whether a job that printed JSON had a phase.
func (p *process) hadPhase(name string, want bool) *process {
	p.t.Helper()
	var r report
	p.decodes(&r)
	if slices.ContainsFunc(r.Phases, func(phase struct{ Name string }) bool { return phase.Name == name }) != want {
		p.t.Errorf("whether it had the phase %q is not %t: %v", name, want, p)
	}
	return p
}

// loadDirectly is for a load that finds the search server by itself, and writes the documents.
func (l library) loadDirectly(args ...string) *process {
	l.t.Helper()
	return l.load(0, args...).hadPhase("documents", true).hadPhase("reindex", false)
}

// gate stands between jgload and a graph's search server, and counts the bulk requests that have documents.
type gate struct {
	URL      string // for --search
	bulks    atomic.Int64
	answered atomic.Int64
	holdAt   int64
	opened   chan struct{}
	// busyFor is how many of the next requests, of any kind, get the status 429.
	busyFor atomic.Int64
	// afterBulk, if set, runs when the server has taken such a request, and before jgload hears of that.
	afterBulk func()
}

// newGate holds those requests from the nth on, until it is opened. With 0 it holds none.
func (g *graph) newGate(holdAt int) *gate { return newGateTo(g.t, g.Search.URL, holdAt) }

func newGateTo(t *testing.T, address string, holdAt int) *gate {
	target, err := url.Parse(address)
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) } // as a server that is gone
	gate := &gate{holdAt: int64(holdAt), opened: make(chan struct{})}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { gate.pass(proxy, w, r) }))
	t.Cleanup(server.Close)
	gate.URL = server.URL
	return gate
}

func (g *gate) pass(to http.Handler, w http.ResponseWriter, r *http.Request) {
	if g.busyFor.Add(-1) >= 0 {
		w.WriteHeader(http.StatusTooManyRequests)
		return
	}
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	isRehearsal := bytes.Contains(body, []byte("if_seq_no"))
	if strings.HasSuffix(r.URL.Path, "/_bulk") && !isRehearsal {
		if n := g.bulks.Add(1); g.holdAt > 0 && n >= g.holdAt {
			select {
			case <-g.opened:
			case <-r.Context().Done():
				return
			}
		}
		defer g.answered.Add(1)
		if g.afterBulk != nil {
			defer g.afterBulk() // a short answer waits in a buffer until the handler returns
		}
	}
	to.ServeHTTP(w, r)
}

// isHolding reports whether it holds a request, and all earlier ones have been answered.
func (g *gate) isHolding() bool { return g.bulks.Load() >= g.holdAt && g.answered.Load() == g.holdAt-1 }

func (g *gate) open() { close(g.opened) }

// held starts a command, and returns when a gate holds its nth bulk request.
func (g *graph) held(nth int, args ...string) (*process, *gate) {
	g.t.Helper()
	gate := g.newGate(nth)
	p := g.start(with(args, "--search", gate.URL)...)
	p.await(gate.isHolding)
	return p, gate
}
