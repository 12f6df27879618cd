package parsers

// Options settle what a file cannot say about itself. The zero value suits a clean UTF-8 file.
//
// Their JSON is part of a job's identity, so a field that is not set must add nothing to it.
type Options struct {
	Columns       []string `json:",omitempty"` // names of a point file's value columns; they win over a header
	SchemaColumns []string `json:",omitempty"` // the names if there is neither Columns nor a header; the loader takes a schema file's
	EdgeColumns   []string `json:",omitempty"` // name or name:Type of the values after an edge's target in a list
	VertexLabel   string   `json:",omitempty"` // for the vertices of a vertex list; the loader sets it to the job's
	EdgeLabel     string   `json:",omitempty"` // for edges that have none
	Undirected    bool     `json:",omitempty"` // each edge of a list is loaded in both directions

	Delimiter        string   `json:",omitempty"` // one character, "tab" or "space"; found from the content if empty
	Quote            string   `json:",omitempty"` // one character or "none"; " if empty
	BackslashEscapes bool     `json:",omitempty"` // inside quotes, a backslash escapes a quote or a backslash
	Encoding         string   `json:",omitempty"` // an IANA name; a byte-order mark wins over it; UTF-8 if empty
	DateFormat       string   `json:",omitempty"` // a pattern such as dd/MM/yyyy, "epoch-seconds" or "epoch-millis"; ISO 8601 if empty
	TimeZone         string   `json:",omitempty"` // of times that name none: an IANA name or an offset; UTC if empty
	DecimalComma     bool     `json:",omitempty"` // numbers are written 1,5
	Null             []string `json:",omitempty"` // texts that mean no value

	LabelColumn string `json:",omitempty"` // of a plain table, or "none"; found by its name if empty
	// TextTypes keeps the columns that nothing declares as Strings. Otherwise their types are found from their values.
	TextTypes bool `json:"-"`
	// Lossy stores a value as nearly as its type allows. Otherwise a value that would lose digits is a bad record.
	Lossy bool `json:"-"`

	Neo4j Neo4jOptions `json:",omitzero"`

	ChunkSize int `json:",omitempty"` // bytes to aim for in a chunk; 1 MiB if zero
	// TrustPipes takes the last line of a pipe for whole even if it has no line end.
	TrustPipes bool `json:"-"`
}

// Neo4jOptions are the flags of neo4j-admin import that change how its files are read.
type Neo4jOptions struct {
	ArrayDelimiter     string `json:",omitempty"` // between the elements of an array; a semicolon if empty
	IDType             string `json:",omitempty"` // string, integer or actual
	CompositeIDs       string `json:",omitempty"` // concatenated or columns; as the job's relationships refer to them if empty
	IgnoreExtraColumns bool   `json:",omitempty"` // fields beyond the header's are dropped, and make no bad record
	IgnoreEmptyStrings bool   `json:",omitempty"` // "" is no value
	TrimStrings        bool   `json:",omitempty"` // spaces around a field are dropped
}
