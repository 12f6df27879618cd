package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"jgload/internal/client/gremlin"
)

const (
	maxScriptSize = 8 << 20
	// timeoutGrace lets the server report a timeout itself, which tells that it has rolled back.
	timeoutGrace        = 5 * time.Second
	statusServerTimeout = 598
)

type queryOptions struct {
	connection
	file             string
	binds            []string
	timeout          time.Duration
	table, json, csv bool
	keepFormulas     bool
}

func newQueryCommand() *cobra.Command {
	var opt queryOptions
	command := &cobra.Command{
		Use:   "query ['GREMLIN']",
		Short: "Run one Gremlin query",
		Long: `Query runs a Groovy script, in which graph and g are those of --graph. What it changes is committed.
The script is the argument, the --file, or else standard input.

A terminal gets a table. A pipe or a file gets one result a line.`,
		Example: `  jgload query 'g.V().limit(3).elementMap()'
  jgload query --bind who="O'Hara" --bind n=10 "g.V().has('name', who).out().limit(n)"
  jgload query --csv --file report.groovy > report.csv`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              opt.run,
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&opt.file, "file", "f", "", "read the script from `FILE`; - for standard input")
	flags.StringArrayVar(&opt.binds, "bind", nil, "give the script a variable, as `NAME=VALUE` or NAME:TYPE=VALUE; repeats")
	flags.DurationVar(&opt.timeout, "timeout", 0, "longest `TIME` that the query may run, such as 30s (default: the server's limit)")
	flags.BoolVar(&opt.table, "table", false, "print a table, as a terminal gets")
	flags.BoolVar(&opt.json, "json", false, "print each result as a line of JSON")
	flags.BoolVar(&opt.csv, "csv", false, "print CSV with a header")
	flags.BoolVar(&opt.keepFormulas, "keep-formulas", false, "in CSV, put no ' before text that a spreadsheet would run as a formula")
	opt.addFlags(flags)
	markPaths(flags, "file")
	return command
}

func (opt *queryOptions) run(command *cobra.Command, args []string) error {
	if opt.timeout < 0 {
		return usagef("--timeout is %v; expected a time such as 30s", opt.timeout)
	}
	printer, err := opt.newPrinter(command.OutOrStdout(), command.ErrOrStderr())
	if err != nil {
		return err
	}
	declarations, bindings, err := parseBinds(opt.binds)
	if err != nil {
		return err
	}
	script, err := opt.readScript(command.Context(), args, command.InOrStdin())
	if err != nil {
		return err
	}
	// This g follows --graph, for which a server need not have a traversal source. explain counts on one added line.
	script = "g = graph.traversal(); " + declarations + "[];\n" + script
	err = opt.submit(command.Context(), script, bindings, printer.add)
	return printer.finish(err)
}

func (opt *queryOptions) readScript(ctx context.Context, args []string, stdin io.Reader) (string, error) {
	var text []byte
	var err error
	switch {
	case len(args) > 0 && opt.file != "":
		return "", usagef("give the query or --file, not both")
	case len(args) > 0 && isFileOfType(args[0], ".groovy", ".gremlin", ".txt"):
		return "", usagef("%[1]s is a file: run it with --file %[1]s", args[0])
	case len(args) > 0 && args[0] != "-":
		text = []byte(args[0])
	case opt.file != "" && opt.file != "-":
		var file *os.File
		if file, err = os.Open(opt.file); err == nil {
			defer file.Close()
			text, err = readScriptFrom(ctx, file)
		}
	case len(args) > 0 || opt.file != "" || !isTerminal(stdin):
		text, err = readScriptFrom(ctx, stdin)
	}
	switch text = bytes.TrimPrefix(text, []byte("\ufeff")); {
	case err != nil:
		return "", usagef("reading the query: %w", err)
	case len(text) > maxScriptSize:
		return "", usagef("the query is larger than 8 MiB: data goes in with jgload load")
	case !utf8.Valid(text):
		return "", usagef("the query is not UTF-8 text")
	case len(bytes.TrimSpace(text)) == 0:
		return "", usagef("the query is empty: try jgload query 'g.V().limit(3).elementMap()'")
	}
	return string(text), nil
}

// readScriptFrom gives up at Ctrl-C, which a read of standard input would sit out.
func readScriptFrom(ctx context.Context, source io.Reader) ([]byte, error) {
	var text bytes.Buffer
	done := make(chan error, 1)
	go func() {
		_, err := text.ReadFrom(io.LimitReader(source, maxScriptSize+4))
		done <- err
	}()
	select {
	case err := <-done:
		return text.Bytes(), err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (opt *queryOptions) submit(ctx context.Context, script string, bindings map[string]any, yield func(any) error) error {
	if opt.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, opt.timeout+timeoutGrace)
		defer cancel()
	}
	client, err := gremlin.Dial(ctx, gremlin.Config{URL: opt.gremlinURL, Graph: opt.graph, OrderedMaps: true, Access: opt.gremlin.options()})
	if err != nil {
		return err
	}
	defer client.Close()
	return opt.explain(client.Stream(ctx, script, bindings, yield, gremlin.EvaluationTimeout(opt.timeout)))
}

var (
	syntaxError     = regexp.MustCompile(`Script\d+\.groovy: \d+: (.*?) @ line (\d+), column (\d+)\.`)
	unknownVariable = regexp.MustCompile(`^No such property: (\S+) for class: Script\d+`)
	javaPackage     = regexp.MustCompile(`^(No signature of method: (?:static )?)(?:[a-z]\w*\.)+`)
)

// explain says in the user's terms what the server said in Java's.
func (opt *queryOptions) explain(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no answer within --timeout %v; the query may still run, and commit: give it longer, or narrow it", opt.timeout)
	}
	failure, ok := errors.AsType[*gremlin.ServerError](err)
	if !ok {
		return err
	}
	if failure.Code == statusServerTimeout {
		failure.Message = "the query ran out of time: give it a longer --timeout, or narrow it"
	} else if match := syntaxError.FindStringSubmatch(failure.Message); match != nil {
		line, _ := strconv.Atoi(match[2])
		failure.Message = fmt.Sprintf("line %d, column %s: %s", max(1, line-1), match[3], match[1])
	} else if match := unknownVariable.FindStringSubmatch(failure.Message); match != nil {
		failure.Message = fmt.Sprintf("%s is not defined: quote it if it is text, or give --bind %[1]s=VALUE", match[1])
	} else if strings.HasPrefix(failure.Message, "Error during serialization") {
		failure.Message = "the script ran, but its result cannot be sent: end it with .toString(), or with ; []"
	} else {
		failure.Message = javaPackage.ReplaceAllString(failure.Message, "$1")
	}
	return failure
}
