//go:build long

package acceptance

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// buildRelease needs that commit in the clone.
func buildRelease(t *testing.T) string {
	dir := t.TempDir()
	build := exec.Command("bash", "-o", "pipefail", "-c", `git -C ../.. archive f356557 | tar -x -C "$0" && go build -C "$0" -pgo=off ./cmd/jgload`, dir)
	if printed, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building the release: %v\n%s", err, printed)
	}
	return filepath.Join(dir, "jgload")
}

// A recording cannot hold a binlog, so here the release itself stores the positions.
func TestSyncGoesOnFromTheRelease(t *testing.T) {
	release := buildRelease(t)
	old := func(f follower, job []string, more ...string) *process {
		return f.startBare(nil, release, with(job, append(more, "--until-caught-up", "--gremlin", f.URL, "--graph", f.Name)...)...)
	}
	playStories(t, map[string]func(follower){
		"it proves the binlog, and knows what the release wrote": func(f follower) {
			job := f.job(orderSource)
			f.sql(shopTables + "INSERT INTO orders VALUES (1, 1), (2, 2)")
			old(f, job).exits(0)
			old(f, job, "--resnapshot").exits(0)
			f.sql("INSERT INTO orders VALUES (3, 3), (4, 4)")
			old(f, job).exits(0)
			f.query(`g.addV('User').property('k', 'app').iterate()`)
			f.narrowly("DELETE FROM orders WHERE id IN (1, 3)", job,
				"User:app", "Order:2", "User:2", "User:2 -placed-> Order:2", "Order:4", "User:4", "User:4 -placed-> Order:4")
			f.stopsAt("TRUNCATE orders", job, "TRUNCATE", "User:app")
			old(f, job).exits(2).says("version 2")
		},
		"it stops at a binlog that was reset": func(f follower) {
			job := f.job(plainSource)
			f.resetBinlog()
			f.sql(plainTable + "DO 1")
			old(f, job).exits(0)
			time.Sleep(time.Second) // the release kept only the second in which the file began
			f.resetBinlog()
			f.sql("FLUSH LOGS")
			f.stopsAt("DO 1", job, "it was reset", f.insertEach(1, 42)...)
		},
		"it mends a cascade that the release missed": func(f follower) {
			job := f.job(orderSource)
			f.sql(cascadingTables)
			old(f, job).exits(0)
			f.sql("DELETE FROM users WHERE id = 1")
			old(f, job).exits(0)
			f.after("DO 1", job, 0, "Order:20", "User:2", "User:2 -placed-> Order:20")
		},
		"two syncs learn what they share": func(f follower) {
			first, second := f.job(userSource), f.secondJob(strings.Replace(userSource, "users", "members", 1))
			f.sql(shopTables + "CREATE TABLE members LIKE users; INSERT INTO users (id) VALUES (1); INSERT INTO members (id) VALUES (1), (2)")
			old(f, first).exits(0)
			old(f, second).exits(0)
			f.sql("INSERT INTO users (id) VALUES (2), (3)")
			old(f, first).exits(0)
			f.catchUp(0, first)
			f.catchUp(0, second)
			f.after("DELETE FROM users", first, 0, "User:1", "User:2")
			f.after("DELETE FROM members", second, 0)
		},
		"it finishes a half-loaded snapshot": func(f follower) {
			f.graph = newShop(f.t)
			job := f.job(orderSource, byCQL...)
			f.sql(shopTables + "INSERT INTO orders " + numbers(40_000, "n, n % 700"))
			isWriting := f.rowsArrive()
			old(f, job).signalWhen(os.Kill, isWriting).exits(-1)
			f.lastJobIs("writing")
			f.catchUp(0, job)
			f.answers("[g.V().count().next(), g.V().outE().count().next()]", "40700 40000")
			f.sql("DELETE FROM orders WHERE buyer = 1")
			f.catchUp(0, job).removes("59 58 0 0")
		},
	})
}
