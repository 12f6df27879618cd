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
	ExportGraphML  ExportFormat = "graphml"
	ExportCSV      ExportFormat = "csv"
	ExportParquet  ExportFormat = "parquet"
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

	// Key is the property with the keys of From, and the ids of GraphML, CSV and Parquet. If it is empty, it is found.
	Key string
	// Labels, of vertices and of edges, limit the export to their elements. From limits it to the vertices with these keys,
	// and those that are at most Hops edges away. Unlike that of the flag, the default of Hops is 0.
	Labels, From []string
	Hops         int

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
	GhostVertices int64 `json:"ghost_vertices"`
	DanglingEdges int64 `json:"dangling_edges"`
	// Unrestorable is why Restore would refuse an export in ExportNative, and empty if it would not. BadRecords are those
	// that it would reject.
	Unrestorable string  `json:"unrestorable,omitempty"`
	BadRecords   int64   `json:"bad_records,omitempty"`
	Seconds      float64 `json:"seconds"`
	Phases       []Phase `json:"phases"`
}

// Export writes a graph, or a part of it, and its schema to a new folder, which it leaves empty unless the export is complete.
// It changes nothing in the graph. Its error is a *Refusal if the graph has what the format cannot hold, or was written meanwhile.
func Export(ctx context.Context, opt ExportOptions) (*Exported, error) {
	r, err := export.Run(ctx, export.Options{
		Graph: graph.Connection(opt.Connection), Out: opt.Out, Format: string(opt.Format), Live: opt.Live, FullTTL: opt.FullTTL,
		Key: opt.Key, Part: export.Part{Labels: opt.Labels, From: opt.From, Hops: opt.Hops},
		Resources: job.Resources{
			Workers: opt.Workers, Memory: opt.Memory, TempDir: opt.TempDir, Home: opt.Home, Notice: opt.Notice, Progress: relay(opt.Progress),
		},
	})
	if err != nil {
		return nil, err
	}
	exported := &Exported{
		Format: r.Format, Vertices: r.Vertices, Edges: r.Edges, Bytes: r.Bytes, GhostVertices: r.GhostVertices, DanglingEdges: r.DanglingEdges,
		Seconds: r.Seconds, Phases: phasesOf(r.Phases),
	}
	if r.Objection != nil {
		exported.Unrestorable = r.Objection.Reason
		exported.BadRecords = r.Objection.BadRecords
	}
	return exported, nil
}
