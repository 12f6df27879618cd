package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"jgload/internal/client/gremlin"
)

// A task is timed on a graph that holds its data set already. It checks its own outcome, and sets the result's numbers
// of vertices and edges if it handles others than the graph's.
type task func(ctx context.Context, on loaded, res *result) error

// loaded is a graph with its data set, and an empty folder.
type loaded struct {
	opt   options
	data  dataSet
	store *store
	dir   string
}

func (l loaded) command(args ...string) []string {
	return slices.Concat([]string{l.opt.jgload}, args, []string{"--gremlin", l.store.graph.URL, "--graph", l.store.graph.Name})
}

// preload is not timed. The key weight is for the edges of an increment.
func (l loaded) preload(ctx context.Context) error {
	weight := filepath.Join(l.dir, "weight.yaml")
	if err := os.WriteFile(weight, []byte("propertyKeys: {weight: {type: Integer}}"), 0o666); err != nil {
		return err
	}
	for _, command := range [][]string{
		l.command("schema", "apply", weight),
		l.command("load", "--engine", "sstable", "--deliver", "import", "--temp-dir", l.dir,
			"--schema", l.data.files.Schema, "--points", l.data.files.Points, "--adjacency", l.data.files.Edges),
	} {
		if output, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("loading the graph: %w\n%s", err, output)
		}
	}
	return nil
}

// exportByJgload counts on the export's own totals. The tests restore exports, and compare them.
func exportByJgload(ctx context.Context, on loaded, res *result) error {
	output, used, err := watch(ctx, on.command("export", "--json", "--out", filepath.Join(on.dir, "export"), "--temp-dir", on.dir), on.dir)
	var summary struct {
		Vertices, Edges int64
		Phases          []phase
	}
	if err := cmp.Or(err, json.Unmarshal(output, &summary)); err != nil {
		return err
	} else if summary.Vertices != res.Vertices || summary.Edges != res.Edges {
		return fmt.Errorf("jgload exported %d vertices and %d edges, not %d and %d", summary.Vertices, summary.Edges, res.Vertices, res.Edges)
	}
	res.Seconds, res.CPUSeconds, res.PeakMemory, res.Phases = used.seconds, used.cpuSeconds, used.memory, summary.Phases
	return nil
}

// exportByIO writes Gryo, the quickest of TinkerPop's formats.
func exportByIO(ctx context.Context, on loaded, res *result) error {
	began := time.Now()
	_, err := on.store.graph.Client.Submit(ctx, "g.io(path).write().iterate(); []", map[string]any{"path": filepath.Join(on.dir, "graph.kryo")},
		gremlin.EvaluationTimeout(24*time.Hour))
	res.Seconds = time.Since(began).Seconds()
	return err
}
