package encode_test

import (
	"context"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jgload/internal/format"
	"jgload/internal/janus"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/rejects"
	"jgload/internal/stage/scan"
	"jgload/internal/work"
)

// oneAtATime is a work.Space.Scheduler that runs tasks in any order, each on any worker.
func oneAtATime(random *rand.Rand, workers int) func(int, func(worker, task int) error) error {
	return func(tasks int, run func(worker, task int) error) error {
		for _, task := range random.Perm(tasks) {
			if err := run(random.IntN(workers), task); err != nil {
				return err
			}
		}
		return nil
	}
}

// parseApart is a driver of the parse pass unlike scan.Run: each of its tasks has chunks that are fixed beforehand, and
// reads the files by itself.
func parseApart(ctx context.Context, space *work.Space, plan scan.Plan, log *rejects.Log, tasks int) (*scan.Spool, error) {
	spool := scan.NewSpool(space, plan.Mapping, tasks)
	summaries := make([]scan.Summary, tasks)
	err := space.Each(ctx, tasks, func(ctx context.Context, _, task int) (err error) {
		var failure error
		chunks := func(yield func(work.Position, *format.Chunk) bool) {
			failure = eachChunk(ctx, plan.Mapping.Files, func(start work.Position, chunk *format.Chunk) bool {
				return (3*start.File()+start.Chunk())%tasks != task || yield(start, chunk)
			})
		}
		out := spool.Output(task, log.Add)
		defer out.Finish()
		summaries[task], err = scan.Parse(plan, chunks, out)
		if err != nil {
			return err
		}
		return failure
	})
	if err != nil {
		return nil, err
	}
	return spool, spool.Finish(ctx, space, plan.Mapping, summaries)
}

func eachChunk(ctx context.Context, files []*mapping.File, yield func(work.Position, *format.Chunk) bool) error {
	for i, f := range files {
		reader, err := f.Open(ctx)
		if err != nil {
			return err
		}
		defer reader.Close()
		var chunk format.Chunk
		for number := 0; ; number++ {
			err := reader.Next(&chunk)
			if err == io.EOF {
				break
			}
			if err != nil || !yield(work.ChunkAt(i, number), &chunk) {
				return err
			}
		}
	}
	return nil
}

// apart returns resources under which the tasks of each pass run one at a time, in an order of their own.
func apart(r resources, seed uint64) resources {
	r.order = rand.New(rand.NewPCG(seed, uint64(r.maxBins)))
	r.workers = 1 + r.order.IntN(6)
	r.parseTasks = 1 + r.order.IntN(6)
	return r
}

func TestTasksInAnyOrderGiveTheSameCells(t *testing.T) {
	for seed := range uint64(10) {
		s, dir := newScenario(t, seed), t.TempDir()
		want, wantDetails, err := s.run(t.Context(), t, allResources[0], dir, func(int) {})
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range allResources[1:] {
			got, d, err := s.run(t.Context(), t, apart(r, seed), dir, func(int) {})
			if err != nil || !reflect.DeepEqual(got, want) || !reflect.DeepEqual(d, wantDetails) {
				t.Fatalf("seed %d, %+v: %v (-one worker +got):\n%.4000s%.4000s", seed, r, err, cmp.Diff(want, got), cmp.Diff(wantDetails, d))
			}
		}
	}
}

// Each task numbers the labels that the graph lacks as it meets them, so the numbers differ from task to task.
func TestInferredLabelsGiveTheCellsOfDeclaredOnes(t *testing.T) {
	for seed := range uint64(10) {
		s, dir := newScenario(t, seed), t.TempDir()
		s.stored = nil
		s.hasAllLabels = true
		want, wantDetails, err := s.run(t.Context(), t, allResources[0], dir, func(int) {})
		if err != nil {
			t.Fatal(err)
		}
		s.infers = true
		for _, r := range []resources{allResources[1], apart(allResources[1], seed), apart(allResources[2], seed)} {
			got, d, err := s.run(t.Context(), t, r, dir, func(int) {})
			if err != nil || !reflect.DeepEqual(got, want) || !reflect.DeepEqual(d, wantDetails) {
				t.Fatalf("seed %d, %+v: %v (-declared +inferred):\n%.4000s%.4000s", seed, r, err, cmp.Diff(want, got), cmp.Diff(wantDetails, d))
			}
		}
	}
}

// withoutInferableLabels takes from a catalog that is not linked yet the labels that a job could infer.
func withoutInferableLabels(c *janus.Catalog) {
	c.VertexLabels = nil
	c.EdgeLabels = slices.DeleteFunc(c.EdgeLabels, func(l *janus.RelationType) bool { return l.Multiplicity == "MULTI" })
}
