package file

import (
	"context"
	"slices"

	"jgload/internal/format"
	"jgload/internal/format/apoc"
	"jgload/internal/format/export"
	"jgload/internal/format/gexf"
	"jgload/internal/format/gml"
	"jgload/internal/format/graphml"
	"jgload/internal/format/graphson"
	"jgload/internal/format/jsontable"
	"jgload/internal/format/lists"
	"jgload/internal/format/mapped"
	"jgload/internal/format/metis"
	"jgload/internal/format/neo4j"
	"jgload/internal/format/neptune"
	"jgload/internal/format/networkx"
	"jgload/internal/format/plain"
	"jgload/internal/format/points"
	"jgload/internal/format/supplied"
	"jgload/internal/source/file/location"
	"jgload/parsers"
)

// row is all that this package knows of a format.
type row struct {
	format  parsers.Format
	inspect format.InspectFunc
	// recognise, if set, tells the format by a file's head. The first row that does so wins.
	recognise func(*format.Head) bool
	// isHeader, if set, knows the format's CSV header, which may then start with # and yet be no comment.
	isHeader func(names []string) bool
	// expand, if set, takes the place of the finder's Find.
	expand func(ctx context.Context, finder *location.Finder, path string) ([]location.Object, error)
	// settle, if set, makes the layouts of a job's files agree. It is given those of all formats.
	settle     func([]format.Layout) error
	ownKeys    bool // vertices are named by key columns, rather than by the job's key
	undirected bool // --undirected applies
}

// formats has a row for each format that is read.
var formats = []row{
	{format: parsers.Points, inspect: points.Inspect},
	{format: parsers.Adjacency, inspect: lists.InspectAdjacency, recognise: lists.IsAdjlist, undirected: true},
	{format: parsers.EdgeList, inspect: lists.InspectEdgeList, recognise: lists.RecogniseFirst, undirected: true},
	{format: parsers.VertexList, inspect: lists.InspectVertexList},
	{format: parsers.Neptune, inspect: neptune.Inspect, recognise: neptune.Recognise, isHeader: neptune.IsHeader},
	{format: parsers.APOC, inspect: apoc.Inspect, recognise: apoc.Recognise, isHeader: apoc.IsHeader},
	{format: parsers.GEXF, inspect: gexf.Inspect, recognise: gexf.Recognise, undirected: true},
	{format: parsers.GraphML, inspect: graphml.Inspect, recognise: graphml.Recognise, undirected: true},
	{format: parsers.GML, inspect: gml.Inspect, recognise: gml.Recognise, undirected: true},
	{format: parsers.GraphSON, inspect: graphson.Inspect, recognise: graphson.Recognise},
	{inspect: jsontable.Inspect, recognise: jsontable.Recognise}, // any other JSON is a plain table
	{
		format: parsers.Neo4jNodes, inspect: neo4j.Inspect, expand: expandList, ownKeys: true,
		recognise: neo4j.Recognise, isHeader: neo4j.IsHeader, settle: neo4j.Settle, // these cover relationships too
	},
	{format: parsers.Neo4jRelationships, inspect: neo4j.Inspect, expand: expandList, ownKeys: true},
	{format: parsers.Mapped, inspect: mapped.Inspect, settle: jsontable.Settle, ownKeys: true},
	{format: parsers.Export, inspect: export.Inspect, ownKeys: true},
	{format: parsers.Supplied, inspect: supplied.Inspect},
	{format: parsers.EdgeList, inspect: lists.InspectEdgeList, recognise: networkx.Recognise, undirected: true},
	{format: parsers.Table, inspect: plain.Inspect, recognise: plain.Recognise, undirected: true},
	// These have nothing but the shape of their lines to be known by.
	{format: parsers.METIS, inspect: metis.Inspect, recognise: metis.Recognise, undirected: true},
	{format: parsers.EdgeList, inspect: lists.InspectBareEdgeList, recognise: lists.RecogniseEdgeList, undirected: true},
}

// lookUp returns the zero row for a format that has none.
func lookUp(wanted parsers.Format) row {
	if i := slices.IndexFunc(formats, func(row row) bool { return row.format == wanted }); i >= 0 {
		return formats[i]
	}
	return row{}
}
