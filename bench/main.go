// Command bench measures jgload on the servers of `jgload local up`. docs/performance.md describes the method. It needs Linux.
//
//	bench load [FLAG...]  loads, merges and exports, against JanusGraph's own ways
//	bench sync [FLAG...]  follows a MySQL of its own
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"jgload/bench/load"
	"jgload/bench/sync"
)

var benchmarks = map[string]func(ctx context.Context, args []string) error{"load": load.Run, "sync": sync.Run}

func main() {
	log.SetFlags(log.Ltime)
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 0 || benchmarks[args[0]] == nil {
		return errors.New("name a benchmark, load or sync; --help after it lists its flags")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return benchmarks[args[0]](ctx, args[1:])
}
