package main

import (
	"github.com/spf13/cobra"

	"jgload/internal/local"
	"jgload/internal/local/console"
)

func newConsoleCommand() *cobra.Command {
	var server connection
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
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if home == "" {
				if home, err = local.DefaultHome(); err != nil {
					return usageError{err}
				}
			}
			code, err := console.Run(command.Context(), console.Options{
				Home: home, URL: server.gremlinURL, Graph: server.graph, Access: server.gremlin.options(),
				Interactive: isTerminal(command.InOrStdin()), Notice: noticeTo(command.ErrOrStderr()),
				Stdin: command.InOrStdin(), Stdout: command.OutOrStdout(), Stderr: command.ErrOrStderr(),
			})
			if err == nil && code != 0 {
				return exitStatus(code)
			}
			return err
		},
	}
	server.addFlags(command.Flags())
	command.Flags().StringVar(&home, "home", "", "`DIR` for the console's jars and history (default: jgload in the user's data folder)")
	markPaths(command.Flags(), "home")
	return command
}
