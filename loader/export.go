package loader

import (
	"context"

	"jgload/internal/graph"
	"jgload/internal/job"
	"jgload/internal/verb/export"
)

// ExportFormat is the form of an export's files. If it is empty, it is ExportNative.
type ExportFormat string

// The formats. Restore reads the first, and Load the others.
const (
	ExportNative   ExportFormat = "jgload"
	ExportGraphSON ExportFormat = "graphson"
	ExportNeo4j    ExportFormat = "neo4j"
	ExportNeptune  ExportFormat = "neptune"
)

// ExportOptions describe an export. Each means what the flag of the same name does, or what it does in Options.
type ExportOptions struct {
	Connection
	// Out is the folder, which must be new or empty.
	Out    string
	Format ExportFormat
	// Live accepts a graph that is written meanwhile. FullTTL gives each element its whole TTL again when it is restored.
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

// Export writes a whole graph and its schema to a new folder, which it leaves empty if it fails. It changes nothing in
// the graph. Its error is a *Refusal if the graph has what the format cannot hold, or was written meanwhile.
func Export(ctx context.Context, opt ExportOptions) (*Exported, error) {
	r, err := export.Run(ctx, export.Options{
		Graph: graph.Connection(opt.Connection), Out: opt.Out, Format: string(opt.Format), Live: opt.Live, FullTTL: opt.FullTTL,
		Resources: job.Resources{
			Workers: opt.Workers, Memory: opt.Memory, TempDir: opt.TempDir, Home: opt.Home, Notice: opt.Notice, Progress: relay(opt.Progress),
		},
	})
	if err != nil {
		return nil, err
	}
	return &Exported{
		Format: r.Format, Vertices: r.Vertices, Edges: r.Edges, Bytes: r.Bytes, GhostVertices: r.GhostVertices, DanglingEdges: r.DanglingEdges,
		Seconds: r.Seconds, Phases: phasesOf(r.Phases),
	}, nil
}
