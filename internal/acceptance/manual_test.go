//go:build servers

package acceptance

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"jgload/internal/testing/manual"
	"jgload/internal/testing/testgraph"
)

// afterExample has what the tests check of an example's graph beyond its README.
var afterExample = map[string]func(*graph){
	"examples/microblog/README.md": (*graph).checkMicroblog,
	"examples/linking/README.md": func(g *graph) {
		g.answers("g.V().has('imei', '000000000000011').out().properties().value().order()",
			"001010000000001 001010000000002 192.0.2.10 202-555-0101 203.0.113.5 ann dee")
		g.snapshot()
	},
}

// TestTheManual runs the commands of each page on a graph of its own. Those under docs wait for the long tests.
func TestTheManual(t *testing.T) {
	t.Parallel()
	for _, page := range manual.Pages(t) {
		if page.Runs() && (long || page.Name == "docs/admin.md" || !strings.HasPrefix(page.Name, "docs/")) {
			t.Run(page.Name, func(t *testing.T) {
				t.Parallel()
				follow(t, page, func() *graph { return newGraph(t, settingsFor(t, page)...) })
			})
		}
	}
}

func settingsFor(t *testing.T, page *manual.Page) []string {
	if page.Name != "docs/search.md" {
		return nil
	}
	address, err := testgraph.SearchURL()
	must(t, err)
	return testgraph.SearchSettings(address)
}

// follow runs a page, and opens a graph when a command first needs it.
func follow(t *testing.T, page *manual.Page, open func() *graph) {
	dir, graphs := t.TempDir(), map[string]*graph{}
	provideFiles(t, page, dir)
	manual.Session{
		Binary: binary, Dir: dir, Env: slices.Concat(environment(), []string{"TMPDIR=" + t.TempDir()}),
		Graph: func(name string) (url, actual string) {
			if graphs[name] == nil {
				graphs[name] = open()
			}
			return graphs[name].URL, graphs[name].Name
		},
	}.Run(t, page)
	if check := afterExample[page.Name]; check != nil {
		check(graphs["graph"])
	}
}

// provideFiles gives an example its own folder, and any other page the credit graph and testdata/manual.txtar.
func provideFiles(t *testing.T, page *manual.Page, dir string) {
	source := filepath.Dir(page.Path)
	if !strings.HasPrefix(page.Name, "examples/") {
		source = "../../examples/credit"
		archive, err := txtar.ParseFile("testdata/manual.txtar")
		if err != nil {
			t.Fatal(err)
		} else if err := txtar.Write(archive, dir); err != nil {
			t.Fatal(err)
		}
		if before, err := os.ReadFile(filepath.Join(dir, "before", page.Name)); err == nil {
			page.Blocks = slices.Insert(page.Blocks, 0, manual.Block{Language: "sh", Text: string(before)})
		}
	}
	must(t, os.CopyFS(dir, os.DirFS(source)))
}

// checkMicroblog has JanusGraph tell how it reads a feed, and repeats a follow.
func (g *graph) checkMicroblog() {
	script := func(name string) string {
		text, err := os.ReadFile("../../examples/microblog/" + name)
		must(g.t, err)
		return strings.TrimSpace(string(text))
	}
	bindings := map[string]any{"user": "cy", "other": "bo", "n": 2}
	profile := g.Query(g.t, script("feed.groovy")+".profile().next().toString()", bindings)[0].(string)
	if !regexp.MustCompile(`_query=\d+:newestFirst:SliceQuery\S+@2\n`).MatchString(profile) {
		g.t.Errorf("the feed does not read just two edges of each author from its index:\n%s", profile)
	}
	g.Query(g.t, script("follow.groovy"), bindings)
	g.answers("g.V().has('handle', 'cy').out('follows').values('handle').order()", "ann bo")
}
