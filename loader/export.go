package loader

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"

	"jgload/internal/archive"
	"jgload/internal/client/cassandra"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/stored"
	"jgload/internal/verb/export"
	"jgload/internal/work"
	"jgload/schema"
)

// ExportOptions describe an export. Each means what the flag of the same name does, or what it does in Options.
type ExportOptions struct {
	Connection
	Out, Format   string
	Live, FullTTL bool

	Workers       int
	Memory        int64
	TempDir, Home string
	Notice        func(string)
	Progress      func(Progress)
}

// Exported is the outcome of an export.
type Exported struct {
	Format   string `json:"format"`
	Vertices int64  `json:"vertices"`
	Edges    int64  `json:"edges"`
	Bytes    int64  `json:"bytes"`
	// These count what was left out: vertices that have cells and do not exist, and edges that lack a vertex.
	GhostVertices int64   `json:"ghost_vertices"`
	DanglingEdges int64   `json:"dangling_edges"`
	Seconds       float64 `json:"seconds"`
	Phases        []Phase `json:"phases"`
}

// rangesPerWorker are read at once, since a worker mostly waits for Cassandra.
const rangesPerWorker = 2

// Export writes a whole graph and its schema to a new folder, which it leaves empty if it fails. It changes nothing in
// the graph. Its error is a *Refusal if the graph has what the format cannot hold, or was written meanwhile.
func Export(ctx context.Context, opt ExportOptions) (*Exported, error) {
	e := &exporter{options: opt, out: Exported{Format: cmp.Or(opt.Format, archive.Native)}}
	switch {
	case export.Formats[e.out.Format] == nil:
		return nil, work.Refuse("--format is %q; expected one of jgload, graphson, neo4j, neptune", opt.Format)
	case opt.Workers < 0:
		return nil, work.Refuse("--workers is %d; expected 1 or more", opt.Workers)
	}
	var err error
	if e.folder, err = archive.Create(opt.Out); err != nil {
		return nil, work.Refuse("--out: %v", err)
	}
	result, err := runJob(ctx, Options{
		Connection: opt.Connection, Workers: rangesPerWorker * cmp.Or(opt.Workers, runtime.GOMAXPROCS(0)), Memory: opt.Memory,
		TempDir: opt.TempDir, Home: opt.Home, Notice: opt.Notice, Progress: opt.Progress,
	}, func(j *job, ctx context.Context) error {
		e.job = j
		return j.runSteps(ctx, e.open, e.scan, e.recheck, e.match, e.writeFiles)
	})
	if err != nil {
		e.folder.Discard()
		return nil, err
	}
	e.out.Seconds, e.out.Phases = result.Seconds, result.Phases
	return &e.out, nil
}

type exporter struct {
	*job
	options   ExportOptions
	folder    *archive.Folder
	from      *stored.Graph
	ranges    []cassandra.TokenRange
	scanned   *export.Graph
	variables export.Variables
	out       Exported
}

func (e *exporter) open(ctx context.Context) (err error) {
	e.begin(Progress{Phase: "preflight"})
	// The catalog is read after this dump and before the next, so it is theirs if they are equal.
	if e.declared, err = e.dumpSchema(ctx); err != nil {
		return err
	}
	if e.graph, err = e.opt.openToRead(ctx, e.notice); err != nil {
		return err
	}
	if err := e.refuseHalfWritten(); err != nil {
		return err
	}
	if e.variables, err = export.ReadVariables(ctx, e.server); err != nil {
		return err
	}
	for _, name := range e.variables.LeftOut {
		e.notice(fmt.Sprintf("left out: the graph's variable %q, whose value is of a type that an export cannot hold", name))
	}
	for _, note := range e.declared.Notes {
		e.notice("schema: " + note)
	}
	if e.info.CustomIDs {
		e.notice("the graph has graph.set-vertex-id=true; its ids are in the export, but a restore gives new ones")
	}
	return nil
}

func (e *exporter) refuseHalfWritten() error {
	half := e.ledger.HalfWritten()
	if half == nil {
		return nil
	}
	return work.Refuse("the job %s is half written, so the graph is incomplete; finish it by running its command again, %s",
		half.ID, waysOut(half))
}

func (e *exporter) dumpSchema(ctx context.Context) (dumped *schema.Schema, err error) {
	_, err = e.opt.withSchema(ctx, func(g *schema.Graph) (_ []schema.Change, err error) {
		dumped, err = g.Dump(ctx)
		return nil, err
	})
	return dumped, err
}

func (e *exporter) scan(ctx context.Context) (err error) {
	graph := e.before(&ledger.Job{})
	ranges := graph.Ranges(0)
	if e.session != nil {
		vertices, err := graph.EstimateVertices(ctx)
		if err != nil {
			return err
		}
		graph.Cells = stored.CQLCells{Session: e.session, WithTTL: true}
		// Several for each worker, so that they finish together.
		ranges = cassandra.SplitRing(max(len(graph.Ranges(vertices)), work.PowerOfTwo(8*int64(e.space.Workers))))
	}
	e.begin(Progress{Phase: "scan", Total: int64(len(ranges))})
	e.from, e.ranges = graph, ranges
	native := e.out.Format == archive.Native
	e.scanned, err = export.Scan(ctx, e.space, graph, export.Options{
		Ranges: ranges, Catalog: e.info.Catalog, Declared: e.declared, Expiries: native && !e.options.FullTTL, Recheck: !e.options.Live,
	})
	if err == nil && e.scanned.Expiring && !native {
		e.notice("the format " + e.out.Format + " has no TTLs, so it does not say which elements and properties expire")
	}
	return err
}

var errWrittenMeanwhile = work.Refuse("the graph was written while it was being read, so the export would not be the graph at any " +
	"one moment; nothing was exported. Pause its writers and run this again, or give --live to accept some of their writes without the rest")

// recheck reads the graph, its schema and its variables a second time, and refuses them if they have changed.
func (e *exporter) recheck(ctx context.Context) error {
	if e.options.Live {
		return nil
	}
	e.begin(Progress{Phase: "recheck", Total: int64(len(e.ranges))})
	err := e.scanned.Recheck(ctx, e.from, e.info.Catalog)
	if errors.Is(err, export.ErrChanged) {
		return errWrittenMeanwhile
	} else if err != nil {
		return err
	}
	declared, err := e.dumpSchema(ctx)
	if err != nil {
		return err
	}
	variables, err := export.ReadVariables(ctx, e.server)
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(declared, e.declared) || !reflect.DeepEqual(variables, e.variables) {
		return errWrittenMeanwhile
	}
	// A job may have begun, written ahead of the first scan, and stopped.
	if e.session != nil {
		e.ledger, err = ledger.Read(ctx, e.session)
	} else {
		e.ledger, err = ledger.ReadThrough(ctx, e.server)
	}
	if err != nil {
		return err
	}
	return e.refuseHalfWritten()
}

func (e *exporter) match(ctx context.Context) error {
	g := e.scanned
	e.begin(Progress{Phase: "match", Total: g.Vertices + g.Edges})
	if err := g.FindDangling(ctx); err != nil {
		return err
	}
	if g.Ghosts+g.Dangling > 0 {
		e.notice(fmt.Sprintf("left out: ghost vertices: %d; edges that lack a vertex: %d; `jgload verify` names them", g.Ghosts, g.Dangling))
	}
	e.out.Vertices, e.out.Edges, e.out.GhostVertices, e.out.DanglingEdges = g.Vertices, g.Edges, g.Ghosts, g.Dangling
	return nil
}

func (e *exporter) writeFiles(ctx context.Context) error {
	e.begin(Progress{Phase: "write", Total: e.out.Vertices + e.out.Edges})
	if err := e.folder.Add(archive.SchemaName, func(out *bufio.Writer) error { return e.declared.Write(out) }); err != nil {
		return err
	}
	if err := export.Formats[e.out.Format](ctx, e.scanned, export.Output{Folder: e.folder, Server: e.server, Notice: e.notice}); err != nil {
		return err
	}
	manifest := &archive.Manifest{
		Format: e.out.Format, Vertices: e.out.Vertices, Edges: e.out.Edges, Live: e.options.Live, Variables: e.variables.Kept,
	}
	err := e.folder.Finish(manifest)
	for _, file := range manifest.Files {
		e.out.Bytes += file.Size
	}
	return err
}
