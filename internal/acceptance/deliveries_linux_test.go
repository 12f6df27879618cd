//go:build servers

package acceptance

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"jgload/internal/testing/processes"
)

func (p *process) descendants() []int { return processes.FamilyOf(p.cmd.Process.Pid).Descendants() }

func TestAKillBetweenTwoDeliveriesIsFinishedFromAnotherMachine(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema(chainSchema)
	p := g.start(loadCommand(with(g.writeChain(0, 200, 4), with(slowly, with(byImport, "--sstable-dir", "tables")...)...))...)
	p.signalWhen(noSignal, g.rawTables().ledgerHas("part/edgestore/0"))
	tools := slices.DeleteFunc(p.descendants(), func(pid int) bool { return !processes.IsRunning(pid) })
	if len(tools) == 0 {
		t.Error("the load has no delivery tool to leave behind")
	}
	p.signalWhen(os.Kill, func() bool { return true }).exits(-1)
	for _, tool := range tools {
		for killed := time.Now(); processes.IsRunning(tool); time.Sleep(20 * time.Millisecond) {
			if time.Since(killed) > time.Minute {
				t.Fatalf("the process %d outlives the load", tool)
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
