//go:build servers

package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// runningParents maps each process that has not ended to its parent.
func runningParents() map[string]string {
	parents := map[string]string{}
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		stat, _ := os.ReadFile(path)
		if fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:])); len(fields) > 1 && fields[0] != "Z" {
			parents[filepath.Base(filepath.Dir(path))] = fields[1]
		}
	}
	return parents
}

func TestAKillBetweenTwoDeliveriesIsFinishedFromAnotherMachine(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema(chainSchema)
	p := g.start(loadCommand(with(g.writeChain(0, 200, 4), with(slowly, with(byImport, "--sstable-dir", "tables")...)...))...)
	p.signalWhen(noSignal, g.rawTables().ledgerHas("part/edgestore/0"))
	var tools []string
	for process, parent := range runningParents() {
		if parent == fmt.Sprint(p.cmd.Process.Pid) {
			tools = append(tools, process)
		}
	}
	if len(tools) == 0 {
		t.Error("the load has no delivery tool to leave behind")
	}
	p.signalWhen(os.Kill, func() bool { return true }).exits(-1)
	for _, tool := range tools {
		for killed := time.Now(); runningParents()[tool] != ""; time.Sleep(20 * time.Millisecond) {
			if time.Since(killed) > time.Minute {
				t.Fatalf("the process %s outlives the load", tool)
			}
		}
	}
	parts := g.lastJobIs("writing").Parts

	// Nothing is the same there but the content of the files.
	g.subtest("elsewhere", func(other *graph) {
		args := with(other.writeChain(0, 200, 4), with(byImport, "--workers", "2", "--memory", "128MiB")...)
		resumed := other.startWith([]string{"JGLOAD_HOME=" + other.t.TempDir()}, loadCommand(args)...).exits(0).says("resuming")
		if written := resumed.loadResult().PartsWritten; parts.Delivered == 0 || written != parts.Total-parts.Delivered {
			other.t.Errorf("after %+v, the resumed job wrote %d parts", parts, written)
		}
	})
	g.holds(chain(0, 200, 4)...)
	if left, _ := filepath.Glob(filepath.Join(g.dir, "tables", "*")); len(left) > 0 {
		t.Errorf("the killed command's files stay: %q", left)
	}
}
