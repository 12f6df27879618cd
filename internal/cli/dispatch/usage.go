package dispatch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"jgload/internal/cli/exit"
	"jgload/internal/cli/settings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// requireVerb runs for a command that only groups others. Cobra would print its help and exit 0.
func requireVerb(group *cobra.Command, args []string) error {
	if len(args) == 0 {
		fmt.Fprint(group.ErrOrStderr(), group.UsageString())
		return exit.Status(exit.WrongUsage)
	}
	return checkVerb(group, args)
}

// checkHelpTopic refuses `help` for a verb that does not exist, of which cobra would print the group's help.
func checkHelpTopic(help *cobra.Command, args []string) error {
	topic, rest, err := help.Root().Find(args)
	if err != nil {
		return err
	}
	return checkVerb(topic, rest)
}

// checkVerb takes a command and the words that are left after it. If it groups others, those words name none of them.
func checkVerb(group *cobra.Command, args []string) error {
	if !group.HasSubCommands() || len(args) == 0 {
		return nil
	}
	var meant []string
	for _, command := range Commands(group.Root()) {
		if command.Name() == args[0] && command.IsAvailableCommand() {
			meant = append(meant, command.CommandPath())
		}
	}
	group.SuggestionsMinimumDistance = 2
	if len(meant) == 0 {
		for _, name := range group.SuggestionsFor(args[0]) {
			meant = append(meant, group.CommandPath()+" "+name)
		}
	}
	if len(meant) > 0 {
		return exit.Usagef("unknown command %q: did you mean %s?", args[0], strings.Join(meant, " or "))
	}
	return exit.Usagef("unknown command %q (see %s --help)", args[0], group.CommandPath())
}

// explainArgs names the missing or surplus argument, where cobra's check would only count them.
func explainArgs(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(verb *cobra.Command, args []string) error {
		if check(verb, args) == nil {
			return nil
		}
		_, wanted, _ := strings.Cut(verb.Use, " ")
		switch {
		case len(args) == 0:
			return fmt.Errorf("%s needs its %s", VerbName(verb), wanted)
		case check(verb, args[:1]) != nil:
			return fmt.Errorf("%s takes only flags, but got %q", VerbName(verb), args[0])
		}
		return fmt.Errorf("%s takes one argument, but also got %q; put quotes around one that has spaces", VerbName(verb), args[1])
	}
}

// explainFlag suggests the flags that an unknown one may have meant.
func explainFlag(verb *cobra.Command, err error) error {
	if err := checkVerb(verb, verb.Flags().Args()); err != nil {
		return err // A misspelt verb has none of its flags.
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return settings.ExplainValue(err)
	}
	// Cobra suggests only commands, so the flags pose as some.
	flags := &cobra.Command{SuggestionsMinimumDistance: 2}
	verb.Flags().VisitAll(func(flag *pflag.Flag) {
		flags.AddCommand(&cobra.Command{Use: flag.Name, Hidden: flag.Hidden, RunE: requireVerb})
	})
	if similar := flags.SuggestionsFor(unknown.GetSpecifiedName()); len(similar) > 0 {
		slices.Sort(similar)
		return exit.Usagef("%w: did you mean --%s?", err, strings.Join(similar, " or --"))
	}
	return err
}
