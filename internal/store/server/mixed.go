package server

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/retry"
	"jgload/internal/store"
	"jgload/internal/work"
)

const (
	// listTimeout is as good as none, since an index may be of any size.
	listTimeout = 30 * 24 * time.Hour

	// refreshTime is how long a search backend may take to show what it has accepted. Solr does so at its next commit,
	// which is often 30 seconds away.
	refreshTime = 35 * time.Second
	firstPause  = 500 * time.Millisecond
)

// mixedIndexes implements store.MixedIndexes. It makes up for what JanusGraph leaves unsaid: whether a write reached an
// index, and which elements that holds.
type mixedIndexes struct {
	client   *gremlin.Client
	retryFor time.Duration
}

// whileBusy repeats a request for which Elasticsearch has no room. Only the text of JanusGraph's error tells that.
func (m mixedIndexes) whileBusy(ctx context.Context, request func() error) error {
	isBusy := func(err error) bool { return strings.Contains(err.Error(), "429 Too Many Requests") }
	_, err := retry.While(ctx, cmp.Or(m.retryFor, retry.DefaultLimit), request, isBusy)
	return err
}

func (m mixedIndexes) Reach(ctx context.Context, index string) error {
	script := "JgloadMixed.reach(graph, JgloadMixed.indexOf(graph.currentThreadTx, indexName).backingIndexName); []" + groovy.Mixed
	if _, err := submit(ctx, m.client, script, map[string]any{"indexName": index}); err != nil {
		return fmt.Errorf("reaching the mixed index %q: %w", index, err)
	}
	return nil
}

func (m mixedIndexes) Steady(ctx context.Context, index string) error {
	script := "JgloadMixed.steady(graph, indexName); []" + groovy.Mixed
	if _, err := submit(ctx, m.client, script, map[string]any{"indexName": index}); err != nil {
		return fmt.Errorf("preparing the mixed index %q: %w", index, err)
	}
	return nil
}

func (m mixedIndexes) Publish(ctx context.Context, index string) error {
	script := "JgloadMixed.refresh(graph, graph.currentThreadTx, indexName); []" + groovy.Mixed
	err := m.whileBusy(ctx, func() error {
		_, err := submit(ctx, m.client, script, map[string]any{"indexName": index})
		return err
	})
	if err != nil {
		return fmt.Errorf("making the documents of the mixed index %q searchable: %w", index, err)
	}
	return nil
}

// listScript returns the documents' ids, some hundreds to a text. The server ends its own transaction after the last.
const listScript = `
def ids = JgloadMixed.documents(graph, graph.currentThreadTx, indexName)
[hasNext: { ids.hasNext() }, next: { ids.take(200).join(' ') }] as Iterator`

func (m mixedIndexes) Documents(ctx context.Context, index string, yield func(store.Element)) error {
	err := m.client.Stream(ctx, listScript+groovy.Mixed, map[string]any{"indexName": index}, func(answer any) error {
		text, _ := answer.(string)
		for document := range strings.FieldsSeq(text) {
			if element := store.ElementNamed(document); element.DocumentID() != 0 {
				yield(element)
			}
		}
		return nil
	}, gremlin.EvaluationTimeout(listTimeout))
	if err != nil {
		return fmt.Errorf("reading the mixed index %q: %w", index, err)
	}
	return nil
}

func (m mixedIndexes) Await(ctx context.Context, index string, documents int64) error {
	const script = "[JgloadMixed.shown(graph, graph.currentThreadTx, indexName) as String]"
	return await(ctx, documents, func() (int64, error) { return m.count(ctx, script, index) })
}

func (m mixedIndexes) Count(ctx context.Context, index string) (int64, error) {
	return m.count(ctx, "[JgloadMixed.count(graph, graph.currentThreadTx, indexName) as String]", index)
}

func (m mixedIndexes) count(ctx context.Context, script, index string) (documents int64, _ error) {
	bindings := map[string]any{"indexName": index}
	err := m.whileBusy(ctx, func() error { return submitJSON(ctx, m.client, script+groovy.Mixed, bindings, &documents) })
	if err != nil && strings.Contains(err.Error(), "index_not_found_exception") {
		return 0, work.RefuseAs(store.ErrIndexMissing, "the mixed index %q is missing on its search server; %s",
			index, store.RemedyForMissing(index))
	}
	if err != nil {
		return 0, fmt.Errorf("counting the documents of the mixed index %q: %w", index, err)
	}
	return documents, nil
}

// await returns once the count is high enough or negative, or has not grown for refreshTime.
func await(ctx context.Context, want int64, count func() (int64, error)) error {
	var most int64
	var waited time.Duration
	for pause := firstPause; ; pause = min(2*pause, refreshTime/4) {
		got, err := count()
		if got > most {
			most = got
			waited = 0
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

// Reindex has the server fill a mixed index from the whole graph. One that is under way may have passed the job's
// elements before they were there, so it is waited for and then repeated.
func (m mixedIndexes) Reindex(ctx context.Context, index string, progress func(scanned int64)) (store.Reindexed, error) {
	for started := false; ; {
		var state struct {
			store.Reindexed
			Running, Known bool
		}
		err := submitJSON(ctx, m.client, groovy.Reindex+groovy.Mixed, map[string]any{"indexName": index, "start": !started}, &state)
		switch {
		case err != nil:
			return store.Reindexed{}, fmt.Errorf("reindexing %q: %w", index, err)
		case started && !state.Known:
			return store.Reindexed{}, fmt.Errorf("the server has lost its reindexing of %q; run the same command again", index)
		case started && !state.Running:
			return state.Reindexed, nil
		}
		progress(state.Scanned)
		if err := retry.Sleep(ctx, 200*time.Millisecond); err != nil {
			return store.Reindexed{}, err
		}
		started = started || !state.Running
	}
}
