package dispatch

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"jgload/internal/cli/settings"
)

// addCompletions has the shell offer a flag's choices, and file names only where a path belongs.
func addCompletions(verb *cobra.Command) {
	verb.Flags().VisitAll(func(flag *pflag.Flag) {
		takesValue := flag.NoOptDefVal == ""
		if takesValue && !flag.Hidden && !settings.IsPath(flag) {
			verb.RegisterFlagCompletionFunc(flag.Name, offer(settings.Choices(flag)...))
		}
	})
	_, arguments, _ := strings.Cut(verb.Use, " ")
	switch {
	case arguments == "ID":
		verb.ValidArgsFunction = offer("last")
	case arguments == "" || strings.HasPrefix(arguments, "--"):
		verb.ValidArgsFunction = cobra.NoFileCompletions
	}
}

func offer(words ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}
