package archive

// The files of the formats whose ids are the users' keys. They lie at the top of the folder, and a table has its format as a suffix.
const (
	GraphMLName  = "graph.graphml"
	VerticesName = "vertices"
	EdgesName    = "edges"
)

// The columns with which the tables start.
var (
	VertexColumns = []string{"id", "label"}
	EdgeColumns   = []string{"source", "target", "label"}
)

// Layout is what a load needs, beside the schema, to read such files back to the same graph.
type Layout struct {
	// Key is the property for the ids.
	Key string `json:"key"`
	// MadeUp says that the ids are not just the values of a property, so that the graph had no such Key.
	MadeUp bool `json:"made_up,omitempty"`
	// Renamed has the graph's name of each key and label that the files call otherwise, by that other name.
	Renamed map[string]string `json:"renamed,omitempty"`
	// Vertices and Edges are the properties of each kind of element, as the files call them.
	Vertices []Column `json:"vertex_columns,omitempty"`
	Edges    []Column `json:"edge_columns,omitempty"`
}

// Column is a property. In CSV and GraphML, a List is a JSON array.
type Column struct {
	Name string `json:"name"`
	List bool   `json:"list,omitempty"`
}
