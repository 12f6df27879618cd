// Package format turns bytes into records.
package format

import "jgload/parsers"

// TEMPORARY: until the package is split. Use parsers.
type (
	Input          = parsers.Input
	SQL            = parsers.SQL
	Format         = parsers.Format
	Options        = parsers.Options
	Neo4jOptions   = parsers.Neo4jOptions
	Error          = parsers.Error
	UsageError     = parsers.UsageError
	Kind           = parsers.Kind
	TextRecord     = parsers.TextRecord
	Records        = parsers.Records
	Mapping        = parsers.Mapping
	MappedVertex   = parsers.MappedVertex
	MappedEdge     = parsers.MappedEdge
	MappedProperty = parsers.MappedProperty
	Cell           = parsers.Cell
)

// TEMPORARY: until the package is split. Use parsers.
const (
	Stdin              = parsers.Stdin
	SelfDescribing     = parsers.SelfDescribing
	Points             = parsers.Points
	Adjacency          = parsers.Adjacency
	EdgeList           = parsers.EdgeList
	Neptune            = parsers.Neptune
	VertexList         = parsers.VertexList
	Neo4jNodes         = parsers.Neo4jNodes
	Neo4jRelationships = parsers.Neo4jRelationships
	GraphSON           = parsers.GraphSON
	GraphML            = parsers.GraphML
	Mapped             = parsers.Mapped
	Export             = parsers.Export
	Supplied           = parsers.Supplied
	Vertex             = parsers.Vertex
	Edge               = parsers.Edge
)
