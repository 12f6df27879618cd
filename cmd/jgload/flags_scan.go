package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"jgload/loader"
)

// scanFlags are those of the verbs that read a whole graph, and take no input.
type scanFlags struct {
	connection connectionFlags
	run        runFlags
}

// add takes the amount of temporary data that the verb needs.
func (f *scanFlags) add(flags *pflag.FlagSet, tempSize string) {
	f.connection.add(flags)
	f.run.add(flags)
	flags.Lookup("temp-dir").Usage = "`DIR` for temporary data, about " + tempSize + " (default: under JGLOAD_HOME)"
	flags.Lookup("workers").Usage = "`N` workers, of which each reads two token ranges at once (default: all cores)"
	flags.Lookup("server-only").Usage = "read the graph through JanusGraph Server alone"
}

// scanFields point at those of a verb's options that the flags give.
type scanFields struct {
	connection *loader.Connection
	workers    *int
	memory     *int64
	tempDir    *string
	notice     *func(string)
	progress   *func(loader.Progress)
}

// runScan is runJob for such a verb. It fills in the fields before it calls scan.
func runScan[R any](verb *cobra.Command, f *scanFlags, to scanFields, scan func() (R, error)) (R, error) {
	return runJob(verb, f.run, loader.Options{}, func(run loader.Options) (R, error) {
		*to.connection = f.connection.options()
		*to.workers = run.Workers
		*to.memory = run.Memory
		*to.tempDir = run.TempDir
		*to.notice = run.Notice
		*to.progress = run.Progress
		return scan()
	})
}
