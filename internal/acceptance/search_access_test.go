//go:build servers

package acceptance

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jgload/internal/testing/testgraph"
	"jgload/internal/testing/testservers"
)

func TestASearchServerThatCannotBeUsedStopsALoadBeforeAnyWrite(t *testing.T) {
	t.Parallel()
	const secret = "s3cret"
	shared, err := testgraph.SearchURL()
	must(t, err)
	authority := testservers.NewAuthority(t, "IP:127.0.0.1")
	secured := testservers.StartSearchFront(t, shared, testservers.SearchFrontOptions{User: "ann", Password: secret, Authority: &authority})

	// JanusGraph has a login of its own, and an address that the test can close.
	plain, err := url.Parse(testservers.StartSearchFront(t, shared, testservers.SearchFrontOptions{User: "jg", Password: secret + "jg"}).URL)
	must(t, err)
	theirs := httptest.NewServer(httputil.NewSingleHostReverseProxy(plain))
	defer theirs.Close()
	const login = "index.search.elasticsearch.http.auth."
	g := newGraph(t, with(testgraph.SearchSettings(theirs.URL),
		login+"type=basic", login+"basic.username=jg", login+"basic.password="+secret+"jg")...)
	g.Search.URL = shared
	g.query(`def m = graph.openManagement()
		m.buildIndex('byText', Vertex).addKey(m.makePropertyKey('text').dataType(String).make()).buildMixedIndex('search')
		m.commit()`)

	stranger := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			t.Errorf("another cluster got %s %s", r.Method, r.URL)
		}
		if r.URL.Path == "/" {
			fmt.Fprint(w, `{"cluster_uuid":"other"}`)
			return
		}
		fmt.Fprintf(w, `{%q:{"settings":{"index":{"uuid":"other"}}}}`, g.Search.Index("byText"))
	}))
	defer stranger.Close()
	absent := httptest.NewServer(nil)
	absent.Close()

	notes := g.file("notes.csv", "~id,text", "a,first note", "b,second note")
	right := []string{"--search", secured.URL, "--search-ca", authority.CA, "--search-user", "ann"}
	load := func(code int, password string, args ...string) *process {
		t.Helper()
		variables := []string{"JGLOAD_SEARCH_PASSWORD=" + password}
		p := g.startWith(variables, loadCommand(with(args, "--report", "report.html"))...).exits(code)
		report, _ := os.ReadFile(filepath.Join(g.dir, "report.html")) // a load that is refused may write none
		if strings.Contains(p.stdout.String()+p.stderr.String()+string(report), secret) {
			t.Errorf("the password is in the output or the report of %v", p)
		}
		return p
	}
	g.untouched(func() {
		load(1, "", notes, "--search", absent.URL).says(absent.URL, "--search none")
		load(2, "", notes).says(theirs.URL, "--search-user")
		load(2, secret+"x", with(right, notes)...).says(secured.URL, "--search-user")
		load(2, secret, notes, "--search", secured.URL, "--search-user", "ann").says(secured.URL, "--search-ca")
		load(2, "", notes, "--search", stranger.URL).says(stranger.URL, "another cluster")
		load(2, "", notes, "--search", `https://ann:"`+secret+"@"+secured.Address).says("--search must not hold a login")
	})
	if jobs := g.run(0, "jobs", "list", "--json").stdout.String(); strings.Contains(jobs, `"state"`) {
		t.Errorf("the loads have left jobs: %s", jobs)
	}
	if documents := g.Search.Documents(t, "byText"); len(documents) > 0 {
		t.Errorf("the loads have left documents: %v", documents)
	}

	job := g.file("job.yaml", "search: ["+secured.Address+"]", "search-ca: "+authority.CA, "search-user: ann")
	if done := load(0, secret, notes, "--job", job); done.report().Engine == "gremlin" {
		t.Errorf("the load is not direct: %v", done)
	}
	g.answers("graph.indexQuery('byText', 'v.text:note').vertexTotals()", "2")
	if jobs := g.run(0, "jobs", "list", "--json").stdout.String(); !strings.Contains(jobs, `"state"`) || strings.Contains(jobs, secret) {
		t.Errorf("the ledger lacks the job, or has the password: %s", jobs)
	}

	theirs.Close()
	more := g.file("more.csv", "~id,text", "c,third note")
	load(1, secret, with(right, more)...).says("JanusGraph cannot use its search server", theirs.Listener.Addr().String())
	wider := g.file("wider.yaml", "propertyKeys: {extra: {type: Long}}", "indexes: {byExtra: {keys: [extra], backend: search}}")
	g.untouched(func() {
		for _, command := range [][]string{
			{"load", more, "--search", "none"},
			{"schema", "apply", wider},
			{"schema", "reindex", "byText", "--engine", "gremlin"},
			{"schema", "drop", "byText"},
		} {
			g.run(1, command...).says("JanusGraph cannot use its search server", theirs.Listener.Addr().String())
		}
	})
	g.answers("graph.openManagement().with { it.getGraphIndex('byText').getIndexStatus(it.getPropertyKey('text')).name() }", "ENABLED")
	g.answers("g.V().count()", "2")
}

func TestTheAdviceForAMissingSearchIndexWorks(t *testing.T) {
	t.Parallel()
	shared, err := testgraph.SearchURL()
	must(t, err)
	g := newGraph(t, with(testgraph.SearchSettings(shared),
		"log.janusgraph.read-interval=100", "log.janusgraph.send-delay=0", "log.janusgraph.read-lag-time=500")...)
	schema := notesSchema + "  byText: {keys: [text], backend: search}"
	g.applySchema(schema)
	g.load(0, g.file("first.csv", "~id,text", "a,first note"))
	g.Search.Request(t, http.MethodDelete, "/"+g.Search.Index("byText"), nil, nil)

	second := g.file("second.csv", "~id,text", "b,second note")
	g.load(2, second).says(g.Search.Index("byText"), "is missing", "jgload schema drop --search none", "jgload schema apply")
	g.run(0, "schema", "drop", "--search", "none", "byText")
	g.applySchema(schema)
	g.load(0, second)
	g.answers("graph.indexQuery('byText', 'v.text:note').vertexTotals()", "2")
}
