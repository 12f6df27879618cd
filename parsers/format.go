package parsers

import "fmt"

// Format is the layout of an input file.
type Format uint8

// The formats. Any of them but Parquet may be compressed with gzip, zstd, bzip2 or lz4.
const (
	SelfDescribing     Format = iota // recognised by content: GraphSON, GraphML, and the CSV of Neptune or neo4j-admin
	Points                           // CSV with a key, a label and values, one vertex to a row
	Adjacency                        // a source and its targets, one source to a line
	EdgeList                         // a source, a target and any values, one edge to a line
	Neptune                          // Amazon Neptune's Gremlin CSV, of vertices or of edges
	VertexList                       // one key to a line
	Neo4jNodes                       // the CSV that neo4j-admin import takes as --nodes
	Neo4jRelationships               // the CSV that neo4j-admin import takes as --relationships
	GraphSON                         // TinkerPop's JSON, one vertex with its edges to a line
	GraphML                          // the XML of TinkerPop, NetworkX, APOC and others
	Mapped                           // CSV, JSON Lines or Parquet, with a Mapping
	Export                           // a part of an export; loader.Restore sets it
	Supplied                         // a copy of Records; the loader sets it
	Table                            // a plain table of vertices or of edges, whose columns have their usual names
	METIS                            // the graph file of METIS, in which line n has the neighbours of vertex n
	GEXF                             // the XML of Gephi
	GML                              // the Graph Modelling Language
	APOC                             // what apoc.export.csv and apoc.export.json write
)

// formatNames are part of a job's identity, so they do not change.
var formatNames = [...]string{
	SelfDescribing:     "self-describing",
	Points:             "point CSV",
	Adjacency:          "adjacency list",
	EdgeList:           "edge list",
	Neptune:            "Neptune CSV",
	VertexList:         "vertex list",
	Neo4jNodes:         "neo4j-admin nodes",
	Neo4jRelationships: "neo4j-admin relationships",
	GraphSON:           "GraphSON",
	GraphML:            "GraphML",
	Mapped:             "mapped table",
	Export:             "export",
	Supplied:           "supplied records",
	Table:              "plain table",
	METIS:              "METIS",
	GEXF:               "GEXF",
	GML:                "GML",
	APOC:               "APOC export",
}

// String returns the name that messages use.
func (f Format) String() string {
	if int(f) >= len(formatNames) {
		return fmt.Sprintf("Format(%d)", uint8(f))
	}
	return formatNames[f]
}
