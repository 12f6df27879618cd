package manual

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// Session is a shell in which the blocks of one page run in turn.
type Session struct {
	Binary string   // stands for jgload
	Dir    string   // has the files that the page names
	Env    []string // as NAME=VALUE
	// Graph returns the throw-away graph that stands for the one of that name, which is "graph" unless --graph is given.
	Graph func(name string) (url, actual string)
}

// Runs reports whether the page has a block that a Session runs.
func (p *Page) Runs() bool { return slices.ContainsFunc(p.Blocks, Block.runs) }

func (b Block) runs() bool {
	return (b.Language == "sh" || b.Language == "console") && b.Needs == "" && b.File == "" && b.From == ""
}

// Run ends the test at the first command that fails, unless the page goes on to show its status with `echo $?`.
func (s Session) Run(t testing.TB, p *Page) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	shell, err := interp.New(interp.Dir(s.Dir), interp.Env(expand.ListEnviron(s.Env...)), interp.StdIO(nil, &stdout, &stderr),
		interp.Params("-o", "pipefail"), interp.ExecHandlers(func(next interp.ExecHandlerFunc) interp.ExecHandlerFunc {
			return func(ctx context.Context, args []string) error { return s.exec(ctx, p, args, next) }
		}))
	if err != nil {
		t.Fatal(err)
	}
	for _, b := range p.Blocks {
		if b.File != "" {
			path := filepath.Join(s.Dir, b.File)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(b.Text), 0o600)); err != nil {
				t.Fatal(err)
			}
		}
		if !b.runs() {
			continue
		}
		commands := p.commands(t, b)
		for i, c := range commands {
			stdout.Reset()
			stderr.Reset()
			err := shell.Run(t.Context(), c.statement)
			statusShown := c.shown != nil && i+1 < len(commands) && commands[i+1].showsStatus()
			if err != nil && !(statusShown && errors.As(err, new(interp.ExitStatus))) {
				t.Fatalf("%s: %v\n%s%s", c.place, err, &stderr, &stdout)
			} else if c.shown != nil && !shows(*c.shown, stderr.String(), stdout.String()) {
				t.Errorf("%s: the page shows\n%sbut standard output is\n%sand standard error is\n%s", c.place, *c.shown, &stdout, &stderr)
			}
		}
	}
}

func (c command) showsStatus() bool {
	var text strings.Builder
	return syntax.NewPrinter().Print(&text, c.statement) == nil && text.String() == "echo $?"
}

var (
	// filters only read and write files.
	filters = strings.Fields("awk cat cut grep gzip head ls mkdir sort tail wc")
	// elsewhere matches the arguments and variables that could lead jgload away from the test's graph.
	elsewhere = regexp.MustCompile(`://|^(--|JGLOAD_)(?i:gremlin|cassandra|keyspace|graph.config|jmx|mysql|home|metrics)|^JGLOAD_GRAPH=`)
)

// exec runs only what stays within the session's folder and graphs.
func (s Session) exec(ctx context.Context, p *Page, args []string, next interp.ExecHandlerFunc) error {
	program, rest := filepath.Base(args[0]), slices.Clone(args[1:])
	for name, variable := range interp.HandlerCtx(ctx).Env.Each {
		if setting := name + "=" + variable.String(); variable.Exported && !slices.Contains(s.Env, setting) && elsewhere.MatchString(setting) {
			return cannotRun(setting)
		}
	}
	if i := slices.IndexFunc(rest, elsewhere.MatchString); i >= 0 {
		return cannotRun(rest[i])
	}
	graph := "graph"
	if i := slices.IndexFunc(rest, func(arg string) bool { return strings.HasPrefix(arg, "--graph") }); i >= 0 {
		if rest[i] != "--graph" || i+1 == len(rest) {
			return cannotRun(rest[i])
		}
		graph = rest[i+1]
		rest = slices.Delete(rest, i, i+2)
	}
	switch line := strings.Join(append([]string{program}, rest...), " "); {
	case program == "make" || line == "jgload local up":
		return nil // the tests run under make, with the servers up
	case slices.Contains(filters, program):
		return next(ctx, args)
	case strings.HasPrefix(line, "go run ."):
		rest = slices.Concat([]string{"go", "-C", filepath.Dir(p.Path)}, rest) // the session's folder is in no module
	case program == "jgload" && !slices.Contains(rest, "local"):
		rest = slices.Insert(rest, 0, s.Binary)
	default:
		return cannotRun(line)
	}
	url, graph := s.Graph(graph)
	return next(ctx, slices.Concat([]string{"env", "JGLOAD_GREMLIN=" + url, "JGLOAD_GRAPH=" + graph}, rest))
}

func cannotRun(what string) error {
	return fmt.Errorf(`the test does not run a command with %q; if it cannot run on a throw-away graph, mark its block needs="what"`, what)
}

// varying matches what differs from run to run.
var varying = regexp.MustCompile(strings.Join([]string{
	`\d{8}-\d{6}-[a-z0-9]{6}`,                                     // a job's id
	`[\d.]+ s by (cql|sstable|gremlin), [\d,]+ elements a second`, // a load's time, engine and rate
	`(: [\d.]+ \w*B)? in [\d.]+ s\.`,                              // the time of a verify or an export, and an export's size
	`TIME +RATE +STARTED|[\d.]+s +[\d,]+/s +\d{4}-[\d-]+T[\d:]+Z`, // a listed job's time, rate and start, and so their columns' widths
}, "|"))

// shows reports whether a page's lines are some of standard error, in order, and then all of standard output.
func shows(shown, stderr, stdout string) bool {
	fixed := func(text string) string { return varying.ReplaceAllString(text, "…") }
	notices, ok := strings.CutSuffix("\n"+fixed(shown), "\n"+fixed(stdout))
	printed := strings.Split(fixed(stderr), "\n")
	for _, line := range strings.Split(notices, "\n")[1:] {
		i := slices.Index(printed, line)
		if i < 0 {
			return false
		}
		printed = printed[i+1:]
	}
	return ok
}
