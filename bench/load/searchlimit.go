package load

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"jgload/internal/generate"
)

// runSearchLimit posts the documents of the data set in each way that the flags give, and keeps the fastest.
func (on trial) runSearchLimit(ctx context.Context, res *result) error {
	res.Edges = 0
	knobs := on.opt.search
	for _, documents := range knobs.documents {
		bodies := bulkBodies(on.data.graph, documents)
		for _, requests := range knobs.requests {
			way := fmt.Sprintf("%d requests at once of %d each", requests, documents)
			if knobs.refreshInterval != "" {
				way += ", with `refresh_interval` " + knobs.refreshInterval
			}
			try := *res
			try.Limit.Way = way
			if err := on.timeBulk(ctx, bodies, requests, &try); err != nil || try.Failure != "" {
				res.Failure = try.Failure
				return err
			}
			log.Printf("%s: %.1f s", way, try.Seconds)
			if res.Limit.Way == "" || try.Seconds < res.Seconds {
				*res = try
			}
		}
	}
	return nil
}

// bulkBodies spells the documents as JanusGraph does. Their ids are those of one partition, in their order.
func bulkBodies(g *generate.Graph, documentsInEach int) [][]byte {
	const idShift = 8
	var bodies [][]byte
	for i := range g.Options().Vertices {
		if i%int64(documentsInEach) == 0 {
			bodies = append(bodies, nil)
		}
		body, values := &bodies[len(bodies)-1], g.Vertex(i).Properties
		*body = fmt.Appendf(*body, `{"index":{"_id":%q}}`+"\n"+`{%q:%q,%q:%s,%q:%s}`+"\n",
			strconv.FormatInt((i+1)<<idShift, 36), wordKey, values[wordKey], daysKey, values[daysKey], phoneKey, values[phoneKey])
	}
	return bodies
}

// timeBulk fills a new index until its documents are searchable, and then deletes it.
func (on trial) timeBulk(ctx context.Context, bodies [][]byte, requests int, res *result) error {
	index := on.Search.Index("limit")
	if err := on.copyEmptyIndex(ctx, index); err != nil {
		return err
	}
	err := on.measure(ctx, res, func() error {
		began := time.Now()
		err := on.postAll(ctx, index, bodies, requests)
		res.Seconds = time.Since(began).Seconds()
		return err
	})
	if err == nil && res.Failure == "" {
		res.check(func() error { return on.checkDocumentCount(ctx, index) })
	}
	return errors.Join(err, on.Search.Do(ctx, http.MethodDelete, "/"+index, nil, nil))
}

// postAll has the replies cut short, to spare the server that work. The count of the documents shows any that it refused.
func (on trial) postAll(ctx context.Context, index string, bodies [][]byte, requests int) error {
	posts, postsCtx := errgroup.WithContext(ctx)
	posts.SetLimit(requests)
	for _, body := range bodies {
		posts.Go(func() error {
			return on.Search.Do(postsCtx, http.MethodPost, "/"+index+"/_bulk?filter_path=errors", body, nil)
		})
	}
	if err := posts.Wait(); err != nil {
		return err
	}
	return on.Search.Do(ctx, http.MethodPost, "/"+index+"/_refresh", nil, nil)
}

// copyEmptyIndex creates an index with the mapping and the settings that JanusGraph gave the mixed index.
func (on trial) copyEmptyIndex(ctx context.Context, name string) error {
	original := on.Search.Index(mixedIndex)
	var indexes map[string]struct {
		Mappings any            `json:"mappings"`
		Settings map[string]any `json:"settings"`
	}
	if err := on.Search.Do(ctx, http.MethodGet, "/"+original+"?flat_settings=true", nil, &indexes); err != nil {
		return err
	}
	index := indexes[original]
	for _, identity := range []string{"index.uuid", "index.provided_name", "index.creation_date", "index.version.created"} {
		delete(index.Settings, identity)
	}
	if interval := on.opt.search.refreshInterval; interval != "" {
		index.Settings["index.refresh_interval"] = interval
	}
	return on.Search.Do(ctx, http.MethodPut, "/"+name, index, nil)
}
