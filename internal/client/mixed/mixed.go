// Package mixed makes up for what JanusGraph leaves unsaid about mixed indexes: whether a write reached one, and which
// elements it holds. A mixed index lives in a search backend, such as Lucene or Elasticsearch, which only the server can reach.
package mixed

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/client/retry"
)

const (
	requestTimeout = 5 * time.Minute
	// listTimeout is as good as none, since an index may be of any size.
	listTimeout = 30 * 24 * time.Hour

	// refreshTime is how long a search backend may take to show what it has accepted. Elasticsearch takes a second by default,
	// and is often set to 30 for a bulk load.
	refreshTime = 35 * time.Second
	firstPause  = 500 * time.Millisecond
)

// Steady keeps a Lucene index usable when a change of schema is announced during a write, and mends one that was not.
func Steady(ctx context.Context, server *gremlin.Client, index string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if _, err := server.Submit(ctx, "JgloadMixed.steady(graph, indexName); []"+groovy.Mixed, map[string]any{"indexName": index}); err != nil {
		return fmt.Errorf("preparing the mixed index %q: %w", index, err)
	}
	return nil
}

// listScript returns the documents' ids, some hundreds to a text. The server ends its own transaction after the last.
const listScript = `
def ids = JgloadMixed.documents(graph, graph.currentThreadTx, indexName)
[hasNext: { ids.hasNext() }, next: { ids.take(200).join(' ') }] as Iterator`

// Elements yields the id of each vertex, or the relation id of each edge, that has a document in an index.
// It leaves out vertices with String ids.
func Elements(ctx context.Context, server *gremlin.Client, index string, yield func(id uint64)) error {
	err := server.Stream(ctx, listScript+groovy.Mixed, map[string]any{"indexName": index}, func(answer any) error {
		text, _ := answer.(string)
		for document := range strings.FieldsSeq(text) {
			if id, ok := elementOf(document); ok {
				yield(id)
			}
		}
		return nil
	}, gremlin.EvaluationTimeout(listTimeout))
	if err != nil {
		return fmt.Errorf("reading the mixed index %q: %w", index, err)
	}
	return nil
}

// elementOf reads a document's id: a number in base 36, which for an edge is followed by those of its ends and its label.
// A String id starts with a capital letter.
func elementOf(document string) (id uint64, ok bool) {
	number, _, _ := strings.Cut(document, "-")
	id, err := strconv.ParseUint(number, 36, 64)
	return id, err == nil && number == strings.ToLower(number)
}

// Await gives a search backend that shows its writes only after a while the time to show so many documents.
func Await(ctx context.Context, server *gremlin.Client, index string, documents int64) error {
	const script = "[JgloadMixed.shown(graph, graph.currentThreadTx, indexName) as String]"
	return await(ctx, documents, func() (shown int64, err error) {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		if err := server.SubmitJSON(ctx, script+groovy.Mixed, map[string]any{"indexName": index}, &shown); err != nil {
			return 0, fmt.Errorf("counting the documents of the mixed index %q: %w", index, err)
		}
		return shown, nil
	})
}

// await returns once the count is high enough or negative, or has not grown for refreshTime.
func await(ctx context.Context, want int64, count func() (int64, error)) error {
	var most int64
	var waited time.Duration
	for pause := firstPause; ; pause = min(2*pause, refreshTime/4) {
		got, err := count()
		if got > most {
			most, waited = got, 0
		}
		if err != nil || got < 0 || got >= want || waited >= refreshTime {
			return err
		}
		if err := retry.Sleep(ctx, pause); err != nil {
			return err
		}
		waited += pause
	}
}
