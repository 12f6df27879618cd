package testgraph

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	searchBackend = "index.search.backend"
	searchAddress = "index.search.hostname"
	searchPrefix  = "index.search.index-name"
)

// SearchURL returns the address of the OpenSearch that tests share, as in http://127.0.0.1:9250.
// It waits for that server, which `make test` starts while it compiles the tests.
func SearchURL() (string, error) { return awaitSearch() }

var awaitSearch = sync.OnceValues(func() (string, error) {
	const advice = "this needs the OpenSearch that `make test` starts, or JGLOAD_TEST_SEARCH"
	shared := Search{URL: os.Getenv("JGLOAD_TEST_SEARCH")}
	if shared.URL == "" {
		return "", errors.New(advice)
	}
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		err := shared.Do(context.Background(), http.MethodGet, "/_cluster/health", nil, nil)
		if err == nil {
			return shared.URL, nil
		}
		if time.Now().After(deadline) {
			return "", fmt.Errorf("%s: %w", advice, err)
		}
	}
})

// SearchSettings give a graph the backend `search`, in the server at an address such as http://127.0.0.1:9250.
// The names of its indexes start with the graph's name, and Drop removes them.
func SearchSettings(address string) []string {
	return []string{
		searchBackend + "=elasticsearch",
		searchAddress + "=" + strings.TrimPrefix(address, "http://"),
		"index.search.elasticsearch.create.sleep=0",
		"index.search.elasticsearch.create.ext.number_of_replicas=0",
	}
}

// NewSearch is New with the backend `search` in the OpenSearch that tests share.
func NewSearch(t testing.TB, settings ...string) *Graph {
	t.Helper()
	address, err := SearchURL()
	if err != nil {
		t.Fatal(err)
	}
	return NewSearchAt(t, address, settings...)
}

// NewSearchAt is NewSearch with another search server, which must ask for no login and run when the test ends.
func NewSearchAt(t testing.TB, address string, settings ...string) *Graph {
	t.Helper()
	return New(t, append(SearchSettings(address), settings...)...)
}

// Search is a graph's part of a search server. Its methods go there directly, and JanusGraph learns nothing of them.
// They take the name that a mixed index has in the graph.
type Search struct {
	URL    string // a test whose graph goes through a proxy or a front may set this to the server behind it
	Prefix string // of the names of the graph's indexes
}

// searchOf returns nil if the settings name no search server. Otherwise it gives them a prefix, unless they have one.
func searchOf(name string, settings map[string]string) *Search {
	if settings[searchBackend] != "elasticsearch" {
		return nil
	}
	settings[searchPrefix] = cmp.Or(settings[searchPrefix], name)
	return &Search{URL: "http://" + settings[searchAddress], Prefix: settings[searchPrefix]}
}

// Index returns the name that a mixed index has in the server.
func (s *Search) Index(mixed string) string { return s.Prefix + "_" + strings.ToLower(mixed) }

// Documents refreshes an index, and returns all its documents by their ids. Numbers are of the type json.Number.
func (s *Search) Documents(t testing.TB, mixed string) map[string]map[string]any {
	t.Helper()
	index := "/" + url.PathEscape(s.Index(mixed))
	s.Request(t, http.MethodPost, index+"/_refresh", nil, nil)
	documents := map[string]map[string]any{}
	var page struct {
		Scroll string `json:"_scroll_id"`
		Hits   struct {
			Hits []struct {
				ID     string         `json:"_id"`
				Source map[string]any `json:"_source"`
			}
		}
	}
	s.Request(t, http.MethodPost, index+"/_search?scroll=5m&size=5000&sort=_doc", nil, &page)
	for len(page.Hits.Hits) > 0 {
		for _, hit := range page.Hits.Hits {
			documents[hit.ID] = hit.Source
		}
		page.Hits.Hits = nil // or the decoder would add to the maps of the last page
		s.Request(t, http.MethodPost, "/_search/scroll", map[string]any{"scroll": "5m", "scroll_id": page.Scroll}, &page)
	}
	s.Request(t, http.MethodDelete, "/_search/scroll", map[string]any{"scroll_id": page.Scroll}, nil)
	return documents
}

// Put adds or replaces a document, and makes it searchable.
func (s *Search) Put(t testing.TB, mixed, id string, source map[string]any) {
	t.Helper()
	s.Request(t, http.MethodPut, s.documentPath(mixed, id), source, nil)
}

// Delete removes a document, which must exist, so that no search finds it.
func (s *Search) Delete(t testing.TB, mixed, id string) {
	t.Helper()
	s.Request(t, http.MethodDelete, s.documentPath(mixed, id), nil, nil)
}

func (s *Search) documentPath(mixed, id string) string {
	return "/" + url.PathEscape(s.Index(mixed)) + "/_doc/" + url.PathEscape(id) + "?refresh=true"
}

// Request is Do, and ends the test if that fails.
func (s *Search) Request(t testing.TB, method, path string, body, reply any) {
	t.Helper()
	if err := s.Do(context.Background(), method, path, body, reply); err != nil {
		t.Fatal(err)
	}
}

var errNotFound = errors.New("404 Not Found")

// Do sends the body as JSON, and decodes the answer into reply. Either may be nil. A []byte is sent as it is.
func (s *Search) Do(ctx context.Context, method, path string, body, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	sent, isReady := body.([]byte)
	if body != nil && !isReady {
		var err error
		if sent, err = json.Marshal(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, s.URL+path, bytes.NewReader(sent))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode == http.StatusNotFound:
		return fmt.Errorf("%s %s: %w: %s", method, request.URL, errNotFound, answer)
	case response.StatusCode >= http.StatusMultipleChoices:
		return fmt.Errorf("%s %s: %s: %s", method, request.URL, response.Status, answer)
	case reply == nil:
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(answer))
	decoder.UseNumber()
	return decoder.Decode(reply)
}

// Clear removes the graph's indexes, and the two scripts that JanusGraph stores for it.
func (s *Search) Clear() error {
	ctx := context.Background()
	var indexes map[string]any
	if err := s.Do(ctx, http.MethodGet, "/"+s.Prefix+"_*/_alias?expand_wildcards=all", nil, &indexes); err != nil {
		return err
	}
	paths := []string{"/_scripts/" + s.Prefix + "-add", "/_scripts/" + s.Prefix + "-del"}
	for index := range indexes {
		paths = append(paths, "/"+url.PathEscape(index))
	}
	for _, path := range paths {
		if err := s.Do(ctx, http.MethodDelete, path, nil, nil); err != nil && !errors.Is(err, errNotFound) {
			return err
		}
	}
	return nil
}
