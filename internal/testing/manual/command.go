package manual

import (
	"fmt"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// command is a statement of a shell block.
type command struct {
	place     string // FILE:LINE
	statement *syntax.Stmt
	shown     *string // the output below it, in a console block
}

func (p *Page) commands(t testing.TB, b Block) (commands []command) {
	t.Helper()
	add := func(line int, script string, shown *string) {
		file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
		if err != nil {
			t.Fatalf("%s:%d: %v", p.Name, line, err)
		} else if shown != nil && len(file.Stmts) != 1 {
			t.Fatalf("%s:%d: expected one statement after the prompt", p.Name, line)
		}
		for _, statement := range file.Stmts {
			commands = append(commands, command{fmt.Sprint(p.Name, ":", line+int(statement.Pos().Line())-1), statement, shown})
		}
	}
	switch b.Language {
	case "sh":
		add(b.Line, b.Text, nil)
	case "console":
		steps, line := strings.Split("\n"+strings.TrimSuffix(b.Text, "\n"), "\n$ "), b.Line
		if steps[0] != "" {
			t.Fatalf("%s:%d: a console block starts with a command after $", p.Name, line)
		}
		for _, step := range steps[1:] {
			script, shown := "", step+"\n"
			for shown != "" && (script == "" || continues(script)) {
				var next string
				next, shown, _ = strings.Cut(shown, "\n")
				script += next + "\n"
			}
			add(line, script, &shown)
			line += strings.Count(step, "\n") + 1
		}
	}
	return commands
}

// continues reports whether a shell would ask for another line.
func continues(script string) bool {
	_, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	return syntax.IsIncomplete(err) || strings.HasSuffix(script, "\\\n")
}

// Call is a program with its arguments, as a page shows it.
type Call struct {
	Place  string
	Args   []string // a word that is only known when it runs is "$"
	Inline bool     // it is in a sentence or a table, and may be a fragment
}

// Calls returns those of the page's shell blocks, and of its inline code that is valid shell.
func (p *Page) Calls(t testing.TB) (calls []Call) {
	t.Helper()
	collect := func(root syntax.Node, place string, inline bool) {
		syntax.Walk(root, func(node syntax.Node) bool {
			if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
				calls = append(calls, Call{place, literals(call.Args), inline})
			}
			return true
		})
	}
	for _, b := range p.Blocks {
		for _, c := range p.commands(t, b) {
			collect(c.statement, c.place, false)
		}
	}
	for _, span := range p.Spans {
		if file, err := syntax.NewParser().Parse(strings.NewReader(span), ""); err == nil {
			collect(file, p.Name, true)
		}
	}
	return calls
}

func literals(words []*syntax.Word) (args []string) {
	config := &expand.Config{
		Env:       expand.FuncEnviron(func(string) string { return "$" }),
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "$", nil },
	}
	for _, word := range words {
		fields, err := expand.Fields(config, word)
		if err != nil {
			fields = []string{"$"}
		}
		args = append(args, fields...)
	}
	return args
}
