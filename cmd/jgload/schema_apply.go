package main

import (
	"context"
	"io"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"jgload/internal/cli/exit"
	"jgload/internal/cli/terminal"
	"jgload/internal/definitions"
	"jgload/loader"
	"jgload/schema"
)

// fillFlags are those of the verbs that may fill an index.
type fillFlags struct {
	given      loader.SchemaOptions
	connection connectionFlags
	run        runFlags
}

func newSchemaApplyCommand() *cobra.Command {
	var f fillFlags
	command := &cobra.Command{
		Use:   "apply FILE",
		Short: "Create what the graph lacks of a schema file",
		Long: `Creates what the graph lacks of a schema file, and returns when its indexes are enabled.
It fills a new index, or a key that a mixed index gains, from its own scan, while applications go on writing. The server fills
an index in Lucene or Solr, and any other if jgload cannot reach Cassandra.
A conflict stops it before any change. After any other failure, the same command continues.`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			want, err := schema.ReadFile(args[0])
			if err != nil {
				return err
			}
			return f.fill(command, func(ctx context.Context, o loader.SchemaOptions) (*loader.SchemaResult, error) {
				return loader.ApplySchema(ctx, o, want)
			})
		},
	}
	f.addTo(command)
	return command
}

func newSchemaReindexCommand() *cobra.Command {
	var f fillFlags
	command := &cobra.Command{
		Use:   "reindex NAME",
		Short: "Give an index the entries that it lacks, and remove its stale ones",
		Long: `Compares an index with the graph's elements, writes the entries that it lacks, removes the stale ones, and enables it.
Applications may go on reading and writing. The entries of an index in Elasticsearch or OpenSearch are its documents.
The server fills an index in Lucene or Solr, and any other if jgload cannot reach Cassandra; it removes no entry.
After a failure, the same command continues.`,
		Example: `  jgload schema reindex byName --dry-run
  jgload schema reindex byName`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return f.fill(command, func(ctx context.Context, o loader.SchemaOptions) (*loader.SchemaResult, error) {
				return loader.Reindex(ctx, o, args[0])
			})
		},
	}
	f.addTo(command)
	return command
}

func (f *fillFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&f.given.DryRun, "dry-run", false, "make all checks, say what would be done, and change nothing")
	flags.DurationVar(&f.given.Timeout, "timeout", 0,
		"longest wait for JanusGraph (default: 3m for its instances to acknowledge an index, no limit for its own reindexing)")
	flags.StringArrayVar(&f.given.ForceCloseInstances, "force-close-instance", nil,
		"remove the dead JanusGraph instance `ID` from the graph's list; a live one would write past new indexes (repeats)")
	addAmendFlags(flags, &f.given.Options)
	flags.Lookup("engine").Usage = "`ENGINE` that fills an index: auto, sstable (fastest), cql, or gremlin for the server's own scan"
	f.connection.addForWriting(flags)
	f.run.add(flags)
	flags.Lookup("temp-dir").Usage = "`DIR` for temporary data, about 100 bytes an index entry (default: under JGLOAD_HOME)"
	groupFlags(command, "gremlin graph dry-run timeout force-close-instance")
}

func (f *fillFlags) fill(verb *cobra.Command, change func(context.Context, loader.SchemaOptions) (*loader.SchemaResult, error)) error {
	o := f.given
	o.Connection = f.connection.options()
	result, err := runJob(verb, f.run, o.Options, func(run loader.Options) (*loader.SchemaResult, error) {
		o.Options = run
		return change(verb.Context(), o)
	})
	switch {
	case err != nil:
		return exit.Resumable(err)
	case f.run.json:
		return printJSON(verb, result)
	case o.DryRun:
		printFilled(verb.ErrOrStderr(), result.Indexes, "to write", "to remove")
		return printSchemaChanges(verb.OutOrStdout(), result.Changes, "to make")
	}
	printFilled(verb.ErrOrStderr(), result.Indexes, "written", "removed")
	return printSchemaChanges(verb.OutOrStdout(), result.Changes, "made")
}

// printFilled leaves standard output to the changes, which are the same whoever fills the indexes.
func printFilled(w io.Writer, indexes []loader.FilledIndex, written, removed string) {
	for _, ix := range indexes {
		if ix.WhyServer == "" {
			terminal.Printf(w, "%v: %s entries, %s %s, %s %s\n", definitions.IndexName{Owner: ix.Owner, Name: ix.Name},
				humanize.Comma(ix.Entries), humanize.Comma(ix.Written), written, humanize.Comma(ix.Removed), removed)
		}
	}
}
