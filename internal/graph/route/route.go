package route

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"jgload/internal/graph"
	"jgload/internal/graph/folder"
	"jgload/internal/job"
)

// Route is a job's engine, and its way to Cassandra.
type Route struct {
	Asked    Options
	Engine   Engine
	Delivery Delivery // only for the sstable engine
	// Dir is where SSTables are written.
	Dir string
	// Reindex says that mixed indexes are filled after the job, so that it can write past the server.
	Reindex bool

	tools *tools // nil unless SSTables are to be delivered
}

// New returns a route that has no engine yet.
func New(run *job.Run, opt Options) (*Route, error) {
	dir, err := filepath.Abs(cmp.Or(opt.SSTableDir, run.TempDir))
	r := &Route{Asked: opt, Dir: dir, Reindex: opt.Reindex}
	run.AtEnd(r.Close)
	return r, err
}

// ByServer reports whether the job is written through JanusGraph Server.
func (r *Route) ByServer() bool { return r.Engine == Gremlin }

// UseServer turns to the gremlin engine. The reason completes a sentence.
func (r *Route) UseServer(run *job.Run, why string) {
	r.Close()
	r.Engine = Gremlin
	r.Delivery = ""
	r.tools = nil
	run.Notice("engine: gremlin" + why)
}

// UseDirect picks a direct engine for so many bytes of input, and says why. It starts the delivery's JVM, so that it is up
// when the files are.
func (r *Route) UseDirect(ctx context.Context, run *job.Run, g *graph.Graph, size int64, dryRun bool) error {
	site, err := survey(ctx, run, g, r.Asked)
	if err != nil {
		return err
	}
	engine, why := site.chooseEngine(ctx, size)
	r.Engine = engine
	if engine == CQL {
		site.announceCQL(run, why)
		return nil
	}
	r.Delivery, err = site.chooseDelivery()
	if err != nil {
		return err
	}
	run.Notice("engine: sstable" + why + "; delivery: " + string(r.Delivery))
	if r.Delivery == None || dryRun {
		return nil
	}
	if err := site.checkForFiles(run, r.Delivery); err != nil {
		return err
	}
	r.tools = newTools(ctx, site)
	return r.tools.start(ctx, r.Delivery)
}

// MakeFolder makes a folder in which this process writes a job's SSTables.
func (r *Route) MakeFolder(id string, shard int) (string, error) {
	dir := folder.OfJob(r.Dir, id)
	if r.Delivery != None {
		dir = folder.OfRun(r.Dir, id, shard)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil || r.Asked.ImportGroup == "" {
		return dir, err
	}
	// A node that runs as another user must pass, also to the files that wait. The files are private until they are its turn.
	os.Chmod(folder.OfJob(r.Dir, id), 0o711)
	return dir, os.Chmod(dir, 0o711)
}

// Close stops any delivery.
func (r *Route) Close() {
	if r.tools != nil {
		r.tools.close()
	}
}
