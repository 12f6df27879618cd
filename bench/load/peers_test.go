//go:build long

package load

import (
	"context"
	"strings"
	"testing"

	"jgload/internal/generate"
	"jgload/internal/testing/testservers"
)

func TestPeersAreHeldToTheGeneratedGraph(t *testing.T) {
	t.Chdir("../..")
	r := &runner{workspace: &testservers.Workspace{Dir: t.TempDir()}, data: map[generate.Options]dataSet{}}
	data, err := r.dataSet(t.Context(), generate.Options{Vertices: 100, Edges: 500, Seed: 1})
	must(t, err)
	peers := map[generate.Format]func(context.Context) (peer, error){generate.Neo4j: fetchNeo4j, ladybugFormat: fetchLadybug}
	for format, fetch := range peers {
		t.Run(string(format), func(t *testing.T) {
			p, err := fetch(t.Context())
			must(t, err)
			must(t, data.convert(t.Context(), format))
			folder := t.TempDir()
			must(t, p.load(t.Context(), data.folderOf(format), folder).Run())
			sample := chooseSample(data.graph, 5, 1)
			view, err := readPeer(t.Context(), p, folder, data.graph, sample)
			must(t, err)
			must(t, view.check(data.graph, sample))

			for sign, opt := range map[string]generate.Options{
				"differs":   {Vertices: 100, Edges: 500, Seed: 2},
				"500 edges": {Vertices: 100, Edges: 501, Seed: 1},
			} {
				other, err := generate.New(opt)
				must(t, err)
				if err := view.check(other, sample); err == nil || !strings.Contains(err.Error(), sign) {
					t.Errorf("against the graph %+v: %v", opt, err)
				}
			}
		})
	}
}
