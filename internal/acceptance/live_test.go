//go:build servers

package acceptance

import (
	"context"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

// addPairs adds two vertices and an edge each way between them, so many times, and returns the id of each element and property.
const addPairs = `
	def tx = graph.buildTransaction().enableBatchLoading().start(), vertices = [], relations = []
	(start..<start + pairs).each { n ->
	  def (a, b) = [2 * n, 2 * n + 1].collect { k ->
	    def v = tx.addVertex('item')
	    relations << v.property(keyProperty, k).longId()
	    vertices << v.id()
	    v
	  }
	  relations << a.addEdge('next', b).longId() << b.addEdge('next', a).longId()
	}
	tx.commit()
	groovy.json.JsonOutput.toJson([vertexIDs: vertices, relationIDs: relations])`

func (g *graph) addPairs(ctx context.Context, start, pairs int) (ids snapshot, err error) {
	err = g.Client.SubmitJSON(ctx, addPairs, map[string]any{"start": int32(start), "pairs": int32(pairs), "keyProperty": g.keyProperty}, &ids)
	return ids, err
}

// crowdedIDs leaves the server and the loader nowhere to miss each other.
var crowdedIDs = []string{"cluster.max-partitions=2", "ids.num-partitions=16", "ids.authority.wait-time=300"}

func TestLoadsBesideAServerThatKeepsWriting(t *testing.T) {
	t.Parallel()
	const size, degree, serversFirst, pairsEach = 100, 3, 5000, 3
	g := newGraph(t, with(crowdedIDs, "ids.block-size=20")...)
	g.applySchema(chainSchema)

	var server errgroup.Group
	loading, loaded := context.WithCancel(t.Context())
	defer loaded()
	next := serversFirst
	server.Go(func() (err error) {
		for ; err == nil && (loading.Err() == nil || next == serversFirst); next += pairsEach {
			_, err = g.addPairs(t.Context(), next, pairsEach)
			time.Sleep(50 * time.Millisecond)
		}
		return err
	})
	var want []string
	for i, route := range [][]string{byCQL, byImport} {
		g.load(0, with(g.writeChain(i*size, size, degree), route...)...)
		want = append(want, chain(i*size, size, degree)...)
	}
	loaded()
	must(t, server.Wait())
	for n := serversFirst; n < next; n++ {
		a, b := fmt.Sprint("item:", 2*n), fmt.Sprint("item:", 2*n+1)
		want = append(want, a, b, a+" -next-> "+b, b+" -next-> "+a)
	}
	g.holds(want...)
}

func TestARestartedServerReusesNoID(t *testing.T) {
	t.Parallel()
	const pairsEach = 1000
	added := 4000
	if long {
		added = 100_000
	}
	g := newGraph(t, with(crowdedIDs, "ids.block-size=2000", "ids.store-name=other_ids")...)
	g.applySchema(chainSchema)
	g.load(0, with(g.writeChain(-500, 500, 2), byImport...)...)
	loaded := g.snapshot()
	g.Reopen(t)

	sharedPartition := false
	for start := 0; 2*start < added || !sharedPartition; start += pairsEach {
		ids, err := g.addPairs(t.Context(), start, pairsEach)
		must(t, err)
		sameLines(t, "the list of vertex ids that were used once", ids.VertexIDs, without(ids.VertexIDs, loaded.VertexIDs))
		sameLines(t, "the list of relation ids that were used once", ids.RelationIDs, without(ids.RelationIDs, loaded.RelationIDs))
		const partitionBit = 1 << 3
		sharedPartition = sharedPartition || ids.VertexIDs[0]&partitionBit == loaded.VertexIDs[0]&partitionBit
	}
}

// Neither finds a ledger, so both create it. One may be turned away, and then the same command finishes it.
func TestTwoFirstLoadsAtOnce(t *testing.T) {
	t.Parallel()
	const size, degree = 50, 2
	for name, firsts := range map[string][]int{"of other files": {0, size}, "of the same files": {0, 0}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := newGraph(t)
			commands := make([][]string, len(firsts))
			for i, first := range firsts {
				commands[i] = with(g.writeChain(first, size, degree), "--schema", g.file("schema.yaml", chainSchema))
			}
			loads := []*process{g.start(loadCommand(commands[0])...), g.start(loadCommand(commands[1])...)}
			<-loads[0].done
			<-loads[1].done
			if !slices.ContainsFunc(loads, func(p *process) bool { return p.cmd.ProcessState.Success() }) {
				t.Fatalf("neither load finished:\n%v\n%v", loads[0], loads[1])
			}
			var want []string
			for i, p := range loads {
				if !p.cmd.ProcessState.Success() {
					p.says("jgload jobs")
					g.load(0, commands[i]...)
				}
				want = append(want, chain(firsts[i], size, degree)...)
			}
			g.holds(slices.Compact(slices.Sorted(slices.Values(want)))...)
		})
	}
}

func TestALoadAndAnUndoClearTheServersCache(t *testing.T) {
	t.Parallel()
	g := newGraph(t, "cache.db-cache=true", "cache.db-cache-time=0", "cache.db-cache-size=5000000")
	g.applySchema(chainSchema)
	g.load(0, g.file("first.csv", "~id,~label", "1,item"))
	const hitAndMiss = "[g.V().has(keyProperty, 1).outE().count().next(), g.V().has(keyProperty, 2).count().next()]"
	g.answers(hitAndMiss, "0 0")

	second := []string{g.file("second.csv", "~id,~label", "2,item"), g.file("edges.csv", "~from,~to,~label", "1,2,next")}
	g.load(0, second...)
	g.answers(hitAndMiss, "1 1")
	g.run(0, "jobs", "undo", "last")
	g.answers(hitAndMiss, "0 0")
	g.load(0, second...)
	g.load(0, with(second, "--on-existing-edge", "keep", "--rescan", g.file("third.csv", "~id,~label", "3,item"))...).
		reports(counts{Created: 1, Existing: 1}, counts{Existing: 1})
	g.run(0, with([]string{"verify", "--allow-extra"}, second...)...)

	g.Reopen(t)
	g.holds("item:1", "item:2", "item:3", "item:1 -next-> item:2")
}

// With a unique index, the loader and the server write the very same column, so only timestamps order them.
func TestTheLaterOfALoadAndADeletionWins(t *testing.T) {
	t.Parallel()
	g := newGraph(t, "graph.timestamps=MILLI")
	g.applySchema(uniqueChainSchema)
	const drop = "g.V().has(keyProperty, 1).drop().iterate(); []"
	for i, route := range [][]string{byCQL, byImport} {
		g.query("g.addV('item').property(keyProperty, 1).iterate(); []")
		g.query(drop)
		g.load(0, with(route, g.file("v.csv", "~id,~label,name", fmt.Sprint("1,item,n", i)))...)
		g.answers("g.V().has(keyProperty, 1).values('name')", fmt.Sprint("n", i))
		g.query(drop)
		g.holds()
	}
}

// The resumed job sends the vertex's cells again, with the timestamp that they had.
func TestAResumedJobDoesNotUndoALaterChange(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema(chainSchema)
	args, arrived := with(g.writeChain(0, ringSize, ringDegree/2), byCQL...), g.rowsArrive()
	g.start(loadCommand(with(args, "--workers", "1"))...).signalWhen(os.Kill, arrived).exits(-1)
	changed := g.query("g.V().has('name').limit(1).property('name', 'later').values(keyProperty)")
	if len(changed) != 1 {
		t.Fatal("no vertex had arrived")
	}
	g.load(0, args...)
	g.answers(fmt.Sprintf("g.V().has(keyProperty, %v).values('name')", changed[0]), "later")
	g.answers(fmt.Sprintf("g.V().has('name', 'n' + %v %% 7).values(keyProperty).is(%[1]v).count()", changed[0]), "0")
}
