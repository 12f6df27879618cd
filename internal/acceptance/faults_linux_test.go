//go:build servers

package acceptance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"jgload/internal/testing/testservers"
)

// fault is one way to break a load.
type fault struct {
	kind     string
	weight   int    // how often it is in the long run
	from, to string // the phases in which it may come; all if empty
	exits    []int  // the exit codes that it may cause
	// strike gets a frozen process, lets it go on, and reports whether the fault really met it.
	strike func(*faultJob, *victim) bool
}

func (f fault) earliest() int { return max(0, slices.Index(faultPhases, f.from)) }

func (f fault) latest() int {
	if f.to == "" {
		return len(faultPhases) - 1
	}
	return slices.Index(faultPhases, f.to)
}

func cqlProxy(r *faultJob) *testservers.Proxy     { return r.cql }
func gremlinProxy(r *faultJob) *testservers.Proxy { return r.gremlin }

var faults = []fault{
	{kind: "kill -9", weight: 64, exits: []int{-1}, strike: func(_ *faultJob, v *victim) bool {
		v.thaw(os.Kill)
		return v.wait() == -1
	}},
	{kind: "Ctrl-C", weight: 42, exits: []int{130}, strike: func(_ *faultJob, v *victim) bool {
		v.thaw(os.Interrupt)
		return v.wait() == 130
	}},
	{kind: "full disk", weight: 16, to: "encode", exits: []int{1}, strike: fillDisk},
	{kind: "CQL dropped", weight: 16, exits: []int{1}, strike: drop(cqlProxy)},
	{kind: "CQL stalled", weight: 12, exits: []int{1}, strike: stall(cqlProxy, endStall)},
	{kind: "CQL stalled, then Ctrl-C", weight: 8, exits: []int{130}, strike: stall(cqlProxy, interruptStall)},
	{kind: "CQL replies lost", weight: 14, exits: []int{1}, strike: stall(cqlProxy, dropStall)},
	{kind: "Gremlin dropped", weight: 10, exits: []int{1}, strike: drop(gremlinProxy)},
	{kind: "Gremlin stalled, then Ctrl-C", weight: 8, exits: []int{130}, strike: stall(gremlinProxy, interruptStall)},
	{kind: "Gremlin replies lost", weight: 8, exits: []int{1}, strike: stall(gremlinProxy, dropStall)},
	{kind: "Cassandra restarted", weight: 6, from: "read", exits: []int{1}, strike: restartCassandra((*testservers.Node).Stop)},
	// Earlier, it could lose the schema that JanusGraph Server has just written, which no loader can mend.
	{kind: "Cassandra killed", weight: 6, from: "write", exits: []int{1}, strike: restartCassandra((*testservers.Node).Kill)},
}

// streamCut meets only jobs that stream, so it has rounds of its own.
var streamCut = fault{kind: "stream cut in a file", weight: 24, to: "write", exits: []int{1}, strike: cutStream}

// cutStream spreads its cuts evenly over the orders of magnitude from 1 KiB, which is past a set's header, to 4 MiB. So some
// meet the small components and the small sets, and some the middle of a large Data.db.
func cutStream(r *faultJob, v *victim) bool {
	r.storage.CutAfter(int64(math.Exp2(10 + 12*r.random.Float64())))
	defer r.storage.CutAfter(0)
	v.thaw()
	return v.await(r.storage.HasCut)
}

// fillDisk limits the size of files, which unlike a small file system needs no privilege.
func fillDisk(_ *faultJob, v *victim) bool {
	const limit = 64 << 10
	err := unix.Prlimit(v.cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: limit, Max: limit}, nil)
	v.thaw()
	if err != nil && err != unix.ESRCH {
		v.t.Fatal(err)
	}
	return v.wait() == 1 && strings.Contains(strings.ToLower(v.said.String()), "file too large")
}

func drop(proxy func(*faultJob) *testservers.Proxy) func(*faultJob, *victim) bool {
	return func(r *faultJob, v *victim) bool {
		defer v.thaw()
		return proxy(r).Drop() > 0
	}
}

// stall withholds replies, so that the server does what it was asked and the load does not know.
func stall(proxy func(*faultJob) *testservers.Proxy, end func(*testservers.Proxy, *victim) bool) func(*faultJob, *victim) bool {
	return func(r *faultJob, v *victim) bool {
		p := proxy(r)
		p.Stall(testservers.Replies)
		defer p.Resume()
		v.thaw()
		return v.await(p.Holding) && end(p, v)
	}
}

func endStall(*testservers.Proxy, *victim) bool {
	time.Sleep(time.Second) // longer than a claim on ids may take
	return true
}

func dropStall(p *testservers.Proxy, _ *victim) bool { return p.Drop() > 0 }

func interruptStall(_ *testservers.Proxy, v *victim) bool {
	v.thaw(os.Interrupt)
	return v.wait() == 130
}

func restartCassandra(end func(*testservers.Node)) func(*faultJob, *victim) bool {
	return func(r *faultJob, v *victim) bool {
		node := r.cassandra.Nodes[0]
		end(node)
		v.thaw()
		node.Start()
		r.awaitServer()
		return true
	}
}

// TestInterruptedLoadsEndInTheGraphOfACleanOne has each kind of fault once, and with the tag long, over 200 faults.
func TestInterruptedLoadsEndInTheGraphOfACleanOne(t *testing.T) {
	t.Parallel()
	r := newFaultRun(t)
	var pending []fault
	for _, f := range faults {
		if long {
			pending = append(pending, slices.Repeat([]fault{f}, f.weight)...)
		} else if f.kind != "Cassandra restarted" {
			pending = append(pending, f)
		}
	}
	rand.New(rand.NewPCG(*firstSeed, 0)).Shuffle(len(pending), func(i, j int) { pending[i], pending[j] = pending[j], pending[i] })

	routes := [][]string{byCQL, byImport, byCQL, byStream}
	isDone := func() bool { return true }
	for i, faults := range slices.Collect(slices.Chunk(pending, min(14, (len(pending)+1)/2))) {
		r.round(t, fmt.Sprint("round ", i), routes, i, faults, isDone)
	}
	if !long {
		return
	}
	survived := streamCut
	survived.exits = nil
	r.round(t, "one cut is survived", [][]string{byStream}, 0, []fault{survived}, isDone)
	cutsAndKills := []fault{streamCut, streamCut, faults[0], streamCut, streamCut, faults[1], streamCut, streamCut}
	for i := range streamCut.weight / 6 {
		r.round(t, fmt.Sprint("cuts ", i), [][]string{byStream}, i, cutsAndKills, isDone)
	}
	// Chance may leave out a short phase, so a fault is aimed at each until one has met it.
	for _, route := range [][]string{byCQL, byImport} {
		for _, phase := range faultPhases {
			engine, kill := route[1], faults[0]
			kill.from, kill.to = phase, phase
			isHit := func() bool { return r.hasHit(engine, phase) }
			if !isHit() {
				r.round(t, engine+" in "+phase, [][]string{route}, 0, []fault{kill}, isHit)
			}
		}
	}
}
