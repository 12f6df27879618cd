// Command with-search runs its arguments with JGLOAD_TEST_SEARCH pointing at a new OpenSearch, which ends with them.
// If that variable already names a server, none is started.
//
// The command begins while the server starts, so that it can compile meanwhile. testgraph.SearchURL waits for the server.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"jgload/internal/testing/testservers"
)

const variable = "JGLOAD_TEST_SEARCH"

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: with-search COMMAND...")
	}
	workspace, err := testservers.NewWorkspace(os.TempDir())
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	command := exec.CommandContext(ctx, os.Args[1], os.Args[2:]...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }

	port := testservers.FreePort(workspace)
	needsServer := os.Getenv(variable) == ""
	if needsServer {
		command.Env = append(os.Environ(), fmt.Sprint(variable, "=http://127.0.0.1:", port))
	}
	if err := command.Start(); err != nil {
		workspace.Fatal(err)
	}
	workspace.Cleanup(func() { command.Process.Signal(os.Interrupt) }) // for a server that fails to start
	if needsServer {
		testservers.StartOpenSearch(workspace, testservers.OpenSearchOptions{Port: port})
	}
	err = command.Wait()
	workspace.Close()
	stop()
	if err != nil {
		os.Exit(1) // The command has said why.
	}
}
