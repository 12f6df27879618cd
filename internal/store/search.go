package store

import (
	"context"
	"errors"
	"fmt"

	"jgload/internal/document"
)

// ErrIndexMissing is the kind of error for a mixed index that has been deleted on its search server.
var ErrIndexMissing = errors.New("the index is missing on the search server")

// RemedyForMissing is for such an index. Only JanusGraph can make it with the right mapping.
func RemedyForMissing(mixedIndex string) string {
	return fmt.Sprintf("restore it from a snapshot, or run `jgload schema drop --search none` for the mixed index %q, "+
		"and make that anew with `jgload schema apply`", mixedIndex)
}

// Search is the Elasticsearch and OpenSearch servers of a graph's mixed indexes, reached past JanusGraph.
// Its errors name the server. One that is Uncovered says why only JanusGraph can write to an index.
type Search interface {
	// Reach fails unless the server of an indexing backend answers, takes the login, and is the one that JanusGraph uses.
	Reach(ctx context.Context, backend string) error
	// Open does the same for the backend of an index, and checks that the index is there as JanusGraph would have made it.
	// It changes nothing.
	Open(ctx context.Context, format *document.Format) (SearchIndex, error)
}

// SearchIndex is the documents of one mixed index. Its requests are repeated while the server is busy or away.
type SearchIndex interface {
	// Write replaces and removes the documents of distinct elements. If the server will never take some of them, it still writes
	// the others, and returns Refused.
	Write(ctx context.Context, documents []Document) error
	// Read yields the source of each of the elements that has a document, also if searches do not show that yet.
	Read(ctx context.Context, elements []Element, yield func(i int, source []byte) error) error
	// List yields each document that was written before the call, one at a time. It leaves out those of vertices with String ids.
	List(ctx context.Context, yield func(Document) error) error
	// Publish returns once searches show all that was written. It fails if the server may have lost some of that.
	Publish(ctx context.Context) error
}

// Document is what a mixed index holds of an element. Its Source is JSON, or empty if the element is to have no document.
type Document struct {
	Element
	Source []byte
}

// Refusal is a document that a search server will never take, with the server's reason.
type Refusal struct {
	Element
	Reason string
}

// Refused is the error for one or more of those.
type Refused []Refusal

func (r Refused) Error() string {
	return "the search server refused the document " + string(r[0].AppendName(nil)) + ": " + r[0].Reason
}
