//go:build servers

package acceptance

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jgload/internal/testing/processes"
)

const largeSchema = `
edgeLabels: {knows: {}}
propertyKeys:
  bulkLoader.vertex.id: {type: String}
  notes: {type: String, cardinality: LIST}
  tags: {type: String, cardinality: SET}
indexes:
  byKey: {keys: [bulkLoader.vertex.id]}`

// writeRows writes a file that would be too large to build in memory.
func (g *graph) writeRows(name, header string, rows int, row func(i int) string) string {
	file, err := os.Create(filepath.Join(g.dir, name))
	must(g.t, err)
	defer file.Close()
	out := bufio.NewWriter(file)
	fmt.Fprintln(out, header)
	for i := range rows {
		fmt.Fprintln(out, row(i))
	}
	must(g.t, out.Flush())
	return name
}

func (g *graph) loadInLittleMemory(code int, args ...string) *process {
	g.t.Helper()
	return g.loadWithin(128<<20, code, with(args, "--engine", "cql")...)
}

// loadWithin checks that the process stays near --memory, which its code and the kernel's view of it pass a little.
func (g *graph) loadWithin(memory, code int, args ...string) *process {
	g.t.Helper()
	load := g.start(loadCommand(with(args, "--workers", "2", "--memory", fmt.Sprint(memory)))...)
	peak := load.peakResidentBytes()
	g.t.Logf("%d MiB resident for %q", peak>>20, args)
	if peak == 0 || peak > memory*5/4 {
		g.t.Errorf("the load took %d MiB of memory", peak>>20)
	}
	return load.exits(code)
}

func TestOneLargeElementStaysWithinMemory(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema(largeSchema)
	padding := strings.Repeat("x", 1000)
	value := func(i int) string { return fmt.Sprint("hub,", i, padding) }

	for _, key := range []string{"notes", "tags"} {
		g.loadInLittleMemory(2, g.writeRows("huge.csv", "~id,"+key, 100_000, value)).says("huge.csv:", "huge.csv:2 ", "--memory")
	}
	g.holds()

	// Values that repeat in a SET take no room.
	g.loadInLittleMemory(0, g.writeRows("same.csv", "~id,tags", 100_000, func(i int) string { return value(i % 9000) }))
	g.answers("g.V().has(keyProperty, 'hub').values('tags').count()", "9000")

	// Each row gives the same edge another property, which does not shrink when it is compressed.
	const columns, size = 40, 1 << 20
	header, noise := "~id,~from,~to,~label", make([]byte, size/2)
	for i := range columns {
		header += fmt.Sprint(",p", i)
	}
	random := newGenerator(1, false)
	edge := g.writeRows("edge.csv", header, columns, func(i int) string {
		for j := range noise {
			noise[j] = byte(random.IntN(256))
		}
		return fmt.Sprintf("e,hub,hub,knows,%s%x%s", strings.Repeat(",", i), noise, strings.Repeat(",", columns-1-i))
	})
	g.loadInLittleMemory(4, edge).saysAt("edge.csv:", "8 MiB")
	g.answers("g.E().count()", "0")
}

func TestComparingLargeVerticesStaysWithinMemory(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.applySchema(largeSchema)
	const vertices, size = 600, 300 << 10
	random, noise := newGenerator(1, false), make([]byte, size/2)
	for i := range noise {
		noise[i] = byte(random.IntN(256))
	}
	file := func(name, version string) string {
		return g.writeRows(name, "~id,text", vertices, func(i int) string { return fmt.Sprintf("%d,%s%x", i, version, noise) })
	}
	g.loadInLittleMemory(0, file("old.csv", "old"))
	g.loadInLittleMemory(0, "old.csv").says("already")
	g.loadInLittleMemory(0, file("new.csv", "new"), "--on-existing-vertex", "update")
	g.answers("g.V().has(keyProperty, within('0', '599')).values('text').map { it.get().take(3) }", "new new")
}

// peakResidentBytes watches the process until it ends. Its rusage would count the test binary and the delivery's JVM.
func (p *process) peakResidentBytes() (peak int) {
	for {
		peak = max(peak, int(processes.PeakResident(p.cmd.Process.Pid)))
		select {
		case <-p.done:
			return peak
		case <-time.After(10 * time.Millisecond):
		}
	}
}
