package parsers

// Format is the layout of an input file.
type Format uint8

// The formats. SelfDescribing asks Inspect to recognise the format from the content.
const (
	SelfDescribing Format = iota
	Points
	Adjacency
	EdgeList
	Neptune
	VertexList
	Neo4jNodes
	Neo4jRelationships
	GraphSON
	GraphML
	Mapped   // CSV, JSON Lines or Parquet, with a Mapping
	Export   // a part of an export, for loader.Restore
	Supplied // the loader's copy of Records
)

var formatNames = []string{
	"self-describing", "point CSV", "adjacency list", "edge list", "Neptune CSV", "vertex list",
	"neo4j-admin nodes", "neo4j-admin relationships", "GraphSON", "GraphML", "mapped table", "export", "supplied records",
}

func (f Format) String() string { return formatNames[f] }
