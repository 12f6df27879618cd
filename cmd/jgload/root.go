package main

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"
)

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "jgload",
		Short: "Bulk loader for JanusGraph on Cassandra",
		Long: `jgload loads graphs into JanusGraph on Cassandra by writing JanusGraph's storage format itself.
To begin: jgload local up starts servers, jgload load fills the graph, and jgload console asks it.

Every setting is a flag (--max-errors), a variable (JGLOAD_MAX_ERRORS) or a key of the
--job file (max-errors), in that order of precedence.`,
	}
	root.Version = version()
	root.SetVersionTemplate(versionLine())
	root.AddCommand(newGenerateCommand())
	root.AddCommand(newSchemaCommand(), newLoadCommand(), newVerifyCommand(), newJobsCommand())
	root.AddCommand(newExportCommand(), newRestoreCommand(), newSyncCommand())
	root.AddCommand(newLocalCommand(), newQueryCommand(), newConsoleCommand(), newVersionCommand())
	return root
}

// execute runs the verb that args name, with its flags filled in from the environment and the job file.
// Any error that comes before the verb starts is wrong usage.
func execute(ctx context.Context, root *cobra.Command, args []string, stdout, stderr io.Writer) error {
	if verb, _, err := root.Find(args); err == nil && verb.Flags().Lookup("nodes") != nil {
		args = translateNeo4j(args, verb.Flags())
	}
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentFlags().String(jobFlag, "", "YAML `FILE` with settings, named like the flags")
	root.SetFlagErrorFunc(explainFlag)
	root.InitDefaultCompletionCmd() // so that an unknown shell is an error, and not help for a shell to run
	for command := range commands(root) {
		addCompletions(command)
		if !command.Runnable() {
			command.Args, command.RunE = cobra.ArbitraryArgs, requireVerb
		} else if command.Args != nil {
			command.Args = explainArgs(command.Args)
		}
	}

	started := false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		if err := fillFlags(command); err != nil {
			return usageError{err}
		}
		err := errors.Join(command.ValidateRequiredFlags(), command.ValidateFlagGroups())
		started = err == nil
		return err
	}
	command, err := root.ExecuteContextC(ctx)
	if err != nil && !started && !is[usageError](err) {
		return usagef("%w (see %s --help)", err, command.CommandPath())
	}
	return err
}

// commands yields root and every command below it.
func commands(root *cobra.Command) func(yield func(*cobra.Command) bool) {
	return func(yield func(*cobra.Command) bool) {
		for queue := []*cobra.Command{root}; len(queue) > 0 && yield(queue[0]); {
			queue = append(queue[1:], queue[0].Commands()...)
		}
	}
}
