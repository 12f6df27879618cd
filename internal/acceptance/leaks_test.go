//go:build servers

package acceptance

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"jgload/internal/testing/testservers"
)

// isPrivate checks a file, or a folder and all in it.
func (g *graph) isPrivate(name string) {
	g.t.Helper()
	err := filepath.Walk(filepath.Join(g.dir, name), func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			g.t.Errorf("%s is %v", path, info.Mode())
		}
		return err
	})
	if err != nil {
		g.t.Error(err)
	}
}

func TestOutputsArePrivateAndOverwriteOnlyTheirOwnKind(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	input := with(byCQL, "--edge-list", g.file("edges.txt", "a b", "c"), "--max-errors", "1")
	g.load(3, with(input, "--dry-run", "--report", "report.html")...)

	for _, c := range []struct{ flag, name, text string }{
		{"--rejects", "notes.txt", "mine"},
		{"--rejects", "people.jsonl", `{"file":"a","line":1}`},
		{"--report", "index.html", "<!DOCTYPE html>\n<title>mine</title>"},
	} {
		g.file(c.name, c.text)
		for _, run := range [][]string{with(input, "--dry-run"), input} {
			g.load(2, with(run, c.flag, c.name)...).says(c.flag + " would overwrite " + c.name)
		}
		if text, _ := os.ReadFile(filepath.Join(g.dir, c.name)); strings.TrimSpace(string(text)) != c.text {
			t.Errorf("%s now holds %q", c.name, text)
		}
	}
	g.load(2, with(input, "--rejects", "both", "--report", "./both")...).says("both name")

	for _, name := range []string{"rejects.jsonl", "report.html"} {
		must(t, os.Chmod(filepath.Join(g.dir, name), 0o644))
	}
	g.load(3, with(input, "--report", "report.html")...)
	g.holds("vertex:a", "vertex:b", "vertex:a -link-> vertex:b")
	g.run(0, "export", "--out", "backup")
	for _, name := range []string{"rejects.jsonl", "report.html", "backup"} {
		g.isPrivate(name)
	}
}

func TestACutPipeLoadsNothing(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	inShell := func(code int, script string) *process {
		t.Helper()
		script = strings.Replace(script, "LOAD", `"$0" load --engine cql --gremlin "$1" --graph "$2" --max-errors 9 --edge-list`, 1)
		return g.startBare(nil, "bash", "-c", script, binary, g.URL, g.Name).exits(code)
	}
	inShell(4, `(printf 'a b\nb c4'; exit 1) | LOAD -`).saysAt("-:2:", "ends within this line", "--trust-pipes")
	inShell(4, `LOAD <(printf 'a b\nb c4')`).says(":2:", "ends within this line")
	g.holds()

	inShell(0, `printf 'a b' >file; LOAD - <file`)
	inShell(0, `printf 'c d' | LOAD - --trust-pipes`)
	g.holds("vertex:a", "vertex:b", "vertex:c", "vertex:d", "vertex:a -link-> vertex:b", "vertex:c -link-> vertex:d")
}

func TestPasswordsStayOffTheCommandLineAndTheWire(t *testing.T) {
	t.Parallel()
	g := newShop(t)
	server := testservers.StartMySQL(t, testservers.MySQLOptions{Binlog: true})
	d, f := database{g, server}, follower{g, server, "encrypted"}
	// These logins get in only with TLS, which no DSN asks for.
	f.sql(`ALTER USER reader@'127.0.0.1', follower@'127.0.0.1' REQUIRE SSL;
		CREATE TABLE users (id BIGINT PRIMARY KEY); INSERT INTO users VALUES (1)`)
	const source = "\n- {table: users, vertices: {u: {label: User, key: userId, properties: {userId: id}}}}"
	d.load(2, with(d.job(source), "--mysql", d.DSN+"?tls=false")...).says("Access denied")
	d.load(0, d.job(source)...)
	f.catchUp(0, f.job(source))
	f.sql("INSERT INTO users VALUES (2)")
	f.catchUp(0, f.job(source)).changes("1 0 0")
	g.answers("g.V().values('userId').order().fold()", "[1 2]")

	running := g.start(f.job(source)...)
	f.sql("INSERT INTO users VALUES (3)")
	running.await(func() bool { return len(g.query("g.V().has('User', 'userId', 3L)")) > 0 })
	shown, err := exec.Command("ps", "-ww", "-o", "args", "-p", fmt.Sprint(running.cmd.Process.Pid)).Output()
	if err != nil || !strings.Contains(string(shown), "sync") || strings.Contains(string(shown), testservers.MySQLPassword) {
		t.Errorf("ps shows %q, %v", shown, err)
	}
}
