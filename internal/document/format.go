// Package document spells the JSON documents of a mixed index in Elasticsearch or OpenSearch, as JanusGraph does.
package document

import (
	"errors"

	"jgload/internal/janus"
)

// Format is how one mixed index has its elements. It is safe for concurrent use.
type Format struct {
	Index *janus.Index
}

// Digest sums up the values that a document has in a Format's fields, whatever their order and spelling.
// It is 0 for a document that has none.
type Digest uint64

// NewFormat takes a linked index. Its error says why jgload cannot write that index's documents, and completes "as …".
func NewFormat(ix *janus.Index) (*Format, error) {
	return nil, errors.New("jgload knows no format for it")
}

// Enabled returns the format of only those fields that answer queries.
func (f *Format) Enabled() *Format { return f }

// Types returns the type that the search server must have for each field, by the field's name.
func (f *Format) Types() map[string]string { return nil }

// Append appends the document of an element with some properties, in any order, or nothing if none of them is in the index.
// It is false if only JanusGraph can spell one of the values.
func (f *Format) Append(dst []byte, properties []janus.Property) (_ []byte, _ Digest, isCovered bool) {
	return dst, 0, false
}

// Digest reads a document that anybody has written. It fails only if that is no JSON object.
func (f *Format) Digest(source []byte) (Digest, error) { return 0, nil }
