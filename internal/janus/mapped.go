package janus

// MappedField is how the backend of a mixed index holds a key.
type MappedField struct {
	Name       string
	Mapping    string // such as TEXT or BKD; empty if none was given
	Parameters map[string]string
}

// KeepsWhole reports whether a String is meant to be kept as one term, and not only as words.
func (f MappedField) KeepsWhole() bool { return f.Mapping == "STRING" || f.HasTwin() }

// HasTwin reports whether a String is kept as words, and whole in a second field.
func (f MappedField) HasTwin() bool { return f.Mapping == "TEXTSTRING" }

// TakesShapes reports whether the field takes any Geoshape, rather than only points.
func (f MappedField) TakesShapes() bool { return f.Mapping == "PREFIX_TREE" || f.Mapping == "BKD" }

// HasStringAnalyzer reports whether an analyzer gets the String that would otherwise be one term.
func (f MappedField) HasStringAnalyzer() bool { return f.Parameters["string-analyzer"] != "" }

// CustomPrefix starts the name of a parameter that Custom returns.
const CustomPrefix = "%`custom%`"

// Custom returns a setting that JanusGraph passes to the backend unread, or "". A twin does not get it.
func (f MappedField) Custom(name string) string { return f.Parameters[CustomPrefix+name] }

// HasShapeLists reports whether the index keeps a vertex's several shapes for a key as doc values, as only Elasticsearch can.
func (ix *Index) HasShapeLists(key *RelationType) bool {
	field := ix.Mapped[key.ID]
	return ix.IsElastic && ix.On == OnVertex && key.Cardinality != "SINGLE" && field.Mapping == "BKD" && field.Custom("doc_values") != "false"
}
