package main

import (
	"github.com/spf13/cobra"

	"jgload/internal/cli/exit"
	"jgload/loader"
)

type restoreFlags struct {
	given      loader.Options
	shard      string
	connection connectionFlags
	run        runFlags
}

func newRestoreCommand() *cobra.Command {
	var f restoreFlags
	command := &cobra.Command{
		Use:   "restore DIR",
		Short: "Load an export into an empty graph",
		Long: `Restore checks every file of an export, applies its schema, and loads it into a graph that has no vertices.
Vertices and edges get new ids.

The same command resumes an unfinished restore, and changes nothing after a finished one.`,
		Example: `  jgload restore backup --graph copy
  jgload restore backup --dry-run`,
		Args: cobra.ExactArgs(1),
		RunE: f.restore,
	}
	flags := command.Flags()
	addRejectFlags(flags, &f.given)
	addEngineFlags(flags, &f.given)
	addShareFlags(flags, &f.given, &f.shard)
	f.connection.addForWriting(flags)
	f.run.addWithMetrics(flags)
	flags.BoolVar(&f.given.DryRun, "dry-run", false, "check the export with no server, list each kind of problem, and change nothing")
	groupFlags(command, "dry-run gremlin graph")
	return command
}

func (f *restoreFlags) restore(verb *cobra.Command, args []string) (err error) {
	options := f.given
	options.Connection = f.connection.options()
	options.Shard, options.Shards, err = parseShard(f.shard)
	if err != nil {
		return err
	}
	result, err := runJob(verb, f.run, options, func(o loader.Options) (*loader.Result, error) {
		return loader.Restore(verb.Context(), args[0], o)
	})
	if !options.DryRun {
		err = exit.Resumable(err)
	}
	return reportLoad(verb, f.run.json, result, err)
}
