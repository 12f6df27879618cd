//go:build servers

package acceptance

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"jgload/internal/testing/testservers"
)

var syncHistories = flag.Uint64("sync-histories", shortOrLong[uint64](3, 36), "how many random histories of a sync to play, from -seed")

// Whenever the syncs exit 0, the graph must equal one that has the second writer's data, and on top of that a new load of the tables.
func TestSyncHistoriesEqualAFreshLoad(t *testing.T) {
	t.Parallel()
	live, fresh := newShop(t), newShop(t)
	all := syncServers()
	servers := map[testservers.MySQLOptions]*testservers.MySQL{}
	for seed := *firstSeed; seed < *firstSeed+*syncHistories; seed++ {
		options := all[(seed+1)%uint64(len(all))]
		if servers[options] == nil {
			servers[options] = testservers.StartMySQL(t, options)
		}
		live.subtest(fmt.Sprint(seed, " on ", options), func(g *graph) {
			printsReplay(g.t)
			g.startAfresh()
			servers[options].Empty(g.t)
			h := &syncHistory{
				follower: follower{g, servers[options], "first"}, random: rand.New(rand.NewPCG(seed, 2)),
				fresh: &graph{Graph: fresh.Graph, t: g.t, dir: g.dir, keyProperty: "k", sortLists: true},
			}
			h.play(seed%3 == 2, seed%4 == 3)
		})
	}
}

const historyTables = `
CREATE TABLE teams (id INT PRIMARY KEY);
CREATE TABLE users (id INT PRIMARY KEY, name VARCHAR(40), email VARCHAR(40) UNIQUE, phone VARCHAR(9), tags VARCHAR(40), team INT, KEY (phone),
	FOREIGN KEY (team) REFERENCES teams (id) ON DELETE CASCADE);
CREATE TABLE orders (id INT PRIMARY KEY, buyer INT, FOREIGN KEY (buyer) REFERENCES users (id) ON DELETE CASCADE ON UPDATE CASCADE);
CREATE TABLE items (id INT PRIMARY KEY, ord INT, phone INT, KEY (phone), FOREIGN KEY (ord) REFERENCES orders (id) ON DELETE CASCADE);
CREATE TABLE calls (id INT PRIMARY KEY, caller INT, callee INT, secs INT, note VARCHAR(9), KEY (caller),
	CONSTRAINT calling FOREIGN KEY (callee) REFERENCES users (id) ON DELETE SET NULL ON UPDATE CASCADE);
CREATE TABLE fans (id INT PRIMARY KEY, fan INT, idol INT, KEY (fan), KEY (idol));
CREATE VIEW callers AS SELECT id, caller FROM calls`

// fanSource looks up users that no foreign key keeps, so its edges come and go with them.
const fanSource = `
- table: fans
  vertices:
    fan: {label: User, key: k, properties: {k: fan}, create: false}
    idol: {label: User, key: k, properties: {k: idol}, create: false}
  edges: {label: knows, from: fan, to: idol}`

type syncHistory struct {
	follower
	fresh  *graph
	random *rand.Rand
	// hasFans says whether that table gets rows. Without, the graph lacks no edge, and cascades are traced through it.
	hasFans bool
	jobs    [][]string
	// writes are the second writer's, each a kind and the keys of two users. It has put something on the anchored ones.
	writes   [][3]string
	anchored []string
}

func (h *syncHistory) play(twoSyncs, throughServer bool) {
	h.sortLists, h.hasFans = true, h.random.IntN(2) == 0
	var flags []string
	if h.hasFans {
		flags = []string{"--on-missing-vertex", "skip"}
	}
	if throughServer {
		flags = with(flags, byGremlin...)
	}
	sources := shopSources[0] + shopSources[2] + itemSource + fanSource
	h.file("all.yaml", "sources:"+sources+shopSources[1])
	if twoSyncs {
		h.jobs = [][]string{h.job(sources, flags...), h.secondJob(shopSources[1], flags...)}
	} else {
		h.jobs = [][]string{h.job(sources+shopSources[1], flags...)}
	}
	h.sql(historyTables)
	h.changeTables(h.random, 150)
	h.writeBeside("create", "w0", "")
	h.anchored = []string{"w0"}
	for round := range 5 {
		if round > 0 {
			h.killWhileAllWrite()
			h.anchor()
		}
		h.changeTables(h.random, h.random.IntN(30))
		h.catchUpAll()
		if h.equalsFreshLoad(); h.t.Failed() {
			h.t.Fatalf("in round %d", round)
		}
	}
}

func (h *syncHistory) randomChange(r *rand.Rand) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	id := func() int { return r.IntN(12) }
	orNull := func(value any) string { return pick("NULL", fmt.Sprintf("'%v'", value), fmt.Sprintf("'%v'", value)) }
	user := fmt.Sprintf("(%d, 'n%d', %s, %s, %s, %s)", id(), r.IntN(1000), orNull(id()), orNull(r.IntN(5)), orNull(pick("a", "a;b")), orNull(r.IntN(3)))
	const userColumns = " users (id, name, email, phone, tags, team) VALUES "
	additions := []string{
		"INSERT INTO" + userColumns + user,
		fmt.Sprintf("INSERT INTO teams VALUES (%d)", r.IntN(3)),
		fmt.Sprintf("INSERT INTO orders VALUES (%d, %s)", id(), orNull(id())),
		fmt.Sprintf("REPLACE INTO items VALUES (%d, %s, %s)", id(), orNull(id()), orNull(r.IntN(8))),
		fmt.Sprintf("REPLACE INTO calls VALUES (%d, %s, %s, %s, %s)", id(), orNull(r.IntN(4)*4), orNull(id()), orNull(r.IntN(2)), orNull(pick("x", "y"))),
	}
	if h.hasFans {
		additions = append(additions, fmt.Sprintf("REPLACE INTO fans VALUES (%d, %d, %d)", id(), id(), id()))
	}
	if r.IntN(3) > 0 {
		return pick(additions...)
	}
	return pick(
		"REPLACE INTO"+userColumns+user,
		fmt.Sprintf("UPDATE users SET name = %s, tags = %s WHERE id %% 5 = %d", orNull(id()), orNull("b"), r.IntN(5)),
		fmt.Sprintf("UPDATE users SET phone = %s, email = %s WHERE id = %d", orNull(r.IntN(5)), orNull(id()), id()),
		fmt.Sprintf("UPDATE users SET id = %d WHERE id = %d", id(), id()),
		fmt.Sprintf("UPDATE orders SET buyer = %s WHERE id = %d", orNull(id()), id()),
		fmt.Sprintf("DELETE FROM %s WHERE id = %d", pick("users", "users", "orders", "items", "calls", "fans", "teams"), id()),
	)
}

func randomDefinition(r *rand.Rand) string {
	choices := []string{
		"ALTER TABLE users ADD spare INT FIRST", "ALTER TABLE users DROP spare",
		"SET sql_mode = ''; ALTER TABLE users MODIFY name VARCHAR(2); ALTER TABLE users MODIFY name VARCHAR(40); SET sql_mode = DEFAULT",
		"CREATE INDEX bySecs ON calls (secs)", "ALTER TABLE calls DROP FOREIGN KEY calling",
		"ALTER TABLE calls ADD CONSTRAINT calling FOREIGN KEY (callee) REFERENCES users (id) ON DELETE CASCADE",
		"SET binlog_format = STATEMENT; UPDATE callers SET caller = 4 WHERE id < 4; SET binlog_format = ROW",
		"TRUNCATE items", "TRUNCATE calls",
	}
	return choices[r.IntN(len(choices))]
}

// changeTables makes some transactions. A statement may well break a constraint, and then changes nothing.
func (h *syncHistory) changeTables(r *rand.Rand, count int) {
	for range count {
		if r.IntN(60) == 0 {
			h.DB.Exec(randomDefinition(r))
		}
		tx, err := h.DB.Begin()
		must(h.t, err)
		for range 1 + r.IntN(3) {
			tx.Exec(h.randomChange(r))
		}
		tx.Commit()
	}
}

const secondWriter = `
def user = { key -> g.V().has('User', 'k', key).tryNext().orElseGet { create ? graph.addVertex(T.label, 'User', 'k', key) : null } }
writes.findAll { kind, a, b ->
  def from = kind == 'create' ? graph.addVertex(T.label, 'User', 'k', a, 'name', 'own') : user(a), to = b ? user(b) : from
  if (from == null || to == null) return false
  if (kind == 'value') from.property('extra', 'x')
  if (kind == 'tag') from.property('tags', 'own')
  if (kind == 'edge') from.addEdge('called', to, 'secs', 99)
  true
}.collect { 1 }`

// writeBeside is the second writer's, with labels and keys that the mappings have too. It reports whether it found its users.
func (h *syncHistory) writeBeside(kind, a, b string) bool {
	if len(h.Query(h.t, secondWriter, map[string]any{"writes": []any{[]string{kind, a, b}}, "create": false})) == 0 {
		return false
	}
	h.writes = append(h.writes, [3]string{kind, a, b})
	return true
}

func randomWrite(r *rand.Rand, key string, others []string) (kind, a, b string) {
	other := others[r.IntN(len(others))]
	choices := [][3]string{{"value", key, ""}, {"tag", key, ""}, {"edge", key, other}, {"edge", other, key}}
	write := choices[r.IntN(len(choices))]
	return write[0], write[1], write[2]
}

// anchor puts something on a vertex of the tables, perhaps one that a killed sync was about to remove. It does so only while
// no sync runs, since JanusGraph lets any two writers make a ghost of a vertex that one removes as the other first adds to it.
func (h *syncHistory) anchor() {
	key := fmt.Sprint(h.random.IntN(12))
	if h.writeBeside(randomWrite(h.random, key, h.anchored)) {
		h.anchored = append(h.anchored, key)
	}
}

// killWhileAllWrite runs the syncs for a moment, beside the tables' writer and the graph's.
func (h *syncHistory) killWhileAllWrite() {
	var syncs []*process
	for _, job := range h.jobs {
		syncs = append(syncs, h.start(job...))
	}
	ctx, stop := context.WithTimeout(h.t.Context(), time.Duration(1000+h.random.IntN(1500))*time.Millisecond)
	defer stop()
	var writer sync.WaitGroup
	ofTables, ofGraph := rand.New(rand.NewPCG(h.random.Uint64(), 0)), rand.New(rand.NewPCG(h.random.Uint64(), 0))
	writer.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
			h.changeTables(ofTables, 1)
		}
	})
	for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		if key := h.anchored[ofGraph.IntN(len(h.anchored))]; !h.writeBeside(randomWrite(ofGraph, key, h.anchored)) {
			h.t.Errorf("one of the second writer's users %q has gone", h.anchored)
		}
	}
	for _, p := range syncs {
		p.cmd.Process.Kill()
		if <-p.done; p.cmd.ProcessState.ExitCode() != -1 && !stopsAtTruncate(p) {
			h.t.Errorf("it ended by itself: %v", p)
		}
	}
	writer.Wait()
}

func stopsAtTruncate(p *process) bool {
	return p.cmd.ProcessState.ExitCode() == 1 && strings.Contains(p.stderr.String(), "TRUNCATE changed")
}

// catchUpAll runs the first sync last too, as the other may leave it something to do.
func (h *syncHistory) catchUpAll() {
	for _, job := range slices.Concat(h.jobs, h.jobs[:len(h.jobs)-1]) {
		p := h.start(with(job, "--until-caught-up")...)
		if <-p.done; stopsAtTruncate(p) {
			p = h.start(with(job, "--until-caught-up", "--resnapshot")...)
		}
		p.exits(0)
	}
}

func (h *syncHistory) equalsFreshLoad() {
	h.fresh.startAfresh()
	var writes []any
	for _, write := range h.writes {
		writes = append(writes, write[:])
	}
	h.fresh.Query(h.t, secondWriter, map[string]any{"writes": writes, "create": true})
	p := h.fresh.start(loadCommand([]string{"--mysql", h.DSN, "--job", "all.yaml", "--max-errors", "-1",
		"--on-missing-vertex", "skip", "--on-existing-vertex", "update", "--on-existing-edge", "add"})...)
	<-p.done
	if p.cmd.ProcessState.ExitCode() != 0 {
		// A row whose keys are NULL is bad in a load, and may yet change in a sync. No other row may be bad.
		r := p.exits(3).report()
		rejects, err := os.ReadFile(filepath.Join(h.fresh.dir, "rejects.jsonl"))
		must(h.t, err)
		if empty := strings.Count(string(rejects), "the row gives no vertex and no edge"); empty != r.Vertices.Rejected+r.Edges.Rejected {
			h.t.Errorf("rows are bad for another reason:\n%s", rejects)
		}
	}
	h.holds(h.fresh.snapshot().Elements...)
}
