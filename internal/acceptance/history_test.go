//go:build servers

package acceptance

import (
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

var (
	//go:embed testdata/history.groovy
	historyScript string

	histories = flag.Uint64("histories", shortOrLong[uint64](3, 200), "how many random histories to play, from -seed")
)

// After each command that ends well, JanusGraph must find the model's graph, with just the index entries that follow from it.
// After any other, the graph must be as it was, or the message must name a command that leads on.
func TestRandomHistoriesEqualAModel(t *testing.T) {
	t.Parallel()
	// A history mostly waits, for a job's rate or for a killed one to settle, so more of them run at once than tests do.
	var players errgroup.Group
	players.SetLimit(10)
	for seed := *firstSeed; seed < *firstSeed+*histories; seed++ {
		players.Go(func() error {
			t.Run(fmt.Sprint(seed), func(t *testing.T) { playHistory(t, seed) })
			return nil
		})
	}
	players.Wait()
}

func playHistory(t *testing.T, seed uint64) {
	printsReplay(t)
	h := &player{graph: newGraph(t), Rand: rand.New(rand.NewPCG(seed, 1)), want: newWorld(), turn: int(seed)}
	h.sortLists = true
	h.applySchema(mergeSchema)
	h.tables = h.rawTables()
	h.follow(h.newCommand())
	steps := []func(){h.loadNew, h.loadAgain, h.loadChangedCopy, h.loadAndUndo, h.killAndResume, h.killAndLeave, h.disturb}
	h.Shuffle(len(steps), func(a, b int) { steps[a], steps[b] = steps[b], steps[a] })
	for _, step := range steps {
		if t.Failed() {
			return
		}
		h.change(h.randomChanges(h.IntN(5)))
		step()
	}
}

// player plays commands and an application's changes on a graph, and on its model.
type player struct {
	*graph
	*rand.Rand
	tables   *rawTables
	want     *world
	commands []command
	inputs   int
	runs     int
	turn     int // of the engines
}

func (h *player) oneOf(items ...string) string { return items[h.IntN(len(items))] }

// nextEngine has every other command join its input with a scan, in place of look-ups.
func (h *player) nextEngine() []string {
	h.turn++
	return slices.Concat([][]string{byImport, byCQL, byGremlin}[h.turn%3], [][]string{nil, {"--rescan"}}[h.turn%2])
}

func (h *player) newCommand() command {
	h.inputs++
	c := command{randomMerge(h.Rand), h.inputs}
	c.edges = c.edges[:h.IntN(len(c.edges))+1]
	// Whether a job may take a unique value that it frees would depend on how far it came before a kill.
	for _, v := range c.vertices {
		if v.Values["email"] != nil {
			v.Values["email"] = []string{"m" + v.Key}
		}
	}
	if h.IntN(3) == 0 {
		c.onVertex = ""
	}
	if h.IntN(3) == 0 {
		c.onEdge, c.edgeKey = "", ""
	}
	return c
}

// argsOf leaves out the flags that have no value, and allows no bad record.
func (h *player) argsOf(c command) (args []string) {
	all := c.args(h.graph, c.input)
	for i := 2; i < len(all); i += 2 {
		if all[i+1] != "" && all[i] != "--max-errors" {
			args = append(args, all[i], all[i+1])
		}
	}
	return with(args, all[:2]...)
}

func exitCodeOf(o outcome) int { return map[bool]int{true: 3}[o.rejected > 0] }

// follow runs a command, and then what its messages advise, until one loads. It returns that one's process.
func (h *player) follow(c command) *process {
	engine, allowed := h.nextEngine(), "0"
	for {
		args := slices.Concat(h.argsOf(c), engine, []string{"--max-errors", allowed})
		h.t.Log(args)
		o := h.want.load(c, h.runs+1, false)
		switch {
		case o.clashes:
			h.leavesAsItWas(func() { h.load(2, args...).says("--on-existing-edge") })
			c.onEdge = h.oneOf("keep", "add", "update")
		case o.rejected > 0 && allowed == "0":
			h.leavesAsItWas(func() { h.load(4, args...).says("--max-errors") })
			allowed = "-1"
		default:
			p := h.load(exitCodeOf(o), args...)
			if r := p.report(); r.Vertices.Rejected+r.Edges.Rejected != o.rejected {
				h.t.Errorf("want %d bad records: %v", o.rejected, p)
			}
			h.ends(c, o, p)
			return p
		}
	}
}

func (h *player) leavesAsItWas(action func()) {
	before := h.tables.dump()
	action()
	sameLines(h.t, "the graph after a refusal", before, h.tables.dump())
}

func (h *player) ends(c command, o outcome, p *process) {
	h.runs++
	h.want, h.commands = o.world, append(h.commands, c)
	if p.loadResult().State == "already-loaded" {
		delete(h.want.stands, h.runs)
	}
	if h.holds(h.want.elements()...); h.t.Failed() {
		h.t.Log(p)
	}
}

func (h *player) loadNew() { h.follow(h.newCommand()) }

func (h *player) loadAgain() { h.follow(h.commands[h.IntN(len(h.commands))]) }

func (h *player) loadChangedCopy() {
	c, more := h.commands[h.IntN(len(h.commands))], h.newCommand()
	c.input, c.edges, c.onEdge, c.edgeKey = more.input, slices.Concat(more.edges[:1], c.edges), "", ""
	h.follow(c)
}

func (h *player) loadAndUndo() {
	c := h.newCommand()
	c.onVertex, c.onEdge, c.edgeKey = "keep", h.oneOf("keep", "add"), ""
	loaded := h.follow(c).report()
	h.change(h.randomChanges(h.IntN(2)))
	p := h.start("jobs", "undo", loaded.Job)
	<-p.done
	h.t.Log(p)
	if p.cmd.ProcessState.Success() {
		h.want.undo(h.runs)
	} else {
		p.exits(2).says("cannot be undone")
	}
	h.holds(h.want.elements()...)
}

// startWriting starts a command that the graph takes, and stops its process at a random point of its writes.
// If the job has ended by then, it counts as a plain load, and the process is nil.
func (h *player) startWriting(signal os.Signal) (c command, args []string, p *process) {
	const seconds = 10 // that its writes take at least
	size := 0
	for size < seconds {
		c = h.newCommand()
		if h.want.load(c, 0, false).clashes {
			c.onEdge = h.oneOf("keep", "add", "update")
		}
		size = len(without(h.want.load(c, 0, false).elements(), h.want.elements()))
	}
	args = slices.Concat(h.argsOf(c), h.nextEngine(), []string{"--max-errors", "-1"})
	h.t.Log(signal, args)
	p = h.start(loadCommand(with(args, "--rate", fmt.Sprint(size/seconds), "--workers", "1"))...)
	p.await(h.tables.ledgerHas(`"state":"writing"`))
	if h.IntN(4) > 0 && !slices.Contains(args, "gremlin") { // its few batches may all have gone by then
		before := h.tables.dump()
		p.await(func() bool { return !slices.Equal(before, h.tables.dump()) })
	}
	time.Sleep(time.Duration(h.IntN(2000)) * time.Millisecond)
	p.cmd.Process.Signal(syscall.SIGSTOP)
	if !h.tables.ledgerHas(`"state":"writing"`)() {
		p.cmd.Process.Signal(syscall.SIGCONT)
		h.finish(c, nil, p)
		return c, args, nil
	}
	return c, args, p.signalWhen(signal, func() bool { return true })
}

func (h *player) killAndResume() {
	c, args, p := h.startWriting(os.Kill)
	if p == nil {
		return
	}
	p.exits(-1)
	edits := h.changeDuring(c, h.randomChanges(h.IntN(6)))
	h.finish(c, edits, h.start(loadCommand(args)...))
}

// finish waits for the command that ends an interrupted job. Edits of what it had written stand, unless it updates them.
func (h *player) finish(c command, edits []change, p *process) {
	<-p.done
	h.want.stands[h.runs+1] = c.job()
	o := h.want.load(c, h.runs+1, true)
	for _, edit := range edits {
		i := slices.IndexFunc(c.vertices, func(v vertex) bool { return v.Key == edit.Key })
		if c.onVertex != "update" || i < 0 || c.vertices[i].Values[edit.Name] == nil {
			o.apply(edit)
		}
	}
	h.ends(c, o, p.exits(exitCodeOf(o)))
}

func (h *player) killAndLeave() {
	c, args, p := h.startWriting(os.Kill)
	if p == nil {
		return
	}
	p.exits(-1)
	h.load(2, h.argsOf(h.newCommand())...).says("half written", "jgload jobs abandon")
	if h.IntN(2) == 0 {
		undo := h.start("jobs", "undo", "last")
		<-undo.done
		if undo.cmd.ProcessState.Success() {
			h.holds(h.want.elements()...)
			return
		}
		undo.exits(2).says("jgload jobs abandon")
	}
	edits := h.changeDuring(c, h.randomChanges(h.IntN(4)))
	h.run(0, "jobs", "abandon", "last")
	h.snapshot()
	h.finish(c, edits, h.start(loadCommand(args)...))
}

// disturb changes the graph while a job is between its reads and its last write.
func (h *player) disturb() {
	c, args, p := h.startWriting(syscall.SIGSTOP)
	if p == nil {
		return
	}
	// What the job writes and the application changes too could end either way.
	h.changeDuring(c, slices.DeleteFunc(h.randomChanges(8), func(x change) bool {
		i := slices.IndexFunc(c.vertices, func(v vertex) bool { return v.Key == x.Key })
		if h.freesBirthplace(c, x) {
			return true
		}
		switch x.Kind {
		case "drop vertex":
			return h.want.vertices[x.Key] == nil
		case "set value", "drop value":
			return h.want.vertices[x.Key] == nil || i >= 0 && c.vertices[i].Values[x.Name] != nil
		}
		return x.Kind == "add vertex" || c.hasPair(x)
	}))
	p.signalWhen(syscall.SIGCONT, func() bool { return true })
	<-p.done
	if p.cmd.ProcessState.ExitCode() == 1 {
		p.says("same command")
		p = h.start(loadCommand(args)...)
	}
	h.finish(c, nil, p)
}

// freesBirthplace reports whether a change drops the one "bornIn" edge of a vertex that the command gives another. The job
// may have reported that as a bad record already, and rightly so.
func (h *player) freesBirthplace(c command, x change) bool {
	return slices.ContainsFunc(h.want.edges, func(stored tracedEdge) bool {
		isDropped := x.Kind == "drop vertex" && x.Key == stored.To || x.Kind == "drop edges" && x.Key == stored.From
		return isDropped && stored.Label == "bornIn" &&
			slices.ContainsFunc(c.edges, func(e edge) bool { return e.Label == "bornIn" && e.From == stored.From })
	})
}

func (c command) hasPair(x change) bool {
	return slices.ContainsFunc(c.edges, func(e edge) bool { return samePair(e, edge{From: x.Key, To: x.Other, Label: x.Label}) })
}

func (h *player) randomChanges(n int) (changes []change) {
	for range n {
		key := h.IntN(map[bool]int{true: 7, false: 24}[h.IntN(2) == 0])
		c := change{Key: fmt.Sprint(key), Other: fmt.Sprint(h.IntN(5)), Label: "knows", Name: h.oneOf("name", "age"), Value: fmt.Sprint(h.IntN(6))}
		c.Kind = h.oneOf("add vertex", "drop vertex", "set value", "set value", "drop value", "add edge", "drop edges", "edit edges")
		switch c.Kind {
		case "add vertex":
			c.Label = []string{"person", "city"}[key%2]
		case "drop value":
			c.Name = h.oneOf("name", "age", "tags", "visits")
		case "add edge", "drop edges", "edit edges":
			c.Name = h.oneOf(edgeColumns...)
			if edges := h.want.edges; len(edges) > 0 && c.Kind != "add edge" {
				e := edges[h.IntN(len(edges))]
				c.Key, c.Other, c.Label = e.From, e.To, e.Label
			}
		}
		changes = append(changes, c)
	}
	return changes
}

// send returns those of the changes that found their elements.
func (h *player) send(changes []change) (made []change) {
	if len(changes) == 0 {
		return nil
	}
	text, _ := json.Marshal(changes)
	for i, found := range h.Query(h.t, historyScript, map[string]any{"changes": string(text), "keyProperty": h.keyProperty}) {
		if found == true {
			made = append(made, changes[i])
		}
	}
	h.t.Log(made)
	return made
}

func (h *player) change(changes []change) {
	for _, c := range h.send(changes) {
		h.want.apply(c)
	}
}

// changeDuring makes changes beside an unfinished job, as if they had come before it. It returns the edits of the job's own vertices.
func (h *player) changeDuring(c command, changes []change) (edits []change) {
	// It is not known which of its edges the job has written, and so which of them such a change would meet.
	changes = slices.DeleteFunc(changes, func(x change) bool {
		return x.Kind == "edit edges" && c.hasPair(x) || x.Kind == "add edge" && (c.hasPair(x) || !h.hasEnds(x))
	})
	for _, x := range h.send(changes) {
		if strings.HasPrefix(x.Kind, "drop v") {
			edits = slices.DeleteFunc(edits, func(edit change) bool { return edit.Key == x.Key && (x.Kind == "drop vertex" || edit.Name == x.Name) })
		}
		if x.Kind == "set value" && h.want.vertices[x.Key] == nil {
			edits = append(edits, x)
		}
		h.want.apply(x)
	}
	return edits
}

func (h *player) hasEnds(x change) bool {
	return h.want.vertices[x.Key] != nil && h.want.vertices[x.Other] != nil
}
