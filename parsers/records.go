package parsers

import "iter"

// Kind says what a record describes.
type Kind uint8

// The kinds of record.
const (
	Vertex Kind = iota
	Edge
)

// TextRecord is a vertex or an edge that a program supplies. Its keys and values are UTF-8 text, and are parsed as the
// types that the graph has for them, as the cells of a CSV file are. Where it has none, they are Strings.
type TextRecord struct {
	Kind Kind   // Vertex or Edge
	Line int64  // names the record in messages; if 0, its number among the source's records does
	Text string // the record as written, for the rejects file
	Err  error  // makes this a bad record, which counts against the job's limit

	Label    string // empty for the default label
	Key      string // of a vertex
	From, To string // the keys at the ends of an edge
	// Values are by property name. A vertex may have several for a SET or a LIST; an inferred key becomes a LIST.
	Values map[string][]string
}

// Records is a program's own source of records. It is run once, and may reuse a record's map after yielding it.
// An error, unlike a record's Err, ends the job before anything is written.
type Records = iter.Seq2[TextRecord, error]
