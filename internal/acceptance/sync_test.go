//go:build servers

package acceptance

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"jgload/internal/testing/testservers"
	"jgload/loader"
)

// follower is a graph that follows tables of MySQL.
type follower struct {
	*graph
	*testservers.MySQL
	name string // of the sync
}

// syncServers are those of CI, and with the tag long, all that are supported.
func syncServers() []testservers.MySQLOptions {
	servers := []testservers.MySQLOptions{{Binlog: true, GTID: true}, {Binlog: true, MariaDB: true}}
	if long {
		servers = append(servers, testservers.MySQLOptions{Binlog: true}, testservers.MySQLOptions{Binlog: true, Version: "8.0"},
			testservers.MySQLOptions{Binlog: true, GTID: true, Version: "9.6"})
	}
	return servers
}

// TestSync shares each server and one graph, which are slow to start.
func TestSync(t *testing.T) {
	t.Parallel()
	g := newShop(t)
	for _, options := range syncServers() {
		g.subtest(options.String(), func(g *graph) {
			server := testservers.StartMySQL(g.t, options)
			run := func(name string, test func(follower)) {
				g.subtest(name, func(g *graph) {
					g.dropEverything()
					server.Empty(g.t)
					test(follower{g, server, options.String() + " " + name})
				})
			}
			run("types", syncTypes)
			run("settings", syncSettings)
			run("drift", syncDrift)
			run("alter", syncBesideAlter)
			run("large transaction", func(f follower) {
				f.graph = newShop(f.t) // so many deleted edges would fail later scans
				syncLargeTransaction(f)
			})
			run("random", func(f follower) { f.followsAtRandom(1, 4, false, func() {}) })
			if options.MariaDB && !long {
				return
			}
			run("mapping", func(f follower) { syncMapping(f) })
			run("mapping through the server", func(f follower) { syncMapping(f, byGremlin...) })
			run("bad records", syncBadRecords)
			run("rows that a load would reject", syncLooseRows)
			run("position", syncPosition)
			run("statements", syncStatements)
			for name, story := range syncStories {
				run(name, story)
			}
		})
	}
}

func (f follower) sql(statements string) {
	f.t.Helper()
	f.Exec(f.t, statements)
}

// job writes the job file, and returns the command that follows it.
func (f follower) job(sources string, more ...string) []string {
	return with([]string{"sync", "--json", "--mysql", f.SyncDSN, "--name", f.name, "--temp-dir", "temp", "--rejects", "rejects.jsonl",
		"--job", f.file("job.yaml", "sources:"+sources)}, more...)
}

// catchUp runs in a time zone that is neither UTC nor the server's.
func (f follower) catchUp(code int, command []string, more ...string) *process {
	f.t.Helper()
	return f.startWith([]string{"TZ=America/Sao_Paulo"}, with(command, append(more, "--until-caught-up")...)...).exits(code)
}

func (p *process) syncResult() (r loader.SyncResult) {
	p.t.Helper()
	p.decodes(&r)
	return r
}

// changes checks the counts of inserts, updates and deletes.
func (p *process) changes(want string) *process {
	p.t.Helper()
	if r := p.syncResult(); fmt.Sprint(r.Inserts, r.Updates, r.Deletes) != want {
		p.t.Errorf("want the changes %s: %v", want, p)
	}
	return p
}

// running is a sync that does not end by itself.
type running struct {
	*process
	metrics string
}

func (f follower) keepRunning(command []string) running {
	address := fmt.Sprint("127.0.0.1:", testservers.FreePort(f.t))
	return running{f.start(with(command, "--metrics", address)...), "http://" + address + "/metrics"}
}

// metric is -1 until it is served.
func (r running) metric(name string) float64 {
	time.Sleep(20 * time.Millisecond)
	response, err := http.Get(r.metrics)
	if err != nil {
		return -1
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	_, rest, _ := strings.Cut(string(text), "\njgload_"+name+" ")
	value, err := strconv.ParseFloat(strings.SplitN(rest, "\n", 2)[0], 64)
	if err != nil {
		return -1
	}
	return value
}

func (r running) isLevel() bool {
	return r.metric(`phase{phase="follow"}`) == 1 && r.metric("sync_lag_seconds") == 0
}

func (r running) inserts() float64 { return r.metric(`sync_changes_total{kind="insert"}`) }

func (r running) interrupt() *process {
	r.t.Helper()
	r.cmd.Process.Signal(os.Interrupt)
	return r.exits(130)
}

func newShop(t *testing.T) *graph {
	g := newGraph(t)
	g.keyProperty = "k"
	g.applySchema(shopSchema)
	return g
}

const shopSchema = `
vertexLabels: [User, Phone, Order, Audit]
edgeLabels:
  uses: {multiplicity: MANY2ONE}
  called: {}
  placed: {multiplicity: ONE2MANY}
  knows: {}
  likes: {multiplicity: SIMPLE}
propertyKeys:
  k: {type: String}
  name: {type: String}
  email: {type: String}
  tags: {type: String, cardinality: SET}
  notes: {type: String, cardinality: LIST}
  secs: {type: Integer}
  extra: {type: String}
indexes:
  byK: {keys: [k]}
  byName: {keys: [name]}
  byEmail: {keys: [email], unique: true}
  bySecs: {element: edge, keys: [secs]}
edgeIndexes:
  longest: {label: called, keys: [secs]}
`

const shopTables = `
CREATE TABLE users (id INT PRIMARY KEY, name VARCHAR(40), email VARCHAR(40), phone VARCHAR(9), tags VARCHAR(40), KEY (phone));
CREATE TABLE calls (id INT PRIMARY KEY, caller INT, callee INT, secs INT, note VARCHAR(9), KEY (caller), KEY (callee));
CREATE TABLE orders (id INT PRIMARY KEY, buyer INT, KEY (buyer));`

var shopSources = []string{`
- table: users
  vertices:
    user: {label: User, key: k, properties: {k: id, name: name, email: email, tags: {split: ";"}}}
    phone: {label: Phone, key: k, properties: {k: phone, tags: {split: ";"}}}
  edges: {label: uses, from: user, to: phone}`, `
- table: calls
  vertices:
    a: {label: User, key: k, properties: {k: caller, notes: note}}
    b: {label: User, key: k, properties: {k: callee}}
  edges: {label: called, from: a, to: b, properties: [secs]}`, `
- table: shop.orders
  vertices:
    order: {label: Order, key: k, properties: {k: id}}
    user: {label: User, key: k, properties: {k: buyer}, create: false}
  edges: {label: placed, from: user, to: order}`}

const plainSource = "\n- {table: t, vertices: {v: {label: User, key: k, properties: {k: id, name: name}}}}"

func syncMapping(f follower, flags ...string) {
	f.sql(shopTables + `INSERT INTO users VALUES (1, 'Ann', 'a@x', '55', 'p'), (2, 'Bob', 'b@x', '55', 'p;q'), (3, 'Cy', NULL, NULL, NULL);
		INSERT INTO calls VALUES (1, 1, 2, 5, NULL), (2, 1, 2, 5, NULL); INSERT INTO orders VALUES (1, 3)`)
	job := f.job(strings.Join(shopSources, ""), flags...)
	step := func(statements, changes string) *process {
		f.t.Helper()
		f.sql(statements)
		p := f.catchUp(0, job).changes(changes)
		f.equalsTables()
		return p
	}
	if step("DO 1", "0 0 0").syncResult().Snapshot == nil {
		f.t.Error("the snapshot did not go through the bulk engines")
	}
	// A shared phone and a shared tag stay, one of two like edges goes, and a foreign key moves its edge.
	if step("UPDATE users SET phone = '66', name = NULL WHERE id = 2; DELETE FROM calls WHERE id = 1; UPDATE orders SET buyer = 1", "0 2 1").syncResult().Snapshot != nil {
		f.t.Error("it took a second snapshot")
	}
	f.answers(`g.V().has('Phone', 'k', '55').values('tags')`, "p")
	f.catchUp(2, job, "--name", f.name+" twice").says("would double", "--resnapshot")

	// The order of the job changes nothing. Keys change and swap, and with them unique values.
	job = f.job(shopSources[2]+shopSources[1]+shopSources[0], flags...)
	step(`BEGIN; UPDATE users SET id = 9 WHERE id = 1; UPDATE users SET id = 1 WHERE id = 2; UPDATE users SET id = 2 WHERE id = 9; COMMIT;
		UPDATE users SET id = 4 WHERE id = 3; BEGIN; INSERT INTO orders VALUES (2, 7); INSERT INTO users (id) VALUES (7); COMMIT`, "2 4 0")

	// An edge keeps its id and what others gave it. A vertex that its table owns takes others' edges with it.
	f.query(`g.E().hasLabel('called').property('extra', 'kept').iterate(); g.V().has('User', 'k', '4').as('a').V().has('User', 'k', '1').addE('knows').to('a').iterate()`)
	edge := fmt.Sprint(f.query(`g.E().hasLabel('called').id()`)...)
	f.sql("UPDATE calls SET secs = 6; DELETE FROM users WHERE id = 4")
	owning := strings.NewReplacer("{label: User,", "{label: User, owns: true,").Replace
	f.catchUp(2, f.job(owning(shopSources[0])+shopSources[1]+shopSources[2], flags...)).says("owns the vertex", "create: false")
	job = f.job(owning(shopSources[0]+shopSources[1])+shopSources[2], flags...)
	if p := f.catchUp(0, job); p.syncResult().Detached != 1 {
		f.t.Errorf("want one detached edge: %v", p)
	}
	f.answers(`g.E().has('secs', 6).has('extra', 'kept').id()`, edge)
	step("DELETE FROM orders; DELETE FROM calls; DELETE FROM users", "0 0 6")
	f.holds()
}

func syncBadRecords(f follower) {
	f.sql(shopTables + "INSERT INTO users (id, email) VALUES (1, 'a@x')")
	job := f.job(shopSources[0] + shopSources[2])
	f.catchUp(0, job)
	f.sql(`INSERT INTO users (id) VALUES (2); BEGIN; INSERT INTO users (id) VALUES (3); INSERT INTO users (id, email) VALUES (4, 'a@x'); COMMIT;
		INSERT INTO orders VALUES (1, 99); INSERT INTO users (id) VALUES (5)`)
	for range 2 {
		f.catchUp(4, job).saysAt("mysql://shop/users:2:", "unique index", `"id":"4"`).says("--max-errors")
		f.holds("User:1 email=a@x", "User:2")
	}
	os.Remove(f.dir + "/rejects.jsonl")
	f.catchUp(3, job, "--max-errors", "2").changes("4 0 0")
	f.holds("User:1 email=a@x", "User:2", "User:3", "User:5", "Order:1")
	if r := f.rejected("mysql://shop/users:2", "mysql://shop/orders:1")["mysql://shop/orders:1"]; !strings.Contains(r.Reason, `"99"`) {
		f.t.Errorf("the reject does not name the missing key: %v", r)
	}
	f.sql("INSERT INTO orders VALUES (2, 98)")
	if p := f.catchUp(0, job, "--on-missing-vertex", "skip"); p.syncResult().Skipped != 1 {
		f.t.Errorf("want one skipped edge: %v", p)
	}
}

func syncLooseRows(f follower) {
	f.sql("CREATE TABLE t (n INT PRIMARY KEY, id INT, name TEXT); INSERT INTO t VALUES (1, 1, 'a'), (2, 1, 'b'), (3, NULL, 'c')")
	job := f.job(plainSource)
	f.catchUp(0, job)
	f.holds("User:1 name=a")
	f.sql("INSERT INTO t VALUES (4, NULL, 'd')")
	f.catchUp(0, job).changes("1 0 0")
}

func syncPosition(f follower) {
	f.sql("CREATE TABLE t (id INT PRIMARY KEY, name TEXT); CREATE TABLE other (id INT); INSERT INTO t VALUES (1, 'old')")
	job := f.job(plainSource, "--start", "latest")
	first := f.catchUp(0, job).syncResult().Position
	f.holds()

	proxy := fmt.Sprint("127.0.0.1:", testservers.FreePort(f.t))
	cut := testservers.StartProxy(f.t, proxy, f.Address)
	sync := f.keepRunning(with(job, "--mysql", strings.Replace(f.SyncDSN, f.Address, proxy, 1)))
	sync.await(sync.isLevel)
	f.catchUp(2, job).says("already running")
	cut.Drop()
	f.sql("INSERT INTO t VALUES (2, 'new')")
	sync.await(func() bool { return sync.inserts() == 1 && sync.metric("sync_reconnects_total") > 0 })
	sync.interrupt().says("--start is ignored").changes("1 0 0")
	f.holds("User:2 name=new")

	// With the mapped table idle, the position moves out of files that are then purged.
	f.sql("INSERT INTO other VALUES (1); FLUSH BINARY LOGS; INSERT INTO other VALUES (2)")
	f.catchUp(0, job).changes("0 0 0")
	second := f.name
	f.name += " again"
	f.dropEverything()
	f.catchUp(0, f.job(plainSource, "--start", first)).changes("1 0 0")
	f.holds("User:2 name=new")
	f.purge()
	f.catchUp(0, job)

	f.name = second + " once more"
	f.catchUp(2, f.job(plainSource, "--start", "yesterday")).says("--start", "FILE:OFFSET")
	f.catchUp(2, with(f.job(strings.Replace(plainSource, "name: name", "extra: name", 1)), "--name", second)).says("other tables or mappings", "--resnapshot")
}

// purge removes all of the binlog but its last file. MariaDB keeps a file until a moment after the next has begun.
func (f follower) purge() {
	f.t.Helper()
	for {
		var files []string
		for _, row := range f.rows("SHOW BINARY LOGS") {
			files = append(files, row[0])
		}
		if len(files) == 1 {
			return
		}
		f.sql("PURGE BINARY LOGS TO '" + files[len(files)-1] + "'")
		time.Sleep(100 * time.Millisecond)
	}
}

func syncStatements(f follower) {
	f.sql("CREATE TABLE t (id INT PRIMARY KEY, name TEXT, big BIGINT UNSIGNED); CREATE TABLE log (line TEXT); INSERT INTO t VALUES (1, 'Ann', 18446744073709551615)")
	sources := `
- table: t
  vertices: {v: {label: User, key: k, properties: {k: id, name: name}}}
  statements:
    insert: ["g.V().has('User', 'k', row.id as String).property('extra', [event.snapshot, before, row.big?.class?.simpleName].join(' '))"]
    update: ["def was = before.name; g.V().has('name', row.name).property('extra', was)", "if (row.name == 'boom') throw new Exception('no booms')"]
- table: log
  statements:
    delete: "g.addV('Audit').property('k', event.table + ' ' + event.kind).property('name', before.line)"`
	job := f.job(sources)
	f.catchUp(0, job).says("JanusGraph Server", "statements")
	f.holds("User:1 extra=true null String name=Ann")
	f.sql(`INSERT INTO t VALUES (2, 'Bob', 7), (3, 'Cy', NULL); UPDATE t SET name = 'Al' WHERE id = 1; INSERT INTO log VALUES ('''${x}"'); DELETE FROM log`)
	f.catchUp(0, job)
	done := []string{"User:1 extra=Ann name=Al", "User:2 extra=false null Long name=Bob", `Audit:log delete name='${x}"`}
	f.holds(with(done, "User:3 extra=false null null name=Cy")...)

	// A statement that fails takes the mapped change back with it, until it is mended.
	f.sql("UPDATE t SET name = 'boom' WHERE id = 3")
	f.catchUp(1, job).says("statement 2 for shop.t update", "no booms")
	f.holds(with(done, "User:3 extra=false null null name=Cy")...)
	f.catchUp(2, f.job(strings.Replace(sources, "'no booms')", "(", 1))).says("statement 2 for shop.t update does not compile")
	f.catchUp(0, f.job(strings.Replace(sources, "== 'boom'", "== ''", 1)))
	f.holds(with(done, "User:3 extra=Cy name=boom")...)
}
