package load

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"jgload/internal/client/gremlin"
)

// A task is timed on a graph that holds its data set already. It checks its own outcome, and sets the result's numbers
// of vertices and edges if it handles others than the graph's.
type task func(ctx context.Context, on trial, res *result) error

// preload is not timed. The key weight is for the edges of an increment.
func (on trial) preload(ctx context.Context) error {
	weight := filepath.Join(on.dir, "weight.yaml")
	if err := os.WriteFile(weight, []byte("propertyKeys: {weight: {type: Integer}}"), 0o666); err != nil {
		return err
	}
	if err := on.Jgload(ctx, "schema", "apply", weight).Run(); err != nil {
		return err
	}
	return on.Jgload(ctx, "load", "--engine", "sstable", "--deliver", "import", "--temp-dir", on.dir,
		"--schema", on.data.files.Schema, "--points", on.data.files.Points, "--adjacency", on.data.files.Edges).Run()
}

// exportByJgload counts on the export's own totals. The tests restore exports, and compare them.
func exportByJgload(ctx context.Context, on trial, res *result) error {
	export := on.Jgload(ctx, "export", "--json", "--out", filepath.Join(on.dir, "export"), "--temp-dir", on.dir)
	used, err := export.Watch(on.dir)
	if err != nil {
		return err
	}
	var summary struct {
		Vertices, Edges int64
		Phases          []phase
	}
	if err := export.Decode(&summary); err != nil {
		return err
	}
	if summary.Vertices != res.Vertices || summary.Edges != res.Edges {
		return fmt.Errorf("jgload exported %d vertices and %d edges, not %d and %d", summary.Vertices, summary.Edges, res.Vertices, res.Edges)
	}
	res.Seconds = used.Seconds
	res.CPUSeconds = used.CPUSeconds
	res.PeakMemory = used.Memory
	res.Phases = summary.Phases
	return nil
}

// exportByIO writes Gryo, the quickest of TinkerPop's formats.
func exportByIO(ctx context.Context, on trial, res *result) error {
	began := time.Now()
	_, err := on.Client.Submit(ctx, "g.io(path).write().iterate(); []", map[string]any{"path": filepath.Join(on.dir, "graph.kryo")},
		gremlin.EvaluationTimeout(24*time.Hour))
	res.Seconds = time.Since(began).Seconds()
	return err
}
