//go:build servers

package acceptance

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"jgload/internal/testing/testservers"
)

// rows has an empty text for NULL.
func (f follower) rows(query string) (all [][]string) {
	f.t.Helper()
	rows, err := f.DB.Query(query)
	must(f.t, err)
	defer rows.Close()
	for columns, _ := rows.Columns(); rows.Next(); {
		cells, targets := make([]sql.NullString, len(columns)), make([]any, len(columns))
		for i := range cells {
			targets[i] = &cells[i]
		}
		must(f.t, rows.Scan(targets...))
		all = append(all, nil)
		for _, cell := range cells {
			all[len(all)-1] = append(all[len(all)-1], cell.String)
		}
	}
	return all
}

// shopElements works out, apart from jgload, what shopSources make of the tables.
func (f follower) shopElements() (elements []string) {
	vertices := map[string]map[string][]string{}
	give := func(label, key, property string, values ...string) string {
		name := label + ":" + key
		if key == "" {
			return ""
		} else if vertices[name] == nil {
			vertices[name] = map[string][]string{}
		}
		for _, value := range values {
			if value != "" && (property == "notes" || !slices.Contains(vertices[name][property], value)) {
				vertices[name][property] = append(vertices[name][property], value)
			}
		}
		return name
	}
	link := func(from, label, to, values string) {
		if from != "" && to != "" {
			elements = append(elements, from+" -"+label+"-> "+to+values)
		}
	}
	for _, u := range f.rows("SELECT id, name, email, phone, tags FROM users") {
		give("User", u[0], "name", u[1])
		give("User", u[0], "email", u[2])
		link(give("User", u[0], "tags", strings.Split(u[4], ";")...), "uses", give("Phone", u[3], "tags", strings.Split(u[4], ";")...), "")
	}
	for _, c := range f.rows("SELECT caller, callee, CONCAT(' secs=', secs), note FROM calls") {
		link(give("User", c[0], "notes", c[3]), "called", give("User", c[1], ""), c[2])
	}
	for _, o := range f.rows("SELECT id, buyer FROM orders") {
		if order := give("Order", o[0], ""); o[1] != "" {
			link("User:"+o[1], "placed", order, "")
		}
	}
	for name, properties := range vertices {
		for _, key := range slices.Sorted(maps.Keys(properties)) {
			name += " " + key + "=" + strings.Join(slices.Sorted(slices.Values(properties[key])), "|")
		}
		elements = append(elements, name)
	}
	return elements
}

func (f follower) equalsTables(others ...string) {
	f.t.Helper()
	f.sortLists = true
	f.holds(append(f.shopElements(), others...)...)
}

// randomStatement may well break a constraint, and then changes nothing.
func randomStatement(r *rand.Rand) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	id := func() int { return r.IntN(30) }
	orNull := func(value any) string { return pick("NULL", fmt.Sprintf("'%v'", value), fmt.Sprintf("'%v'", value)) }
	tags, name := orNull(pick("a", "b", "a;b", "c;a")), fmt.Sprintf("'n%d'", r.Uint64())
	return pick(
		fmt.Sprintf("INSERT INTO users VALUES (%d, %s, %s, %s, %s)", id(), name, orNull(id()), orNull(r.IntN(8)), tags),
		fmt.Sprintf("REPLACE INTO users VALUES (%d, %s, NULL, %s, %s)", id(), name, orNull(r.IntN(8)), tags),
		fmt.Sprintf("UPDATE users SET name = %s, tags = %s WHERE id %% 7 = %d", orNull(id()), tags, r.IntN(7)),
		fmt.Sprintf("UPDATE users SET phone = %s, email = %s WHERE id = %d", orNull(r.IntN(8)), orNull(id()), id()),
		fmt.Sprintf("UPDATE users SET id = %d WHERE id = %d", id(), id()),
		fmt.Sprintf("DELETE FROM users WHERE id %% 15 = %d", r.IntN(15)),
		fmt.Sprintf("REPLACE INTO calls VALUES (%d, %s, %s, %s, %s)", id(), orNull(r.IntN(4)), orNull(r.IntN(3)*15), orNull(r.IntN(2)), orNull(pick("x", "y"))),
		fmt.Sprintf("UPDATE calls SET callee = %s, secs = %s WHERE id = %d", orNull(id()), orNull(r.IntN(2)), id()),
		fmt.Sprintf("DELETE FROM calls WHERE id %% 10 = %d", r.IntN(10)),
		fmt.Sprintf("REPLACE INTO orders VALUES (%d, %s)", id(), orNull(id())),
		fmt.Sprintf("DELETE FROM orders WHERE id %% 4 = %d", r.IntN(4)),
		fmt.Sprintf("INSERT INTO user_info (id, username) VALUES (%d, %s)", id(), name),
		fmt.Sprintf("UPDATE user_info SET username = CONCAT(%s, id) WHERE id %% 20 = %d", name, r.IntN(20)),
		fmt.Sprintf("DELETE FROM user_info WHERE id = %d", id()),
	)
}

// write makes random transactions until the function that it returns is called. They fail while MySQL restarts.
func (f follower) write(seed uint64) (stop func()) {
	r := rand.New(rand.NewPCG(seed, 0))
	transact := func() {
		if tx, err := f.DB.Begin(); err == nil {
			for range 1 + r.IntN(6) {
				tx.Exec(randomStatement(r))
			}
			if r.IntN(10) > 0 {
				tx.Commit()
			}
			tx.Rollback()
		}
	}
	for range 100 {
		transact()
	}
	ctx, cancel := context.WithCancel(f.t.Context())
	var writer sync.WaitGroup
	writer.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(30 * time.Millisecond) {
			transact()
		}
	})
	return func() { cancel(); writer.Wait() }
}

// history has each change of user_info, as MySQL itself saw it.
const history = `
CREATE TABLE history (n SERIAL, action TEXT, subject BIGINT, oldName TEXT, newName TEXT);
CREATE TRIGGER i AFTER INSERT ON user_info FOR EACH ROW INSERT INTO history VALUES (NULL, 'insert', NEW.id, NULL, NEW.username);
CREATE TRIGGER u AFTER UPDATE ON user_info FOR EACH ROW INSERT INTO history VALUES (NULL, 'update', NEW.id, OLD.username, NEW.username);
CREATE TRIGGER d AFTER DELETE ON user_info FOR EACH ROW INSERT INTO history VALUES (NULL, 'delete', OLD.id, OLD.username, NULL);`

func (f follower) exampleFile(name string) string {
	f.t.Helper()
	text, err := os.ReadFile("../../examples/mirror/" + name)
	must(f.t, err)
	return string(text)
}

// followsAtRandom kills the sync so often, and now and then restarts MySQL or calls restartGraph, while the tables change.
// With audited, the job has the example's source too, and so goes through the server.
func (f follower) followsAtRandom(seed uint64, kills int, audited bool, restartGraph func()) {
	printsReplay(f.t)
	f.sql(shopTables + f.exampleFile("table.sql") + history + "ALTER TABLE users ADD UNIQUE (email); ALTER TABLE orders ADD FOREIGN KEY (buyer) REFERENCES users (id)")
	sources := strings.Join(shopSources, "")
	if audited {
		f.applySchema(f.exampleFile("schema.yaml"))
		_, example, _ := strings.Cut(f.exampleFile("job.yaml"), "sources:")
		sources += strings.ReplaceAll(example, "\n  ", "\n")
	}
	job, r := f.job(sources), rand.New(rand.NewPCG(seed, 1))
	stop := f.write(seed)
	defer stop()
	for kill := range kills {
		sync := f.keepRunning(job)
		// Until the snapshot is in, each run gets one phase further.
		phase := []string{"query", "write", "statements", "follow"}[min(kill, 3)]
		sync.await(func() bool {
			return sync.metric(`phase{phase="`+phase+`"}`) >= 0 || sync.metric(`phase{phase="follow"}`) >= 0
		})
		if kill%4 == 3 {
			[]func(){f.Restart, restartGraph}[kill/4%2]()
			seen := sync.inserts()
			sync.await(func() bool { return sync.inserts() > seen+5 })
		}
		time.Sleep(time.Duration(r.IntN(200*min(kill+1, 5))) * time.Millisecond)
		sync.cmd.Process.Kill()
		sync.exits(-1)
	}
	stop()
	f.catchUp(0, job)
	if audited {
		f.auditsEachChange()
		f.query(`g.V().hasLabel('UserInfo', 'Audit').drop().iterate()`)
	}
	f.equalsTables()
}

// auditsEachChange checks that the audits are the rows at some point of the history, and then each later change once.
func (f follower) auditsEachChange() {
	f.t.Helper()
	f.snapshot()
	lines := func(script string) (texts []string) {
		for _, text := range f.query(script) {
			texts = append(texts, text.(string))
		}
		return texts
	}
	const asText = `.toList().collect { v -> ['action', 'subject', 'oldName', 'newName'].collect { v.property(it).orElse('') }.join(' ') }`
	later := lines(`g.V().hasLabel('Audit').has('eventId', TextP.notStartingWith('snapshot'))` + asText)
	changes := f.rows("SELECT action, subject, oldName, newName FROM history ORDER BY n")
	cut := len(changes) - len(later)
	if cut <= 0 || len(later) == 0 {
		f.t.Fatalf("there are %d audits from the binlog, of %d changes", len(later), len(changes))
	}
	snapshot, want := map[string]string{}, []string{}
	for i, c := range changes {
		if i >= cut {
			want = append(want, strings.Join(c, " "))
		} else if snapshot[c[1]] = "insert " + c[1] + "  " + c[3]; c[0] == "delete" {
			delete(snapshot, c[1])
		}
	}
	sameLines(f.t, "the list of audits", want, later)
	sameLines(f.t, "the snapshot's audits", slices.Collect(maps.Values(snapshot)), lines(`g.V().hasLabel('Audit').has('eventId', TextP.startingWith('snapshot'))`+asText))
	sameLines(f.t, "the mirror", slices.Concat(f.rows("SELECT CONCAT_WS(' ', id, username, update_time) FROM user_info")...),
		lines(`g.V().hasLabel('UserInfo').toList().collect { [it.value('userId'), it.value('username'), it.value('updateTime').toInstant().toString().replace('T', ' ') - 'Z'].join(' ') }`))
}

func TestSyncAuditsEachChangeOnce(t *testing.T) {
	t.Parallel()
	f := follower{newShop(t), testservers.StartMySQL(t, testservers.MySQLOptions{Binlog: true}), "audit"}
	f.runsTheExample()
	f.dropEverything()
	f.Empty(t)
	f.followsAtRandom(2, 6, true, func() {})
}

// syncLargeTransaction cuts the connection, and kills the sync, inside a transaction whose edges would show a repeat.
func syncLargeTransaction(f follower) {
	rows := 25_000
	if long {
		rows = 100_000
	}
	f.sql(shopTables)
	proxy := fmt.Sprint("127.0.0.1:", testservers.FreePort(f.t))
	cut := testservers.StartProxy(f.t, proxy, f.Address)
	// Its own label has no index, so that the edges are cheap to count and to drop.
	job := f.job(strings.NewReplacer(", properties: [secs]", "", "called", "knows").Replace(shopSources[1]), "--mysql", strings.Replace(f.SyncDSN, f.Address, proxy, 1))
	start := f.catchUp(0, job).syncResult().Position
	compress := []string{"SET binlog_transaction_compression = ON;", "SET binlog_transaction_compression = OFF"}
	if f.MariaDB {
		compress = []string{"SET GLOBAL log_bin_compress = ON;", "SET GLOBAL log_bin_compress = OFF"}
	} else if !f.GTID {
		compress = []string{"", "DO 1"}
	}
	f.sql(compress[0] + "INSERT INTO calls (id, caller, callee) " + numbers(rows, "n, n % 50, n % 70") + ";" + compress[1])

	sync := f.keepRunning(job)
	sync.await(func() bool { return sync.inserts() > 0 })
	cut.Drop()
	seen := sync.inserts()
	sync.signalWhen(os.Kill, func() bool { return sync.inserts() > seen }).exits(-1)
	last := f.catchUp(0, job).says("following the binlog from " + start)
	if n := last.syncResult().Inserts; n == 0 || n >= int64(rows) {
		f.t.Errorf("the kill was not inside the transaction: %v", last)
	}
	f.answers(`[g.V().count().next(), g.V().outE().count().next(), g.V().inE().count().next()]`, fmt.Sprint(70, rows, rows))
	f.sql("DELETE FROM calls WHERE id >= 350")
	f.catchUp(0, job)
	f.answers(`[g.V().outE().count().next(), g.V().inE().count().next(), g.V().outE().dedup().by(bothV().id().fold()).count().next()]`, "350 350 350")
}

// numbers selects some columns for each n below a count, of at most a million.
func numbers(count int, columns string) string {
	const digit = "(SELECT 0 AS d UNION SELECT 1 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4 UNION SELECT 5 UNION SELECT 6 UNION SELECT 7 UNION SELECT 8 UNION SELECT 9)"
	sum, tables := "0", []string{}
	for unit := 1; unit < count; unit *= 10 {
		sum, tables = fmt.Sprintf("%s + %d * t%[2]d.d", sum, unit), append(tables, fmt.Sprint(digit, " t", unit))
	}
	return fmt.Sprintf("SELECT %s FROM (SELECT %s AS n FROM %s) numbers WHERE n < %d", columns, sum, strings.Join(tables, ", "), count)
}
