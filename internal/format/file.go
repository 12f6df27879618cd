package format

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"golang.org/x/text/encoding"

	"jgload/internal/source/file/location"
	"jgload/schema"
)

// File is an input whose layout is known.
type File struct {
	Path      string
	Format    Format // never SelfDescribing
	Size      int64  // on disk
	PlainSize int64  // decompressed; an estimate
	Piped     bool   // it is read from the copy that Options.CopyPipe made
	// Vertices and Edges say which records it can hold. A LoneSource counts as an edge.
	Vertices, Edges bool
	Columns         []Column
	KeyType         schema.Type // set by the caller before Open; keys are strings if it is left Untyped
	Mapping         string      // where a file's columns have no header, one line that says which is which property
	Notices         []string    // what the user should know about how the file is read; each names the file

	object   location.Object
	input    Input
	ordinal  int   // among the job's files
	previous *File // of the same input
	options  Options
	encoding encoding.Encoding
	notation notation
	grammar  grammar
	dialect  dialect
	start    position // of the first record
	mixed    []string // the columns whose values are of unlike types
	byName   columnNames

	needsLineEnd bool // after its last line, as it may have been cut off
}

// position is a place in a file's decoded text.
type position struct {
	offset int
	line   int64
}

// grammar is a format's way to parse a chunk. It is immutable once Inspect returns, and is also a cutter or a decoder.
type grammar interface {
	parse(p *parser, text []byte)
}

// cutter is the grammar of a format whose chunks are pieces of the file's text.
type cutter interface {
	// cut returns how much of text, which starts at a record and is followed by more, can be parsed by itself: 0 if
	// more text is needed. If the cut falls inside a record, resume goes before the rest.
	cut(text []byte) (n int, resume []byte)
	// checkEnd looks at the text after the last cut of the input, and says why it cannot be a record.
	checkEnd(text []byte) error
}

// decoder is the grammar of a format that can only be read from its start. Its chunks are runs of the items that
// decode makes, in a form of its own.
type decoder interface {
	// decode ends early if emit returns false.
	decode(src *source, emit func(item []byte) bool) error
}

func (f *File) inspect(ctx context.Context) (err error) {
	f.Size = f.object.Size
	delimiters, err := f.readOptions()
	if err != nil {
		return err
	}
	if f.Format == Mapped {
		return f.inspectMapped(ctx, delimiters)
	} else if f.Format == Export {
		return f.inspectExport(ctx)
	} else if f.Format == Supplied {
		return f.inspectSupplied(ctx)
	}
	h, err := f.readHead(ctx, delimiters)
	if err != nil {
		return err
	}
	switch f.Format {
	case Points:
		return f.inspectPoints(h)
	case Adjacency:
		return f.inspectAdjacency(h)
	case EdgeList:
		return f.inspectEdgeList(h)
	case VertexList:
		return f.inspectVertexList(h)
	case Neo4jNodes, Neo4jRelationships:
		return f.inspectNeo4j(h)
	case Neptune:
		return f.inspectNeptune(h)
	case GraphSON:
		return f.inspectGraphSON(ctx)
	case GraphML:
		return f.inspectGraphML(ctx, h)
	case SelfDescribing:
		return f.recognise(ctx, h)
	}
	return usagef("unknown format %d", uint8(f.Format))
}

func (f *File) readOptions() (delimiters []byte, err error) {
	if f.encoding, err = lookupEncoding(f.options.Encoding); err != nil {
		return nil, err
	}
	if f.notation, err = newNotation(f.options); err != nil {
		return nil, err
	}
	f.dialect.backslash = f.options.BackslashEscapes
	if f.dialect.quote, err = quoteOf(f.options); err != nil {
		return nil, err
	}
	return delimitersOf(f.options, f.dialect.quote)
}

func (f *File) recognise(ctx context.Context, h *head) error {
	h.restoreHeader(f.dialect, func(names []string) bool { return isNeptuneHeader(names) || isNeo4jHeader(names) })
	neptune, _ := h.findHeader(f.dialect, isNeptuneHeader)
	neo4j, _ := h.findHeader(f.dialect, isNeo4jHeader)
	switch {
	case len(h.lines) == 0 || neptune >= 0 && !h.startsWith(`<`, `{`):
		return f.inspectNeptune(h)
	case h.startsWith(`<`):
		return f.inspectGraphML(ctx, h)
	case h.startsWith(`{`, `[`):
		return f.inspectGraphSON(ctx)
	case neo4j >= 0:
		return f.inspectNeo4j(h)
	}
	return f.errorf(f.start.line, "unrecognised format: found %s, expected GraphSON, GraphML, or a CSV header of Neptune (~id, or ~from and ~to) "+
		"or neo4j-admin (:ID, or :START_ID and :END_ID); name other formats with --points, --adjacency, --edge-list or --vertex-list, "+
		"map any other table in a --job file, and name an unusual delimiter with --delimiter", show(h.lines[0].text))
}

func (h *head) startsWith(marks ...string) bool {
	for _, mark := range marks {
		if len(h.lines) > 0 && bytes.HasPrefix(trimSpace(h.lines[0].text), []byte(mark)) {
			return true
		}
	}
	return false
}

// Meaning is a text that differs if the same content would give other records, the names of its columns apart.
func (f *File) Meaning() string {
	options := f.options
	options.Columns, options.SchemaColumns, options.ChunkSize = nil, nil, 0
	text, _ := json.Marshal([]any{f.Format.String(), options, f.input.Labels, f.input.Mapping})
	return string(text)
}

// UsesKey reports whether the file names vertices by the job's key, rather than by key columns.
func (f *File) UsesKey() bool {
	return f.Format != Mapped && f.Format != Export && f.Format != Neo4jNodes && f.Format != Neo4jRelationships
}

func (f *File) errorf(line int64, format string, args ...any) error {
	return &Error{File: f.Path, Line: line, Err: fmt.Errorf(format, args...)}
}

func (f *File) noticef(line int64, format string, args ...any) {
	f.Notices = append(f.Notices, fmt.Sprintf("%s:%d: %s", f.Path, line, fmt.Sprintf(format, args...)))
}
