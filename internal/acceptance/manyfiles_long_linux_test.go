//go:build long

package acceptance

import (
	"fmt"
	"testing"

	"jgload/loader"
)

func TestAJobOfTheMostFiles(t *testing.T) {
	const files = 524_288
	g := newGraph(t, "storage.page-size=5000")
	g.applySchema(chainSchema)
	paths := g.writeManyFiles("parts", 0, files)
	g.load(2, "parts", g.file("more.csv", "~id", "-1")).says("at most 524288")

	load := g.start(loadCommand([]string{"parts"})...)
	peak := load.peakResidentBytes()
	t.Logf("%d MiB resident, %.0f s", peak>>20, load.exits(0).reports(counts{Created: files}, counts{}).report().Seconds)
	if peak == 0 || peak > loader.DefaultMemory {
		t.Errorf("the load took %d MiB of memory", peak>>20)
	}
	g.answers(fmt.Sprintf("g.V().has(keyProperty, within(0, 91000, %d)).count()", files-1), "3")
	sameLines(t, "the job's list of files", paths, g.job("last").Files)
}
