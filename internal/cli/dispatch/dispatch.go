// Package dispatch runs the verb that a command line names. It fills in the verb's settings, completes words for the
// shell, and turns each mistake that comes before the verb starts into a usage error that says how to mend it.
package dispatch

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"jgload/internal/cli/exit"
	"jgload/internal/cli/settings"
)

// Execute runs the verb under root that args name. It adds to the commands, so a root serves for one call.
func Execute(ctx context.Context, root *cobra.Command, args []string, stdout, stderr io.Writer) error {
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	prepare(root)

	// Cobra answers --help before it looks at the arguments, and a help function cannot fail.
	var helpErr error
	cobraHelp := root.HelpFunc()
	root.SetHelpFunc(func(command *cobra.Command, args []string) {
		helpErr = checkVerb(command, command.Flags().Args())
		if helpErr == nil {
			cobraHelp(command, args)
		}
	})

	started := false
	root.PersistentPreRunE = func(verb *cobra.Command, _ []string) error {
		if err := settings.Fill(verb, settingNames(root)); err != nil {
			return exit.Usage(err)
		}
		err := errors.Join(verb.ValidateRequiredFlags(), verb.ValidateFlagGroups())
		started = err == nil
		return err
	}
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return helpErr
	case started || exit.IsUsage(err):
		return err
	}
	return exit.Usagef("%w (see %s --help)", err, command.CommandPath())
}

// prepare adds the commands and flags that cobra would add later, and replaces its checks by ones that explain more.
func prepare(root *cobra.Command) {
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.PersistentFlags().String(settings.JobFlag, "", "YAML `FILE` with settings, named like the flags, and with mappings of tables")
	settings.MarkPaths(root.PersistentFlags(), settings.JobFlag)
	root.SetFlagErrorFunc(explainFlag)
	root.InitDefaultCompletionCmd() // so that an unknown shell is an error, and not help for a shell to run
	root.InitDefaultHelpCmd()
	for _, command := range Commands(root) {
		command.InitDefaultHelpFlag() // so that the verb after --help is not taken for its value
		addCompletions(command)
		switch {
		case command.Name() == "help":
			command.Args = checkHelpTopic
		case !command.Runnable():
			command.Args = cobra.ArbitraryArgs
			command.RunE = requireVerb
		case command.Args != nil:
			command.Args = explainArgs(command.Args)
		}
	}
}

// Commands returns root and every command below it, level by level.
func Commands(root *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{root}
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].Commands()...)
	}
	return all
}

// VerbName returns the words that name a verb, such as "jobs undo".
func VerbName(verb *cobra.Command) string {
	return strings.TrimPrefix(verb.CommandPath(), verb.Root().Name()+" ")
}

// settingNames returns the flags of all verbs, so that one job file can serve several of them.
func settingNames(root *cobra.Command) map[string]bool {
	names := map[string]bool{}
	for _, command := range Commands(root) {
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			names[flag.Name] = flag.Name != settings.JobFlag && !settings.IsRequest(flag)
		})
	}
	return names
}
