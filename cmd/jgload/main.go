// Command jgload loads graphs into JanusGraph on Cassandra.
//
// Each verb has a file with its flags, its options and its output. The flags that verbs share are in flags_*.go.
// Only run turns errors into exit codes.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"jgload/internal/cli/exit"
	"jgload/internal/cli/settings"
)

func main() {
	if err := settings.HidePasswords(os.Args); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(exit.WrongUsage)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	err := execute(ctx, newRootCommand(), args, stdout, stderr)
	code, message := exit.Describe(err, ctx.Err() != nil)
	if message != "" {
		fmt.Fprintln(stderr, message)
	}
	return code
}

// printJSON writes a verb's result as one line.
func printJSON(verb *cobra.Command, result any) error {
	return json.NewEncoder(verb.OutOrStdout()).Encode(result)
}
