// Command jgload loads graphs into JanusGraph on Cassandra.
//
// Each verb has a file with its flags, its options and its output. Only run turns errors into exit codes.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	if err := hidePasswords(os.Args); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(exitUsage)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	code, message := describeExit(execute(ctx, newRootCommand(), args, stdout, stderr), ctx.Err() != nil)
	if message != "" {
		fmt.Fprintln(stderr, message)
	}
	return code
}
