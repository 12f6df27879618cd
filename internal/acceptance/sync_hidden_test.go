//go:build servers

package acceptance

import (
	"database/sql/driver"
	"fmt"
	"strings"
	"testing"

	"jgload/internal/testing/testservers"
	"jgload/loader"
	"jgload/parsers"
)

const comparesAll = "comparing all rows"

// narrowly is after for changes that must not cost a comparison of all rows.
func (f follower) narrowly(statements string, job []string, elements ...string) {
	f.t.Helper()
	f.sql(statements)
	if p := f.catchUp(0, job); strings.Contains(p.stderr.String(), comparesAll) {
		f.t.Errorf("it compared all rows: %v", p)
	}
	f.holds(elements...)
}

// stopsAt checks that statements stop the sync, and that the advice leads on to some elements.
func (f follower) stopsAt(statements string, job []string, cause string, elements ...string) {
	f.t.Helper()
	f.sql(statements)
	f.catchUp(1, job).says(cause, "--resnapshot")
	f.after("DO 1", with(job, "--resnapshot"), 0, elements...)
}

func (f follower) resetBinlog() {
	if f.MariaDB || f.Version == "8.0" {
		f.sql("RESET MASTER")
	} else {
		f.sql("RESET BINARY LOGS AND GTIDS")
	}
}

// insertEach inserts rows into t, each in a transaction of its own, and returns their vertices.
func (f follower) insertEach(first, count int) (elements []string) {
	for id := first; id < first+count; id++ {
		f.sql(fmt.Sprintf("INSERT INTO t (id) VALUES (%d)", id))
		elements = append(elements, fmt.Sprint("User:", id))
	}
	return elements
}

const (
	plainTable = "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(40));"

	cascadingTables = `
CREATE TABLE users (id INT PRIMARY KEY, name TEXT, tags TEXT);
CREATE TABLE orders (id INT PRIMARY KEY, buyer INT, FOREIGN KEY (buyer) REFERENCES users (id) ON DELETE CASCADE ON UPDATE CASCADE);
CREATE TABLE items (id INT PRIMARY KEY, ord INT, phone INT, KEY (phone), FOREIGN KEY (ord) REFERENCES orders (id) ON DELETE CASCADE);
INSERT INTO users (id) VALUES (1), (2); INSERT INTO orders VALUES (10, 1), (20, 2); INSERT INTO items VALUES (1, 10, 55), (2, 10, 66), (3, 20, 66)`

	itemSource = `
- table: items
  vertices:
    order: {label: Order, key: k, properties: {k: ord}, create: false}
    phone: {label: Phone, key: k, properties: {k: phone}}
  edges: {label: knows, from: order, to: phone}`
)

func followsCascades(f follower, flags ...string) {
	job := f.job(userSource+shopSources[2]+itemSource, flags...)
	f.sql(cascadingTables)
	f.catchUp(0, job)
	rest := []string{"Order:20", "Phone:66", "Order:20 -knows-> Phone:66"}
	f.narrowly("DELETE FROM users WHERE id = 1", job, with(rest, "User:2", "User:2 -placed-> Order:20")...)
	f.narrowly("UPDATE users SET id = 3", job, with(rest, "User:3", "User:3 -placed-> Order:20")...)
	// The order comes back at once, which its label's multiplicity forbids until the cascade has been followed.
	f.after("DELETE FROM users; INSERT INTO users (id) VALUES (3), (4); INSERT INTO orders VALUES (20, 4)", job, 0, "User:3", "User:4", "Order:20", "User:4 -placed-> Order:20")

	sync := f.keepRunning(job)
	sync.await(sync.isLevel)
	f.sql("DELETE FROM users")
	sync.await(func() bool { return sync.metric(`sync_deleted_total{kind="vertex"}`) == 3 && sync.isLevel() })
	sync.interrupt()
	f.holds()
}

func TestSyncFollowsOrStops(t *testing.T) {
	playStories(t, map[string]func(follower){
		"cascades":                    func(f follower) { followsCascades(f) },
		"cascades through the server": func(f follower) { followsCascades(f, byGremlin...) },
		"cascades from tables that are not followed": func(f follower) {
			job := f.job(strings.Replace(plainSource, "name: name", "name: name, secs: mate", 1))
			f.after(`CREATE TABLE root (code CHAR(1) PRIMARY KEY); CREATE TABLE mates (id INT PRIMARY KEY);
				CREATE TABLE mid (id INT PRIMARY KEY, root CHAR(1), FOREIGN KEY (root) REFERENCES root (code) ON DELETE CASCADE);
				CREATE TABLE t (id INT, name TEXT, mid INT, mate INT, FOREIGN KEY (mid) REFERENCES mid (id) ON DELETE CASCADE);
				INSERT INTO root VALUES ('a'), ('b'); INSERT INTO mid VALUES (1, 'A'), (2, 'b'), (3, 'b'); INSERT INTO mates VALUES (7);
				INSERT INTO t VALUES (1, NULL, 1, NULL), (2, NULL, 2, 7), (3, NULL, 3, NULL)`, job, 0, "User:1", "User:2 secs=7", "User:3")
			f.after("DELETE FROM root WHERE code = 'a'", job, 0, "User:2 secs=7", "User:3")
			f.narrowly("INSERT INTO root VALUES ('c'); DELETE FROM mates WHERE FALSE", job, "User:2 secs=7", "User:3")

			// A key comes while the sync runs, and another is gone by the time that it reads of its cascade.
			sync := f.keepRunning(job)
			sync.await(sync.isLevel)
			f.sql("ALTER TABLE t ADD CONSTRAINT mated FOREIGN KEY (mate) REFERENCES mates (id) ON DELETE SET NULL; DELETE FROM mates")
			sync.await(func() bool { return sync.metric(`sync_deleted_total{kind="value"}`) == 1 && sync.isLevel() })
			sync.interrupt()
			f.after("DELETE FROM mid WHERE id = 3; ALTER TABLE t DROP FOREIGN KEY t_ibfk_1", job, 0, "User:2")
		},
		"a cascade changes the key of two vertices": func(f follower) {
			job := f.job(strings.Replace(orderSource, "k: id", "k: buyer", 1))
			f.sql(cascadingTables)
			f.catchUp(0, job)
			f.after("DELETE FROM users WHERE id = 2; UPDATE users SET id = 3", job, 0, "User:3", "Order:3", "User:3 -placed-> Order:3")
		},
		"a cascade after a start without a snapshot": func(f follower) {
			f.load(0, "--key", "k", f.file("v.csv", "~id,~label", "1,User", "10,Order"), f.file("e.csv", "~id,~from,~to,~label", "e,1,10,placed"))
			job := f.job(userSource+shopSources[2], "--start", "latest")
			f.after(cascadingTables, job, 0, "User:1", "Order:10", "User:1 -placed-> Order:10")
			f.after("DELETE FROM users WHERE id = 1", job, 0)
		},
		"a looked-up vertex comes back": func(f follower) {
			job, linked := f.job(userSource+shopSources[2]), []string{"User:1", "Order:1", "User:1 -placed-> Order:1"}
			f.after(shopTables+"INSERT INTO users (id) VALUES (1); INSERT INTO orders VALUES (1, 1)", job, 0, linked...)
			f.narrowly("DELETE FROM users", job, "Order:1")
			f.narrowly("INSERT INTO users (id) VALUES (1); INSERT INTO orders VALUES (2, 1)", job, with(linked, "Order:2", "User:1 -placed-> Order:2")...)

			skipping := with(job, "--on-missing-vertex", "skip")
			f.after("DELETE FROM orders; DELETE FROM users; INSERT INTO orders VALUES (1, 9)", skipping, 0, "Order:1")
			f.load(0, "--key", "k", f.file("users.csv", "~id,~label", "9,User"))
			f.after("DO 1", skipping, 0, "Order:1", "User:9", "User:9 -placed-> Order:1")
		},
		"a vertex with many edges goes and comes back": func(f follower) {
			f.graph = newShop(f.t) // so many deleted edges would slow later scans
			job := f.job(userSource + shopSources[2])
			f.sql(shopTables + "INSERT INTO users (id) VALUES (1); INSERT INTO orders " + numbers(3000, "n, 1"))
			f.catchUp(0, job)
			f.sql("DELETE FROM users")
			f.catchUp(0, job, "--dry-run", "--on-missing-vertex", "skip").removes("1 3000 0 0")
			f.catchUp(0, job).removes("1 3000 0 0")
			f.sql("INSERT INTO users (id) VALUES (1)")
			f.catchUp(0, job, byGremlin...)
			f.answers("g.V().has('User', 'k', '1').out('placed').dedup().count()", "3000")
			f.run(0, "verify")
		},
		"a reset binlog": func(f follower) {
			job := f.job(plainSource)
			f.resetBinlog()
			f.after(plainTable+"INSERT INTO t (id) VALUES (0)", job, 0, "User:0")
			f.resetBinlog()
			f.sql("FLUSH LOGS")
			all := with(f.insertEach(1, 42), "User:0")
			f.stopsAt("DO 1", job, "it was reset", all...)

			// With the evidence purged, the server may take the position. It is then not trusted.
			f.resetBinlog()
			all = with(all, f.insertEach(100, 42)...)
			f.sql("FLUSH BINARY LOGS; FLUSH BINARY LOGS")
			f.purge()
			all = with(all, f.insertEach(200, 1)...)
			if !f.MariaDB && !f.GTID {
				f.stopsAt("DO 1", job, "purged or reset", all...)
				return
			}
			f.catchUp(0, job).says(comparesAll)
			f.holds(all...)
		},
		"a binlog that is reset while the sync runs": func(f follower) {
			job := f.job(plainSource)
			f.resetBinlog()
			f.after(plainTable+"INSERT INTO t (id) VALUES (0)", job, 0, "User:0")
			sync := f.keepRunning(job)
			sync.await(sync.isLevel)
			f.resetBinlog()
			all := with(f.insertEach(1, 42), "User:0")
			sync.exits(1).says("reset", "--resnapshot")
			f.stopsAt("DO 1", job, "it was reset", all...)
		},
		"another server with the same id": func(f follower) {
			job := f.job(plainSource)
			f.resetBinlog()
			f.after(plainTable+"INSERT INTO t (id) VALUES (0)", job, 0, "User:0")
			other := follower{f.graph, testservers.StartMySQL(f.t, f.MySQLOptions), f.name}
			other.resetBinlog()
			other.sql(plainTable + "DO 1")
			other.insertEach(1, 5)
			f.catchUp(map[bool]int{true: 1, false: 2}[f.MariaDB], job, "--mysql", other.SyncDSN).says("another server", "--resnapshot")
			f.holds("User:0")
		},
		"statements that change rows": func(f follower) {
			job := f.job(strings.Replace(plainSource, "name: name", "name: price", 1))
			const table = "CREATE TABLE t (id INT PRIMARY KEY, price DECIMAL(6,2), kind INT);"
			f.after(table+"INSERT INTO t VALUES (1, 1.25, 1), (2, 2.75, 1)", job, 0, "User:1 name=1.25", "User:2 name=2.75")
			f.narrowly("ALTER TABLE t ADD spare INT, ADD INDEX (kind), COMMENT 'DROP price'; CREATE VIEW v AS SELECT * FROM t; ANALYZE TABLE t", job,
				"User:1 name=1.25", "User:2 name=2.75")
			f.after("ALTER TABLE t MODIFY price DECIMAL(6,0)", job, 0, "User:1 name=1", "User:2 name=3")
			f.after("SET binlog_format = STATEMENT; UPDATE v SET price = 4; SET binlog_format = ROW", job, 0, "User:1 name=4", "User:2 name=4")
			if !f.MariaDB {
				f.stopsAt("DROP DATABASE shop; CREATE DATABASE shop; USE shop;"+table+"DO 1", job, "DROP DATABASE")
				return
			}
			f.stopsAt("ALTER IGNORE TABLE t ADD UNIQUE (kind)", job, "ALTER IGNORE", "User:1 name=4")
			f.stopsAt("CREATE OR REPLACE DATABASE shop; USE shop;"+table+"DO 1", job, "CREATE OR REPLACE DATABASE")
			sync := f.keepRunning(job)
			sync.await(sync.isLevel)
			f.sql("ALTER TABLE t ADD SYSTEM VERSIONING")
			sync.exits(1).says("SYSTEM VERSIONING")
			f.catchUp(2, job, "--resnapshot").says("system-versioned")
		},
		"an XA transaction across the snapshot": func(f follower) {
			job := f.job(plainSource)
			f.sql(plainTable + "CREATE TABLE other (id INT PRIMARY KEY)")
			f.prepareXA("early", "INSERT INTO t (id) VALUES (1)")
			f.after("DO 1", job, 0)
			f.after("XA COMMIT 'early'", job, 0, "User:1")
			f.prepareXA("apart", "INSERT INTO other VALUES (1)")
			f.narrowly("DO 1", job, "User:1")
			f.narrowly("XA COMMIT 'apart'", job, "User:1")
		},
		"columns that the binlog has in a form of their own": func(f follower) {
			columns := "name TEXT, more JSON, INDEX ((CAST(more AS UNSIGNED ARRAY))), INDEX ((id + 1))"
			if f.MariaDB {
				f.sql("SET GLOBAL column_compression_threshold = 10, SESSION column_compression_threshold = 10")
				columns = "more TEXT COMPRESSED, name VARCHAR(900) COMPRESSED CHARACTER SET latin1"
			}
			job, text := f.job(plainSource), strings.Repeat("é", 40)
			f.after("CREATE TABLE t (id INT PRIMARY KEY, "+columns+")", job, 0)
			f.after("INSERT INTO t (id, name, more) VALUES (1, 'Ann', '[1]'), (2, '"+text+"', CONCAT('[', REPEAT('1,', 200), '2]')), (3, NULL, NULL)", job, 0,
				"User:1 name=Ann", "User:2 name="+text, "User:3")
			f.after("UPDATE t SET name = 'Al' WHERE id = 2; DELETE FROM t WHERE id <> 2", job, 0, "User:2 name=Al")
		},
		"a program's label for edges that have none": func(f follower) {
			end := func(name string) parsers.MappedVertex {
				key := parsers.MappedProperty{Name: "k", Cell: parsers.Cell{Column: name}}
				return parsers.MappedVertex{Name: name, Label: parsers.Cell{Value: "User"}, Key: "k", Properties: []parsers.MappedProperty{key}}
			}
			edge := parsers.MappedEdge{From: []string{"caller"}, To: []string{"callee"}, Properties: []parsers.MappedProperty{{Name: "secs", Cell: parsers.Cell{Column: "secs"}}}}
			mapping := &parsers.Mapping{Vertices: []parsers.MappedVertex{end("caller"), end("callee")}, Edges: []parsers.MappedEdge{edge}}
			options := loader.SyncOptions{
				Options: loader.Options{Connection: loader.Connection{GremlinURL: f.URL, Graph: f.Name}, MySQL: f.SyncDSN, Home: f.dir, NoInfer: true},
				Sources: []loader.SyncSource{{Table: "calls", Mapping: mapping, Parse: parsers.Options{EdgeLabel: "called"}}}, UntilCaughtUp: true,
			}
			sync := func(statements string, secs int) {
				f.t.Helper()
				f.sql(statements)
				_, err := loader.Sync(f.t.Context(), options)
				must(f.t, err)
				f.holds("User:1", "User:2", fmt.Sprint("User:1 -called-> User:2 secs=", secs))
			}
			sync(shopTables+"INSERT INTO calls VALUES (1, 1, 2, 5, NULL)", 5)
			sync("INSERT INTO calls VALUES (2, 1, 2, 6, NULL); DELETE FROM calls WHERE id = 1", 6)
			options.Resnapshot = true
			sync("UPDATE calls SET secs = 7", 7)
		},
	})
}

// prepareXA leaves a transaction prepared, and free for any connection to decide.
func (f follower) prepareXA(name, statement string) {
	f.t.Helper()
	conn, err := f.DB.Conn(f.t.Context())
	must(f.t, err)
	_, err = conn.ExecContext(f.t.Context(), fmt.Sprintf("XA START '%s'; %s; XA END '%[1]s'; XA PREPARE '%[1]s'", name, statement))
	must(f.t, err)
	conn.Raw(func(any) error { return driver.ErrBadConn }) // closes it for good
}
