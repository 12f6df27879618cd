//go:build servers

package acceptance

import (
	encoding "encoding/binary"
	"fmt"
	"strings"
	"testing"
	"time"

	"jgload/internal/janus"
	"jgload/internal/testing/testservers"
	"jgload/schema"
)

// playStories gives each story empty tables, and a graph with no vertex and no sync. CI plays them on MariaDB.
func playStories(t *testing.T, stories map[string]func(follower)) {
	t.Parallel()
	g := newShop(t)
	for _, options := range syncServers() {
		if !options.MariaDB && !long {
			continue
		}
		g.subtest(options.String(), func(g *graph) {
			server := testservers.StartMySQL(g.t, options)
			for name, story := range stories {
				g.subtest(name, func(g *graph) {
					g.startAfresh()
					server.Empty(g.t)
					story(follower{g, server, "first"})
				})
			}
		})
	}
}

// startAfresh empties the graph and its ledger.
func (g *graph) startAfresh() {
	g.dropEverything()
	if tables := g.rawTables(); len(tables.existing(ledgerTable)) > 0 {
		tables.exec("TRUNCATE " + ledgerTable)
	}
}

// secondJob is that of another sync.
func (f follower) secondJob(sources string, more ...string) []string {
	return with([]string{"sync", "--json", "--mysql", f.SyncDSN, "--name", "second", "--temp-dir", "temp",
		"--job", f.file("second.yaml", "sources:"+sources)}, more...)
}

// removes checks the counts of deleted vertices, edges and values, and of kept vertices.
func (p *process) removes(want string) *process {
	p.t.Helper()
	if r := p.syncResult(); fmt.Sprint(r.Vertices.Deleted, r.Edges.Deleted, r.Values.Deleted, r.Kept) != want {
		p.t.Errorf("want the deleted vertices, edges and values, and the kept vertices, to be %s: %v", want, p)
	}
	return p
}

const (
	userSource = "\n- {table: users, vertices: {user: {label: User, key: k, properties: {k: id, name: name, tags: {split: ';'}}}}}"
	// orderSource creates the User that a row mentions.
	orderSource = `
- table: orders
  vertices:
    order: {label: Order, key: k, properties: {k: id}}
    user: {label: User, key: k, properties: {k: buyer}}
  edges: {label: placed, from: user, to: order}`
)

// loadUsers loads three, of which one has nothing but its key.
func (f follower) loadUsers() []string {
	f.load(0, "--key", "k", f.file("users.csv", "~id,~label,name", "1,User,Ann", "2,User,Bob", "3,User,"),
		f.file("knows.csv", "~id,~from,~to,~label", "e,1,2,knows"))
	return []string{"User:1 name=Ann", "User:2 name=Bob", "User:3", "User:1 -knows-> User:2"}
}

func mentionsLoadedUsers(f follower, flags ...string) {
	loaded := f.loadUsers()
	job := f.job(orderSource, flags...)
	f.sql(shopTables + "INSERT INTO orders VALUES (1, 1), (2, 3), (3, 4), (4, 2), (5, 5), (6, 3)")
	if p := f.catchUp(0, job); p.syncResult().Snapshot == nil {
		f.t.Errorf("the snapshot did not go through the bulk engines: %v", p)
	}
	f.sql("DELETE FROM orders WHERE id <= 3; INSERT INTO orders VALUES (7, 6), (8, 7)")
	f.catchUp(0, job).removes("4 3 0 1")

	// An application's edge has a mapped label, and keeps both its ends.
	f.query(`g.addV('Order').property('k', 'app').as('o').V().has('User', 'k', '7').addE('placed').to('o').iterate()`)
	others := with(loaded, "User:7", "Order:app", "User:7 -placed-> Order:app")
	f.sql("TRUNCATE orders")
	f.catchUp(1, job).says("TRUNCATE", "--resnapshot")
	f.untouched(func() { f.catchUp(0, job, "--resnapshot", "--dry-run").removes("7 5 0 5") })
	f.catchUp(1, job).says("TRUNCATE")
	f.catchUp(0, job, "--resnapshot").removes("7 5 0 5")
	f.holds(others...)
}

func TestSyncRemovesOnlyWhatItGave(t *testing.T) {
	playStories(t, map[string]func(follower){
		"orders mention loaded users":                    func(f follower) { mentionsLoadedUsers(f) },
		"orders mention loaded users through the server": func(f follower) { mentionsLoadedUsers(f, byGremlin...) },
		"a row takes its values and leaves those of others": func(f follower) {
			job := f.job(userSource)
			f.after(shopTables+"INSERT INTO users (id, name, tags) VALUES (1, 'Ann', 'a'), (2, 'Bob', NULL), (3, 'Cy', NULL), (4, 'Di', NULL)", job, 0,
				"User:1 name=Ann tags=a", "User:2 name=Bob", "User:3 name=Cy", "User:4 name=Di")
			f.query(`g.V().has('k', '1').property(set, 'tags', 'app').V().has('k', '2').property('name', 'Rob').
				V().has('k', '3').property('extra', 'x').addV('User').property('k', '5').property('name', 'Ed').iterate()`)
			left := []string{"User:1 tags=app", "User:2 name=Rob", "User:3 extra=x", "User:5 name=Ed"}
			f.after("UPDATE users SET tags = 'a;app' WHERE id = 1; INSERT INTO users (id, name) VALUES (5, 'Ed'); DELETE FROM users", job, 0, left...)
			f.after("DO 1", with(job, "--resnapshot"), 0, left...)

			// Once nothing of others is left on a vertex that the sync made, a new snapshot takes it.
			f.query(`g.V().has('k', '3').properties('extra').drop().iterate()`)
			text := f.run(0, with(job, "--json=false", "--resnapshot", "--until-caught-up")...).stdout.String()
			if !strings.Contains(text, "vertices: 0 created, 0 updated, 1 deleted; 3 without a row") || strings.Contains(text, "0 deletes") {
				f.t.Errorf("it prints:\n%s", text)
			}
			f.holds(left[0], left[1], left[3])
		},
		"a table owns its vertex": func(f follower) {
			f.loadUsers()
			job := f.job(strings.Replace(userSource, "label: User", "label: User, owns: true", 1))
			f.sql(shopTables + "INSERT INTO users (id) VALUES (1), (2)")
			f.catchUp(0, job)
			f.query(`g.V().has('k', '3').as('a').V().has('k', '2').addE('knows').to('a').iterate()`)
			f.sql("DELETE FROM users WHERE id = 1")
			f.catchUp(0, job).removes("1 1 0 0")
			f.holds("User:2 name=Bob", "User:3", "User:2 -knows-> User:3")
			f.sql("TRUNCATE users")
			f.untouched(func() { f.catchUp(0, job, "--dry-run").removes("1 1 0 1") })
			f.catchUp(0, job, "--resnapshot").removes("1 1 0 1")
			f.holds("User:3")
		},
		"the first snapshot takes over what a file gave of its rows": func(f follower) {
			f.load(0, "--key", "k", f.file("users.csv", "~id,~label,notes:String[]", "1,User,x;other", "2,User,", "3,User,"),
				f.file("calls.csv", "~id,~from,~to,~label,secs:Int", "a,1,2,called,5", "b,1,2,called,7", "c,2,3,called,", "d,3,1,called,1"))
			f.sortLists = true
			job := f.job(shopSources[1])
			others := []string{"User:2", "User:3", "User:1 -called-> User:2 secs=7", "User:3 -called-> User:1 secs=1"}
			f.after(shopTables+"INSERT INTO calls VALUES (1, 1, 2, 5, 'x'), (2, 1, 2, 5, NULL), (3, 2, 3, 9, NULL)", job, 0, with(others,
				"User:1 notes=other|x", "User:1 -called-> User:2 secs=5", "User:1 -called-> User:2 secs=5", "User:2 -called-> User:3 secs=9")...)
			f.after("DELETE FROM calls WHERE id < 3", job, 0, with(others, "User:1 notes=other", "User:2 -called-> User:3 secs=9")...)
			f.after("TRUNCATE calls", with(job, "--resnapshot"), 0, with(others, "User:1 notes=other")...)
		},
		"a sync goes on from a load": func(f follower) {
			f.sql(shopTables + "INSERT INTO users (id, name, phone) VALUES (1, 'Ann', '55'), (2, 'Bob', '66')")
			job := f.job(shopSources[0], "--start", "latest")
			f.load(0, "--mysql", f.DSN, "--job", "job.yaml")
			f.load(0, "--key", "k", f.file("users.csv", "~id,~label,name", "3,User,Cy"))
			f.sql("INSERT INTO users (id, name) VALUES (3, 'Cy')")
			f.catchUp(0, job)
			f.after("DELETE FROM users WHERE id <> 2", job, 0, "User:2 name=Bob", "Phone:66", "User:2 -uses-> Phone:66")
			f.after("TRUNCATE users", f.job(shopSources[0], "--resnapshot"), 0)
		},
		"two syncs share vertices and values": func(f follower) {
			first, second := f.job(userSource), f.secondJob(strings.Replace(userSource, "users", "members", 1))
			const rows = " (id, name, tags) VALUES (1, NULL, NULL), (2, 'Bob', 'a'), (3, NULL, NULL), (4, 'Di', NULL);"
			f.sql(shopTables + "CREATE TABLE members LIKE users; INSERT INTO users" + rows + "INSERT INTO members" + rows + "DO 1")
			f.catchUp(0, first)
			all := []string{"User:1", "User:2 name=Bob tags=a", "User:3", "User:4 name=Di"}
			f.after("DO 1", second, 0, all...)
			f.after("DELETE FROM users WHERE id <= 2", first, 0, all...)
			f.after("DELETE FROM members WHERE id = 3; UPDATE members SET name = 'Dee' WHERE id = 4", second, 0, with(all[:3], "User:4 name=Dee")...)
			f.after("TRUNCATE members", with(second, "--resnapshot"), 0, "User:3", "User:4")
			f.after("DO 1", first, 0, "User:3", "User:4 name=Di")
			f.after("DELETE FROM users", first, 0)
		},
		"a sync looks up the vertices of another": func(f follower) {
			users, orders := f.job(userSource), f.secondJob(shopSources[2])
			f.after(shopTables+"DO 1", users, 0)
			f.catchUp(0, orders)
			f.after("INSERT INTO orders VALUES (1, 1)", orders, 0, "Order:1")
			f.after("INSERT INTO users (id) VALUES (1)", users, 0, "Order:1", "User:1")
			linked := []string{"Order:1", "User:1", "User:1 -placed-> Order:1"}
			f.after("DO 1", orders, 0, linked...)
			f.after("DELETE FROM users", users, 0, linked...)
			f.sql("INSERT INTO orders " + numbers(300, "n + 2, 1"))
			f.catchUp(0, orders)
			f.after("DELETE FROM orders", orders, 0)
			f.catchUp(0, users)
		},
		"two running syncs create the same vertices": func(f follower) {
			f.sql(shopTables + "CREATE TABLE members LIKE users")
			first, second := f.job(userSource), f.secondJob(strings.Replace(userSource, "users", "members", 1))
			syncs := []running{f.keepRunning(first)}
			syncs[0].await(syncs[0].isLevel)
			syncs = append(syncs, f.keepRunning(second))
			syncs[1].await(syncs[1].isLevel)
			var want []string
			for id := range 30 {
				f.sql(fmt.Sprintf("BEGIN; INSERT INTO users (id) VALUES (%d); INSERT INTO members (id) VALUES (%[1]d); COMMIT", id))
				want = append(want, fmt.Sprint("User:", id))
				time.Sleep(20 * time.Millisecond)
			}
			for _, sync := range syncs {
				sync.await(func() bool { return sync.inserts() == 30 })
				sync.interrupt()
			}
			f.holds(want...)
		},
		"a renamed sync takes the place of the old one": func(f follower) {
			f.after(shopTables+"INSERT INTO orders VALUES (1, 1)", f.job(orderSource), 0, "Order:1", "User:1", "User:1 -placed-> Order:1")
			renamed := f.secondJob(orderSource)
			f.catchUp(2, renamed).says("would double", "--name first")
			f.catchUp(0, renamed, "--resnapshot").says("takes the place of first")
			f.catchUp(2, f.job(orderSource)).says("second has taken the place")
			f.after("DELETE FROM orders", renamed, 0)
		},
		"a table moves to another sync": func(f follower) {
			linked := []string{"Order:1", "User:1", "User:1 -placed-> Order:1"}
			f.after(shopTables+"INSERT INTO orders VALUES (1, 1)", f.job(userSource+orderSource), 0, linked...)
			second := f.secondJob(orderSource)
			f.catchUp(2, second, "--resnapshot").says("would double", "take that table out")
			f.catchUp(0, f.job(userSource), "--resnapshot")
			f.after("DO 1", second, 0, linked...)
			f.after("DELETE FROM orders", second, 0)
		},
		"a sync keeps the edges that it has taken over from another": func(f follower) {
			linked := []string{"Order:1", "User:1", "User:1 -placed-> Order:1"}
			unnamed := func(job []string) []string { return with(job, "--name", "") }
			f.after(shopTables+"INSERT INTO users (id) VALUES (1); INSERT INTO orders VALUES (1, 1)", unnamed(f.job(userSource+orderSource)), 0, linked...)
			users, orders := unnamed(f.job(userSource)), unnamed(f.secondJob(orderSource))
			f.catchUp(0, users, "--resnapshot")
			f.after("DO 1", orders, 0, linked...)
			f.after("DELETE FROM users", users, 0, linked...)
		},
		"a sync with a new name and a new mapping replaces the old one": func(f follower) {
			f.after(shopTables+"INSERT INTO orders VALUES (1, 1)", f.job(orderSource), 0, "Order:1", "User:1", "User:1 -placed-> Order:1")
			changed := f.secondJob(strings.Replace(orderSource, "k: id", "k: id, secs: buyer", 1))
			f.catchUp(2, changed, "--resnapshot").says("would double", "--replaces 'first'")
			f.after("DO 1", with(changed, "--resnapshot", "--replaces", "first"), 0, "Order:1 secs=1", "User:1", "User:1 -placed-> Order:1")
			f.after("DELETE FROM orders", changed, 0)
		},
		"a load of the table by another mapping is not the sync's": func(f follower) {
			f.sql(shopTables + "INSERT INTO calls VALUES (1, 1, 2, 5, NULL)")
			f.load(0, "--mysql", f.DSN, "--job", f.file("load.yaml", "sources:"+shopSources[1]))
			job := f.job("\n- {table: calls, vertices: {a: {label: User, key: k, properties: {k: caller}}}}")
			f.after("DO 1", with(job, "--resnapshot"), 0, "User:1", "User:2", "User:1 -called-> User:2 secs=5")
		},
		"a vertex comes back for an edge that was added as it went": func(f follower) {
			first, second := f.job(userSource), f.secondJob(orderSource)
			f.after(shopTables+"INSERT INTO users (id) VALUES (1)", first, 0, "User:1")
			f.catchUp(0, second)
			ids := f.query(`g.V().has('k', '1').next().with { [it.id(), it.vertexLabel().longId()] }`)
			f.after("DELETE FROM users", first, 0)

			// The application had read the vertex before. The sync is killed before its last look, and its partner takes that.
			f.Query(f.t, `def tx = graph.newTransaction()
				tx.addVertex(T.label, 'Audit', 'k', 'a').addEdge('knows', tx.getInternalVertex(user)); tx.commit(); []`, map[string]any{"user": ids[0]})
			bare := []byte{'b'}
			for _, id := range ids {
				bare = janus.AppendField(bare, encoding.BigEndian.AppendUint64(nil, uint64(id.(int64))))
			}
			key := janus.AppendValue(nil, &janus.Value{Type: schema.String, Bytes: []byte("1")})
			f.storePlan(janus.AppendField(janus.AppendField(bare, []byte("k")), key))
			f.after("DO 1", second, 0, "User:1", "Audit:a", "Audit:a -knows-> User:1")
			f.untouched(func() { f.catchUp(0, first) })
		},
		"a statement keeps a vertex that comes back": func(f follower) {
			job := f.job(`
- table: users
  vertices: {user: {label: User, key: k, properties: {k: id, name: name}}}
  statements:
    insert: "g.addV('Audit').property('k', row.name).as('a').V().has('User', 'k', row.id as String).addE('knows').to('a').iterate()"
    delete: "g.inject(1).iterate()"`)
			f.after(shopTables+"DO 1", job, 0)
			f.after("INSERT INTO users (id, name) VALUES (1, 'a'); DELETE FROM users; INSERT INTO users (id, name) VALUES (1, 'b')", job, 0,
				"User:1 name=b", "Audit:a", "Audit:b", "User:1 -knows-> Audit:a", "User:1 -knows-> Audit:b")
		},
		"a dry run creates no schema": func(f follower) {
			f.graph = newGraph(f.t)
			f.sql(shopTables + "INSERT INTO users (id, phone) VALUES (1, '55'), (2, '55'); INSERT INTO orders VALUES (1, 1)")
			f.untouched(func() {
				p := f.catchUp(0, f.job(shopSources[0]+shopSources[2]), "--dry-run").says("not applied")
				if r := p.syncResult(); r.Vertices.Created != 4 || r.Edges.Created != 3 {
					f.t.Errorf("want 4 vertices and 3 edges: %v", p)
				}
			})
		},
		"an edge that forks stays the sync's": func(f follower) {
			f.graph = newGraph(f.t)
			f.keyProperty = "k"
			f.applySchema(strings.Replace(shopSchema, "called: {}", "called: {consistency: FORK}", 1))
			job := f.job(shopSources[1], byGremlin...)
			f.after(shopTables+"INSERT INTO calls VALUES (1, 1, 2, 5, NULL)", job, 0, "User:1", "User:2", "User:1 -called-> User:2 secs=5")
			f.after("UPDATE calls SET secs = 6", job, 0, "User:1", "User:2", "User:1 -called-> User:2 secs=6")
			f.after("DELETE FROM calls", job, 0)
		},
	})
}
