package graph

import (
	"context"

	"jgload/internal/client/access"
	"jgload/internal/job"
	"jgload/internal/store"
	"jgload/internal/store/direct/filescan"
	"jgload/internal/work"
)

// The values of Connection.Scan, beside an empty one and "auto".
const (
	ScanFiles = "sstable"
	ScanCQL   = "cql"
)

// UseFiles has the graph's scans read SSTables for the rest of a run, where that is faster. Call it while Cells is not in use.
func (g *Graph) UseFiles(ctx context.Context, run *job.Run) error { return g.useFiles(ctx, run, false) }

// UseFilesToWrite is UseFiles for a verb that builds on what it reads. As over CQL, a quorum then has all that a scan has seen.
func (g *Graph) UseFilesToWrite(ctx context.Context, run *job.Run) error {
	return g.useFiles(ctx, run, true)
}

func (g *Graph) useFiles(ctx context.Context, run *job.Run, repairs bool) error {
	if _, usesFiles := g.Cells.(*filescan.Reader); usesFiles || g.cluster == nil || g.cluster.Connection.Scan == ScanCQL {
		return nil
	}
	stream, err := g.cluster.StreamAccess()
	if err != nil {
		return err
	}
	const share = 8 // of the run's memory
	reader, err := filescan.Open(ctx, g.Cells, g.cluster.Session, filescan.Options{
		Required: g.cluster.Connection.Scan == ScanFiles, Repairs: repairs, TLS: stream.TLS,
		TempDir: run.TempDir, Workers: run.Space.Workers, Memory: run.Memory / share / int64(run.Space.Workers), Notice: run.Notice,
	})
	if reader != nil {
		g.Cells = reader
		run.AtEnd(reader.Close)
	}
	return err
}

// WholeRanges cuts a table for a scan of all of it. It also returns its guess of the number of vertices, or 0 through the server.
func (g *Graph) WholeRanges(ctx context.Context, workers int) (_ []store.TokenRange, vertices int64, err error) {
	elements := g.Elements()
	if !g.IsDirect() {
		return elements.Ranges(0), 0, nil
	}
	vertices, err = elements.EstimateVertices(ctx)
	if g.Cells.ScansFiles() { // Such a reader weighs the workers against the cost of each range.
		return elements.Ranges(vertices), vertices, err
	}
	// Several for each worker, so that they finish together.
	least := work.PowerOfTwo(8 * int64(workers))
	return store.SplitRing(max(len(elements.Ranges(vertices)), least)), vertices, err
}

// StreamAccess returns the credentials for the nodes' storage ports.
func (c *Cluster) StreamAccess() (access.Credentials, error) {
	return access.Stream.Load(access.WithFilesOf(c.Connection.CassandraAccess, c.Connection.StreamAccess))
}
