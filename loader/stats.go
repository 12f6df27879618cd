package loader

import (
	"context"

	"jgload/internal/graph"
	"jgload/internal/job"
	"jgload/internal/verb/stats"
)

// StatsOptions describe a count. Each means what the flag of the same name does, or what it does in Options.
type StatsOptions struct {
	Connection
	// Key is the property that names the largest vertices. Without it, that is the key of their load, or of a unique index.
	Key        string
	ReportFile string

	Workers       int
	Memory        int64
	TempDir, Home string
	Notice        func(string)
	Progress      func(Progress)
}

// Statistics are the exact counts of a graph, as JanusGraph would give them.
type Statistics struct {
	Vertices int64 `json:"vertices"`
	Edges    int64 `json:"edges"`
	// These leave out the labels that no element has.
	VertexLabels map[string]int64 `json:"vertex_labels"`
	EdgeLabels   map[string]int64 `json:"edge_labels"`
	// EdgeKinds has the 1,000 commonest of AllEdgeKinds, the commonest first.
	EdgeKinds    []EdgeKind `json:"edge_kinds"`
	AllEdgeKinds int64      `json:"all_edge_kinds"`
	// Keys has every property key of the schema, by name.
	Keys map[string]KeyUse `json:"keys"`
	// Degrees goes from the vertices with no edge up to the largest, in powers of two.
	Degrees []DegreeRange `json:"degrees"`
	// Largest has the 20 vertices with the most edges, the largest first.
	Largest []LargeVertex `json:"largest_vertices"`
	// Indexes are in order of name.
	Indexes []IndexSize `json:"indexes"`

	// GhostVertices have cells and do not exist. They and their edges are in no other count.
	GhostVertices int64 `json:"ghost_vertices"`
	// DanglingEdges are those among Edges whose target does not exist.
	DanglingEdges int64 `json:"dangling_edges"`
	// UnreadableCells are damaged, or newer than the schema that was read.
	UnreadableCells int64 `json:"unreadable_cells"`
	// OpaqueValues are of a custom class. The keys that follow one on its edge or property are not counted.
	OpaqueValues int64 `json:"opaque_values"`
	// Notes say, in sentences, what the counts leave out.
	Notes []string `json:"notes"`

	Seconds float64 `json:"seconds"`
	Phases  []Phase `json:"phases"`
}

// EdgeKind counts the edges with one label between vertices of two labels. The Target is empty for dangling edges.
type EdgeKind struct {
	Source string `json:"source"`
	Label  string `json:"label"`
	Target string `json:"target"`
	Edges  int64  `json:"edges"`
}

// KeyUse says how often a property key is set.
type KeyUse struct {
	Type        string `json:"type"`
	Cardinality string `json:"cardinality"`
	// The Vertices that have it have so many Values of it, which are more only for a SET or a LIST.
	Vertices int64 `json:"vertices"`
	Values   int64 `json:"values"`
	Edges    int64 `json:"edges"`
	// Meta is the number of values that have it as a meta-property.
	Meta int64 `json:"meta"`
}

// DegreeRange counts the vertices that have from Least to Most edges: in both directions together, outgoing, and incoming.
type DegreeRange struct {
	Least int64 `json:"least"`
	Most  int64 `json:"most"`
	Both  int64 `json:"both"`
	Out   int64 `json:"out"`
	In    int64 `json:"in"`
}

// LargeVertex is a vertex with its numbers of edges.
type LargeVertex struct {
	// ID is JanusGraph's: a number in decimal, or a String.
	ID    string `json:"id"`
	Label string `json:"label"`
	// Key is the property that names the vertex, and Value its value as text. Both are empty if it has none.
	Key   string `json:"key"`
	Value string `json:"value"`
	Out   int64  `json:"out"`
	In    int64  `json:"in"`
}

// IndexSize is the state and the size of an index.
type IndexSize struct {
	Name string `json:"name"`
	// Kind is composite, vertex-centric or mixed.
	Kind string `json:"kind"`
	// On is vertex, edge or property, and Only the one label or key that is indexed, if any.
	On     string   `json:"on"`
	Only   string   `json:"only,omitempty"`
	Keys   []string `json:"keys"`
	Unique bool     `json:"unique"`
	// State is JanusGraph's, such as ENABLED.
	State string `json:"state"`
	// A size is nil if it is not known. Only a composite index has distinct Values, and a mixed one has no Bytes.
	Entries *int64 `json:"entries"`
	Values  *int64 `json:"values"`
	Bytes   *int64 `json:"bytes"`
	// MostShared has up to 5 values of a composite index that have several entries.
	MostShared []SharedValue `json:"most_shared,omitempty"`
}

// SharedValue is a value of an index, as the report shows it.
type SharedValue struct {
	Text    string `json:"value"`
	Entries int64  `json:"entries"`
}

// Stats reads a whole graph once, and counts what it has. It changes nothing. If only the ReportFile cannot be written, it returns
// the counts with the error.
func Stats(ctx context.Context, opt StatsOptions) (*Statistics, error) {
	r, err := stats.Run(ctx, stats.Options{
		Graph: graph.Connection(opt.Connection), GraphName: opt.Graph, Key: opt.Key, ReportFile: opt.ReportFile,
		Resources: job.Resources{
			Workers: opt.Workers, Memory: opt.Memory, TempDir: opt.TempDir, Home: opt.Home, Notice: opt.Notice, Progress: relay(opt.Progress),
		},
	})
	if r == nil {
		return nil, err
	}
	return statisticsOf(r), err
}

// statisticsOf makes no nil list or map, so that JSON has none as null.
func statisticsOf(r *stats.Result) *Statistics {
	s := &Statistics{
		Vertices: r.Vertices, Edges: r.Edges, VertexLabels: map[string]int64{}, EdgeLabels: map[string]int64{},
		EdgeKinds: []EdgeKind{}, AllEdgeKinds: r.Shape.AllRoutes, Keys: map[string]KeyUse{},
		Degrees: []DegreeRange{}, Largest: []LargeVertex{}, Indexes: []IndexSize{},
		GhostVertices: r.GhostVertices, DanglingEdges: r.DanglingEdges, UnreadableCells: r.UnreadableCells, OpaqueValues: r.OpaqueValues,
		Notes: append([]string{}, r.Notes...), Seconds: r.Seconds, Phases: phasesOf(r.Phases),
	}
	for _, label := range r.Shape.Labels {
		s.VertexLabels[label.Name] += label.Vertices
	}
	for _, label := range r.EdgeLabels {
		s.EdgeLabels[label.Name] = label.Edges
	}
	for _, route := range r.Shape.Routes {
		s.EdgeKinds = append(s.EdgeKinds, EdgeKind(route))
	}
	for _, k := range r.Keys {
		s.Keys[k.Name] = KeyUse{Type: k.Type, Cardinality: k.Cardinality, Vertices: k.Vertices, Values: k.Values, Edges: k.Edges, Meta: k.Meta}
	}
	for i, d := range r.Shape.Degrees {
		least, most := r.Shape.DegreeRange(i)
		s.Degrees = append(s.Degrees, DegreeRange{Least: least, Most: most, Both: d.Both, Out: d.Out, In: d.In})
	}
	for _, v := range r.Shape.Largest {
		s.Largest = append(s.Largest, LargeVertex{ID: v.ID, Label: v.Label, Key: v.Property, Value: v.Value, Out: v.Out, In: v.In})
	}
	for _, ix := range r.Indexes {
		size := IndexSize{
			Name: ix.Name, Kind: ix.Kind, On: ix.On, Only: ix.Only, Keys: append([]string{}, ix.Keys...), Unique: ix.Unique, State: ix.State,
			Entries: ix.Entries, Values: ix.Values, Bytes: ix.Bytes,
		}
		for _, value := range ix.Shared {
			size.MostShared = append(size.MostShared, SharedValue(value))
		}
		s.Indexes = append(s.Indexes, size)
	}
	return s
}
