//go:build servers

package acceptance

import (
	"strings"
	"time"

	"jgload/internal/testing/testservers"
)

// after runs statements, catches up, and checks the exit code and the graph.
func (f follower) after(statements string, job []string, code int, elements ...string) {
	f.t.Helper()
	f.sql(statements)
	f.catchUp(code, job)
	f.holds(elements...)
}

const pairSource = "\n- {table: t, vertices: {a: {label: User, key: k, properties: {k: a}}, b: {label: User, key: k, properties: {k: b}}}, edges: {from: a, to: b, label: "

// syncStories are short histories that the random ones do not reach.
var syncStories = map[string]func(follower){
	"a mended row gets its edges": func(f follower) {
		job := f.job(shopSources[0], "--max-errors", "-1")
		f.after(shopTables+"INSERT INTO users (id, email) VALUES (1, 'a@x')", job, 0, "User:1 email=a@x")
		f.after("INSERT INTO users (id, email, phone) VALUES (2, 'a@x', '55')", job, 3, "User:1 email=a@x", "Phone:55")
		f.after("UPDATE users SET email = 'b@x' WHERE id = 2", job, 0, "User:1 email=a@x", "Phone:55", "User:2 email=b@x", "User:2 -uses-> Phone:55")
	},
	"a rejected repeat leaves the edge": func(f follower) {
		job, edge := f.job(pairSource+"likes}}", "--max-errors", "-1"), []string{"User:1", "User:2", "User:1 -likes-> User:2"}
		f.after("CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT); INSERT INTO t VALUES (1, 1, 2), (2, 1, 2)", job, 3, edge...)
		f.after("DELETE FROM t WHERE id = 2; INSERT INTO t VALUES (3, 1, NULL), (4, 2, NULL)", job, 0, edge...)
		f.after("DELETE FROM t WHERE id = 1", job, 0, edge[:2]...)
	},
	"a vertex that goes early comes back without its old values": func(f follower) {
		job := f.job("\n- {table: t, vertices: {v: {label: Phone, key: k, properties: {k: p, tags: tag, secs: n}}}}")
		f.after("CREATE TABLE t (id INT PRIMARY KEY, p INT, tag TEXT, n BIGINT); INSERT INTO t VALUES (1, 55, 'x', NULL), (2, 55, 'y', NULL)", job, 0, "Phone:55 tags=x|y")
		// The bad record ends a batch.
		f.after("DELETE FROM t; INSERT INTO t VALUES (3, 55, 'z', NULL); INSERT INTO t VALUES (9, 66, NULL, 1e11); DELETE FROM t", job, 4, "Phone:55 tags=z")
		f.after("INSERT INTO t VALUES (4, 55, 'w', NULL)", with(job, "--max-errors", "1"), 3, "Phone:55 tags=w")
	},
	"unique values move": func(f follower) {
		job := f.job("\n- {table: t, vertices: {v: {label: User, key: k, properties: {k: login, email: email}}}}")
		f.after("CREATE TABLE t (id INT PRIMARY KEY, login CHAR(1), email VARCHAR(9) UNIQUE); INSERT INTO t VALUES (1, 'a', 'old@x')", job, 0, "User:a email=old@x")
		f.after("INSERT INTO t VALUES (2, 'a', 'new@x'); DELETE FROM t WHERE id = 2", job, 0, "User:a email=old@x")
		f.after("UPDATE t SET login = 'b'; UPDATE t SET login = 'a'", job, 0, "User:a email=old@x")
	},
	"a label from a column": func(f follower) {
		job := f.job(pairSource + "{column: kind}}}")
		left := []string{"User:1", "User:2", "User:1 -knows-> User:2"}
		f.after("CREATE TABLE t (a INT, b INT, kind TEXT); INSERT INTO t VALUES (1, 2, 'knows'), (1, 2, 'called')", job, 0, with(left, "User:1 -called-> User:2")...)
		f.query(`g.addV('Audit').property('k', 'a').as('a').V().has('k', '1').addE('called').to('a').iterate()`)
		f.after("DELETE FROM t WHERE kind = 'called'", with(job, "--resnapshot"), 0, with(left, "Audit:a", "User:1 -called-> Audit:a")...)
	},
	"an edge goes with a key that another label maps": func(f follower) {
		job := f.job(shopSources[0] + shopSources[1])
		f.after(shopTables+"INSERT INTO users (id, phone) VALUES (1, '55'), (2, '55')", job, 0, "User:1", "User:2", "Phone:55", "User:1 -uses-> Phone:55", "User:2 -uses-> Phone:55")
		f.query("g.E().hasLabel('uses').property('secs', 3).iterate()")
		f.after("UPDATE users SET phone = NULL WHERE id = 1", job, 0, "User:1", "User:2", "Phone:55", "User:2 -uses-> Phone:55 secs=3")
	},
	"a long list and a long value": func(f follower) {
		job := f.job("\n- {table: t, vertices: {v: {label: User, key: k, properties: {k: {value: hub}, notes: note}}}}")
		f.sql("CREATE TABLE t (id INT PRIMARY KEY, note LONGTEXT); INSERT INTO t " + numbers(3000, "n, 'x'"))
		f.catchUp(0, job)
		f.sql("INSERT INTO t " + numbers(1000, "n + 3000, 'x'") + "; UPDATE t SET note = REPEAT('y', 6000000) WHERE id = 0")
		f.catchUp(0, job, "--mysql", f.SyncDSN+"?columnsWithAlias=true")
		f.catchUp(0, job, "--resnapshot")
		f.answers(`g.V().values('notes').groupCount().by { it.length() }.next().sort().toString()`, "[1:3999, 6000000:1]")
	},
	"a position that has outlived its graph or its binlog": func(f follower) {
		job, reset := f.job(plainSource), "RESET MASTER;"
		if !f.MariaDB && f.Version != "8.0" {
			reset = "RESET BINARY LOGS AND GTIDS;"
		}
		f.after(reset+"CREATE TABLE t (id INT PRIMARY KEY, name TEXT); INSERT INTO t (id) VALUES (1)", job, 0, "User:1")
		f.dropEverything()
		f.catchUp(2, job).says("emptied", "--resnapshot")
		f.after("DO 1", with(job, "--resnapshot"), 0, "User:1")

		time.Sleep(time.Second) // a file's time has whole seconds
		f.sql(reset + strings.Repeat("UPDATE t SET id = id + 1;", 9) + "DO 1")
		f.catchUp(1, job).says("reset", "--resnapshot")
		f.after("DO 1", with(job, "--resnapshot"), 0, "User:10")

		if !f.MariaDB { // whose servers have no id of their own
			other := testservers.StartMySQL(f.t, f.MySQLOptions)
			other.Exec(f.t, "CREATE TABLE t (id INT PRIMARY KEY, name TEXT)")
			f.catchUp(2, job, "--mysql", other.SyncDSN).says("another server", "--resnapshot")
		}
	},
}
