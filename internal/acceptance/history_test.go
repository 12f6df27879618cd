//go:build servers

package acceptance

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
)

// hands is the number of histories, with seeds that follow each other, among which the steps of an admin are dealt.
const hands = 3

var (
	usualHistories = shortOrLong[uint64](hands, 200)
	histories      = flag.Uint64("histories", usualHistories, "how many random histories to play, from -seed")
)

// After each command that ends well, JanusGraph must find the model's graph, with just the index entries that follow from it.
// After any other, the graph must be as it was, or the message must name a command that leads on.
func TestRandomHistoriesEqualAModel(t *testing.T) {
	t.Parallel()
	seen := &census{counts: map[string]int{}}
	// A history mostly waits, for a job's rate or for a killed one to settle, so more of them run at once than tests do.
	var players errgroup.Group
	players.SetLimit(10)
	for seed := *firstSeed; seed < *firstSeed+*histories; seed++ {
		players.Go(func() error {
			t.Run(fmt.Sprint(seed), func(t *testing.T) { playHistory(t, seed, seen) })
			return nil
		})
	}
	players.Wait()
	seen.check(t)
}

// mixedIndexesOfAHistory are in OpenSearch. In a long run, every second deal has them.
const mixedIndexesOfAHistory = `
  people: {keys: [name, age, tags, visits], backend: search, mappings: {name: STRING, tags: STRING}}
  links: {element: edge, keys: [kind, since], backend: search, mappings: {kind: STRING}}`

func (h *player) mixedIndexes() []string {
	if h.Search == nil {
		return nil
	}
	return []string{"people", "links"}
}

func playHistory(t *testing.T, seed uint64, seen *census) {
	printsReplay(t)
	// A change of an index waits until the server has read its own log.
	settings := []string{"log.janusgraph.read-interval=200", "log.janusgraph.send-delay=0", "log.janusgraph.read-lag-time=500"}
	schema := strings.Replace(mergeSchema, "propertyKeys:", "propertyKeys:\n  "+spareKey+": {type: String}", 1)
	var g *graph
	if long && seed/hands%2 == 1 {
		g = newGraphWithSearch(t, "", with(settings, refreshedByJanusGraph)...)
		schema = strings.Replace(schema, "\nindexes:", "\nindexes:"+mixedIndexesOfAHistory, 1)
	} else {
		g = newGraph(t, settings...)
	}
	h := &player{graph: g, census: seen, Rand: rand.New(rand.NewPCG(seed, 1)), want: newWorld(), turn: int(seed)}
	h.deal = int(seed / hands)
	h.sortLists = true
	h.applySchema(schema)
	h.indexes = slices.Clone(firstIndexes)
	h.tables = h.rawTables()
	h.follow(h.newCommand())
	aside := h.loadAside()
	steps := []func(){h.loadNew, h.loadAgain, h.loadChangedCopy, h.loadAndUndo, h.killAndResume, h.killAndLeave, h.disturb}
	steps = append(steps, h.hand(seed)...)
	h.Shuffle(len(steps), func(a, b int) { steps[a], steps[b] = steps[b], steps[a] })
	for _, step := range append(steps, func() { h.undo(aside) }) {
		if t.Failed() {
			return
		}
		h.change(h.randomChanges(h.IntN(5)))
		step()
	}
	h.saw(wholeHistory)
}

// hand returns a history's share of the steps of an admin.
func (h *player) hand(seed uint64) (steps []func()) {
	deck := []func(){
		h.deleteVertices, h.deleteEdges, h.deleteLabel, h.deleteAll, h.loadDelta, h.killDelta, h.loadEmptyCells, h.damageAndRepair,
		h.damageAndRepair, h.buildComposite, h.buildVertexCentric, h.damageAndReindex, h.dropIndex, h.retypeKey, h.undoAny,
	}
	for place, card := range rand.New(rand.NewPCG(seed/hands, 2)).Perm(len(deck)) {
		if uint64(place)%hands == seed%hands {
			steps = append(steps, deck[card])
		}
	}
	return steps
}

// player plays commands and an application's changes on a graph, and on its model.
type player struct {
	*graph
	*census
	*rand.Rand
	tables   *rawTables
	want     *world
	indexes  []index // that the graph must have, beside that of the key
	commands []command
	jobs     []loadedJob
	inputs   int
	runs     int
	turn     int // of the engines
	deal     int // of the admin's steps, which its hand is from
}

func anyOf[T any](h *player, items []T) T { return items[h.IntN(len(items))] }

func (h *player) oneOf(items ...string) string { return anyOf(h, items) }

// refill gives a step something to work on.
func (h *player) refill() {
	for !h.t.Failed() && len(h.want.commonEdges()) < 6 {
		c := h.newCommand()
		c.onMissing, c.first, c.last = "create", rows{}, rows{}
		h.follow(c)
	}
}

// holdsAfter compares the graph with the model, once a command has ended.
func (h *player) holdsAfter(p *process) {
	h.t.Helper()
	h.holds(h.want.elements()...)
	if h.Search != nil {
		if _, faults := h.judgeSearch(h.mixedIndexes()...); len(faults) > 0 {
			h.t.Errorf("the mixed indexes have %d faults:\n%s", len(faults), strings.Join(faults, "\n"))
		}
	}
	if h.t.Failed() {
		h.t.Fatal(p)
	}
}

func (h *player) leavesAsItWas(action func()) {
	h.t.Helper()
	before := h.tables.dump()
	action()
	sameLines(h.t, "the graph after a command that must change nothing", before, h.tables.dump())
}

// dryRun checks that a command with --dry-run changes no cell of the elements, the schema or the ledger.
func (h *player) dryRun(verb string, code int, args ...string) (p *process) {
	h.t.Helper()
	before := h.tables.ledger()
	h.leavesAsItWas(func() {
		p = h.start(with(args, "--dry-run")...)
		<-p.done
	})
	if !slices.Equal(before, h.tables.ledger()) {
		h.t.Errorf("a dry run has changed the ledger: %v", p)
	}
	if code != anyExit {
		p.exits(code)
	}
	h.saw("a dry run of " + verb)
	return p
}

const anyExit = -2
