//go:build servers

package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"jgload/internal/testing/processes"

	"golang.org/x/sys/unix"
)

// suspendWhileItWrites stops a load that has much left to write, and would write it within a moment of waking.
func (g *graph) suspendWhileItWrites(args []string) *process {
	g.t.Helper()
	changed := g.cellsChange()
	return g.start(loadCommand(with(args, "--rate", "400", "--workers", "1"))...).signalWhen(syscall.SIGSTOP, changed)
}

func (p *process) wakesToFindItsJobGone() {
	p.t.Helper()
	must(p.t, p.cmd.Process.Signal(syscall.SIGCONT))
	p.exits(1).says("another jgload process")
}

func TestASuspendedLoadThatLostItsJob(t *testing.T) {
	t.Parallel()
	const size, degree = 300, 4
	g := newGraph(t)
	g.applySchema(chainSchema)
	g.load(0, g.writeChain(1000, 2, 1)...)
	stored := chain(1000, 2, 1)

	g.subtest("to an undo", func(g *graph) {
		load := g.suspendWhileItWrites(with(byCQL, g.writeChain(0, size, degree)...))
		g.undo("last")
		load.wakesToFindItsJobGone()
		g.holds(stored...)
		g.lastJobIs("undone")
	})
	g.subtest("to an undo, while files were on their way", func(g *graph) {
		tables, folder := g.rawTables(), filepath.Join(g.dir, "tables")
		args := with(g.writeChain(0, size, degree), "--sstable-dir", folder, "--rate", "100", "--workers", "1")
		load := g.start(loadCommand(slices.Concat(args, byImport))...)
		load.await(tables.ledgerHas(`"state":"writing"`))
		importer := load.child("Importer")
		load.await(g.rowsArrive()) // from here on, each request to the importer is for a part
		must(g.t, syscall.Kill(importer, syscall.SIGSTOP))
		load.signalWhen(syscall.SIGSTOP, func() bool { return hasUnreadInput(importer) })

		// An undo on another machine cannot remove the files.
		must(g.t, os.Rename(folder, folder+".hidden"))
		g.undo("last")
		must(g.t, os.Rename(folder+".hidden", folder))
		cells := len(tables.dump())
		must(g.t, syscall.Kill(importer, syscall.SIGCONT))
		load.await(func() bool {
			time.Sleep(50 * time.Millisecond)
			return len(tables.dump()) > cells
		})
		load.wakesToFindItsJobGone()
		g.holds(stored...)
	})
	g.subtest("by being abandoned", func(g *graph) {
		load := g.suspendWhileItWrites(with(byCQL, g.writeChain(0, size, degree)...))
		g.run(0, "jobs", "abandon", "last")
		before := g.rawTables().dump()
		load.wakesToFindItsJobGone()
		load.says("run `jgload jobs abandon")
		sameLines(g.t, "the graph", before, g.rawTables().dump())
		g.undo("last")
		g.holds(stored...)
	})
	g.subtest("to a process that is then undone", func(g *graph) {
		args := with(byCQL, g.writeChain(0, size, degree)...)
		load := g.suspendWhileItWrites(args)
		heir := g.suspendWhileItWrites(args)
		g.undo("last")
		heir.wakesToFindItsJobGone()
		load.wakesToFindItsJobGone()
		g.holds(stored...)
	})
}

// child waits for a child process that has the word in its command line, and returns its id.
func (p *process) child(word string) (id int) {
	p.t.Helper()
	p.await(func() bool {
		for _, child := range processes.Children(p.cmd.Process.Pid) {
			if strings.Contains(processes.CommandLine(child), word) {
				id = child
			}
		}
		return id != 0
	})
	p.t.Cleanup(func() { syscall.Kill(id, syscall.SIGCONT) }) // a stopped JVM would not notice that its parent is gone
	return id
}

func hasUnreadInput(process int) bool {
	time.Sleep(20 * time.Millisecond)
	pipe, err := os.Open(fmt.Sprintf("/proc/%d/fd/0", process))
	if err != nil {
		return false
	}
	defer pipe.Close()
	unread, _ := unix.IoctlGetInt(int(pipe.Fd()), unix.TIOCINQ)
	return unread > 0
}
