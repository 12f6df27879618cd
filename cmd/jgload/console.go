package main

import (
	"github.com/spf13/cobra"

	"jgload/internal/cli/exit"
	"jgload/internal/cli/settings"
	"jgload/internal/cli/terminal"
	"jgload/internal/local/console"
)

func newConsoleCommand() *cobra.Command {
	var server serverFlags
	var home string
	command := &cobra.Command{
		Use:   "console",
		Short: "Start the Gremlin Console, connected to the graph",
		Long: `Console starts Apache TinkerPop's Gremlin Console, which Maven fetches the first time.
Each statement runs on the server, with graph and g those of --graph, and is committed. Variables last until :exit.

From a pipe it prints only the results, and exits 1 at the first error.`,
		Example: `  jgload console
  echo 'g.V().count()' | jgload console`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			home, err := homeOrDefault(home)
			if err != nil {
				return err
			}
			code, err := console.Run(command.Context(), console.Options{
				Home: home, URL: server.url, Graph: server.graph, Access: server.access.options(),
				Interactive: terminal.Is(command.InOrStdin()), Notice: terminal.Notices(command.ErrOrStderr()),
				Stdin: command.InOrStdin(), Stdout: command.OutOrStdout(), Stderr: command.ErrOrStderr(),
			})
			if err == nil && code != 0 {
				return exit.Status(code)
			}
			return err
		},
	}
	server.add(command.Flags())
	command.Flags().StringVar(&home, "home", "", "`DIR` for the console's jars and history (default: jgload in the user's data folder)")
	settings.MarkPaths(command.Flags(), "home")
	return command
}
