package parsers

import (
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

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
	Supplied // what CopyRecords wrote
)

var formatNames = []string{
	"self-describing", "point CSV", "adjacency list", "edge list", "Neptune CSV", "vertex list",
	"neo4j-admin nodes", "neo4j-admin relationships", "GraphSON", "GraphML", "mapped table", "export", "supplied records",
}

func (f Format) String() string { return formatNames[f] }

// Options settle what a file cannot say about itself. The zero value suits a clean UTF-8 file.
//
// Their JSON is part of a job's identity, so a field that is not set must add nothing to it.
type Options struct {
	Columns       []string `json:",omitempty"` // names of a point file's value columns; they win over a header
	SchemaColumns []string `json:",omitempty"` // the names to use if there is neither Columns nor a header; nil if there is no schema file
	EdgeColumns   []string `json:",omitempty"` // name or name:Type of the values after an edge's target in a list
	VertexLabel   string   `json:",omitempty"` // for the vertices of a vertex list
	EdgeLabel     string   `json:",omitempty"` // for edges that have none
	Undirected    bool     `json:",omitempty"` // each edge of a list is loaded in both directions

	Delimiter        string   `json:",omitempty"` // one ASCII character, "tab" or "space"; found from the content if empty
	Quote            string   `json:",omitempty"` // one ASCII character or "none"; " if empty
	BackslashEscapes bool     `json:",omitempty"` // inside quotes, a backslash escapes a quote or a backslash
	Encoding         string   `json:",omitempty"` // an IANA name; a byte-order mark wins over it; UTF-8 if empty
	DateFormat       string   `json:",omitempty"` // a pattern such as dd/MM/yyyy, "epoch-seconds" or "epoch-millis"; ISO 8601 if empty
	TimeZone         string   `json:",omitempty"` // of times that name none: an IANA name or an offset; UTC if empty
	DecimalComma     bool     `json:",omitempty"` // numbers are written 1,5
	Null             []string `json:",omitempty"` // texts that mean no value

	Neo4j Neo4jOptions `json:",omitzero"`

	ChunkSize int `json:",omitempty"` // bytes to aim for in a chunk; 1 MiB if zero
	// TrustPipes takes the last line of a pipe for whole even if it has no line end.
	TrustPipes bool `json:"-"`
	// CopyPipe returns a file with all that a pipe or Stdin gives, which the caller closes at the end. Without it they are refused.
	CopyPipe func(path string) (*os.File, error) `json:"-"`
	// Admit, if set, sees each file once its layout is known, with the number that its input has yet to give. An error ends Inspect.
	Admit func(file *File, toCome int) error `json:"-"`
}

const (
	defaultChunkSize = 1 << 20
	// maxRecordSize bounds the memory that a runaway quote or a file without line ends can take.
	maxRecordSize = 16 << 20
	// maxValues bounds the memory of one record, whose values take far more room once parsed than as text.
	maxValues = 100_000
	// maxDepth bounds the nesting of JSON and XML.
	maxDepth = 100
	// maxColumns stops a file whose property names are data.
	maxColumns = 10_000
	// noQuote is no part of any valid text.
	noQuote = 0xff
)

func (o Options) chunkSize() int {
	if o.ChunkSize <= 0 {
		return defaultChunkSize
	}
	return min(o.ChunkSize, maxRecordSize)
}

// delimiters returns the delimiters that a file may be using, the likeliest first.
func (o Options) delimiters(quote byte) ([]byte, error) {
	if o.Delimiter == "" {
		return []byte(strings.ReplaceAll(",\t;|", string(rune(quote)), "")), nil
	}
	d, err := parseMark("--delimiter", o.Delimiter)
	if err == nil && d == quote {
		err = usagef("--delimiter %q: expected a character other than the quote", o.Delimiter)
	}
	return []byte{d}, err
}

func (o Options) quote() (byte, error) {
	switch o.Quote {
	case "":
		return '"', nil
	case "none":
		return noQuote, nil
	}
	return parseMark("--quote", o.Quote)
}

// parseMark also reads the spellings of neo4j-admin: TAB, \t, U+007C and the decimal \124.
func parseMark(flag, text string) (byte, error) {
	mark, err := uint64(text[0]), error(nil)
	switch lower := strings.ToLower(text); {
	case len(text) == 1:
	case lower == "tab" || lower == `\t`:
		mark = '\t'
	case lower == "space":
		mark = ' '
	case strings.HasPrefix(lower, "u+"), strings.HasPrefix(lower, `\u`):
		mark, err = strconv.ParseUint(text[2:], 16, 8)
	case text[0] == '\\':
		mark, err = strconv.ParseUint(text[1:], 10, 8)
	default:
		err = strconv.ErrSyntax
	}
	if c := rune(mark); err != nil || c >= utf8.RuneSelf || unicode.IsLetter(c) || unicode.IsDigit(c) || strings.ContainsRune("\x00\r\n", c) {
		return 0, usagef("%s %q: expected tab, space, or one ASCII character that is no letter or digit, as itself or as U+001F", flag, text)
	}
	return byte(mark), nil
}
