package main

import (
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jgload/internal/cli/exit"
	"jgload/internal/cli/query"
	"jgload/internal/cli/results"
	"jgload/internal/cli/settings"
	"jgload/internal/cli/terminal"
	"jgload/internal/client/gremlin"
)

type queryFlags struct {
	server           serverFlags
	file             string
	binds            []string
	timeout          time.Duration
	table, json, csv bool
	keepFormulas     bool
}

func newQueryCommand() *cobra.Command {
	var f queryFlags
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
		RunE:              f.query,
	}
	flags := command.Flags()
	flags.StringVarP(&f.file, "file", "f", "", "read the script from `FILE`; - for standard input")
	flags.StringArrayVar(&f.binds, "bind", nil, "give the script a variable, as `NAME=VALUE` or NAME:TYPE=VALUE; repeats")
	flags.DurationVar(&f.timeout, "timeout", 0, "longest `TIME` that the query may run, such as 30s (default: the server's limit)")
	flags.BoolVar(&f.table, "table", false, "print a table, as a terminal gets")
	flags.BoolVar(&f.json, "json", false, "print each result as a line of JSON")
	flags.BoolVar(&f.csv, "csv", false, "print CSV with a header")
	flags.BoolVar(&f.keepFormulas, "keep-formulas", false, "in CSV, put no ' before text that a spreadsheet would run as a formula")
	f.server.add(flags)
	settings.MarkPaths(flags, "file")
	groupFlags(command, "file bind timeout gremlin graph")
	return command
}

func (f *queryFlags) query(verb *cobra.Command, args []string) error {
	if f.timeout < 0 {
		return exit.Usagef("--timeout is %v; expected a time such as 30s", f.timeout)
	}
	format, err := f.format(verb.OutOrStdout())
	if err != nil {
		return err
	}
	variables, err := query.ParseVariables(f.binds)
	if err != nil {
		return err
	}
	source, err := f.openScript(args, verb.InOrStdin())
	if err != nil {
		return err
	}
	defer source.Close()
	script, err := query.ReadScript(verb.Context(), source)
	if err != nil {
		return err
	}

	q := query.Query{Script: script, Variables: variables, Timeout: f.timeout}
	server := gremlin.Config{URL: f.server.url, Graph: f.server.graph, Access: f.server.access.options()}
	printer := results.NewPrinter(verb.OutOrStdout(),
		results.Options{Format: format, KeepFormulas: f.keepFormulas, Notice: terminal.Notices(verb.ErrOrStderr())})
	err = q.Run(verb.Context(), server, printer.Add)
	return printer.Finish(err)
}

func (f *queryFlags) format(out io.Writer) (results.Format, error) {
	switch {
	case f.json && f.csv, f.table && (f.json || f.csv):
		return 0, exit.Usagef("give only one of --table, --json and --csv; --json=false overrules a variable or the job file")
	case f.json:
		return results.JSON, nil
	case f.csv:
		return results.CSV, nil
	case f.table || terminal.Is(out):
		return results.Table, nil
	}
	return results.Lines, nil
}

// openScript opens the argument, the file or standard input. A terminal is read only if - asks for it.
func (f *queryFlags) openScript(args []string, stdin io.Reader) (io.ReadCloser, error) {
	switch {
	case len(args) > 0 && f.file != "":
		return nil, exit.Usagef("give the query or --file, not both")
	case len(args) > 0 && isFileOfType(args[0], ".groovy", ".gremlin", ".txt"):
		return nil, exit.Usagef("%[1]s is a file: run it with --file %[1]s", args[0])
	case len(args) > 0 && args[0] != "-":
		return io.NopCloser(strings.NewReader(args[0])), nil
	case f.file != "" && f.file != "-":
		file, err := os.Open(f.file)
		if err != nil {
			return nil, exit.Usagef("reading the query: %w", err)
		}
		return file, nil
	case len(args) == 0 && f.file == "" && terminal.Is(stdin):
		return io.NopCloser(strings.NewReader("")), nil
	}
	return io.NopCloser(stdin), nil
}
