//go:build long

package acceptance

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// terminal is a shell in a tmux server of its own, in which jgload names the graph.
type terminal struct {
	t      *testing.T
	socket string
}

func newTerminal(g *graph) terminal {
	term := terminal{g.t, filepath.Join(g.dir, "tmux")}
	term.tmux("-f", "/dev/null", "new-session", "-d", "-x", "120", "-y", "80",
		"env", "PS1=$ ", "JGLOAD="+binary, "JGLOAD_GREMLIN="+g.URL, "JGLOAD_GRAPH="+g.Name, "sh")
	g.t.Cleanup(func() { term.tmux("kill-server") })
	return term
}

func (term terminal) tmux(args ...string) string {
	term.t.Helper()
	command := exec.Command("tmux", append([]string{"-S", term.socket}, args...)...)
	command.Env = environment()
	printed, err := command.CombinedOutput()
	if err != nil {
		term.t.Fatalf("tmux %q: %v\n%s", args, err, printed)
	}
	return string(printed)
}

// press sends keys, and waits until the screen shows a text.
func (term terminal) press(want string, keys ...string) {
	term.t.Helper()
	term.tmux(append([]string{"send-keys"}, keys...)...)
	for deadline := time.Now().Add(5 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		screen := term.tmux("capture-pane", "-p")
		if strings.Contains(screen, want) {
			return
		} else if time.Now().After(deadline) {
			term.t.Fatalf("after %q the screen lacks %q:\n%s", keys, want, screen)
		}
	}
}

func TestConsoleOnATerminal(t *testing.T) {
	g := newGraph(t, "schema.default=default")
	term := newTerminal(g)
	term.press("gremlin>", `"$JGLOAD" console; echo "exit $?"`, "Enter")
	term.press("==>ada\ngremlin>", "who = g.addV().property('name', 'ada').values('name').next()", "Enter")
	term.press("No signature of method", "g.V().nonsense()", "Enter")
	term.press("type :exit\ngremlin>", "exit", "Enter")
	// The first would cancel jgload's context, and the second end it.
	term.tmux("send-keys", "C-c")
	term.press("==>ada!", "who + '!'", "Enter")
	term.tmux("send-keys", "C-c")
	term.press("==>ada?", "who + '?'", "Enter")
	term.press("Thread.sleep", "g.addV().property('name', 'half').iterate(); Thread.sleep(600000)", "Enter")
	g.answers("for (i in 1..600) { if (!graph.openTransactions) Thread.sleep(50) }; graph.openTransactions.isEmpty()", "false")
	term.press("The statement was stopped.", "C-c")
	g.closesItsTransactions()
	term.press("==>ada.", "who + '.'", "Enter")
	term.press("exit 0", ":exit", "Enter")

	term.press("value\n-----\nada\n(1 row)", `"$JGLOAD" query "g.V().values('name')"`, "Enter")
}

func TestConsoleFromAPipeEnds(t *testing.T) {
	g := newGraph(t)
	g.stdin = strings.NewReader("1 + 1\n:exit\n3\n")
	if p := g.run(0, "console"); p.stdout.String() != "==>2\n" {
		t.Errorf("want ==>2: %v", p)
	}
	g.stdin = strings.NewReader("g.V().has(")
	g.run(1, "console").says("line 1", "ends inside a statement")
}
