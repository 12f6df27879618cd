package facts

import (
	"slices"

	"jgload/internal/source/binlog"
	"jgload/internal/stage/mapping"
	"jgload/parsers"
)

// Source is a table with what it does to the graph.
type Source struct {
	Name       string // for messages
	Table      *binlog.Table
	Mapping    *parsers.Mapping // nil if it has only statements
	Options    parsers.Options
	Statements map[binlog.Kind][]string
	// List tells its statements from those of the job's other sources, however the job is reordered.
	List string

	// Mapper.Bind fills in the rest.
	Roles   []*Role
	columns []string // that the mapping reads
	file    *mapping.File
}

// HasStatements reports whether it has any, for whatever kind of change.
func (s *Source) HasStatements() bool { return len(s.Statements) > 0 }

// ListOf names its statements for a kind of change.
func (s *Source) ListOf(kind binlog.Kind) string { return s.List + " " + string(kind) }

// LooksUp reports whether its mapping has a vertex that it does not create.
func (s *Source) LooksUp() bool {
	return s.Mapping != nil && slices.ContainsFunc(s.Mapping.Vertices, func(v parsers.MappedVertex) bool { return v.LookUp })
}
