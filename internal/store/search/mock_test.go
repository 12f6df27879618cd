package search

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"jgload/internal/store"
)

// reply is what a mock answers once. A status of 0 breaks the connection.
type reply struct {
	status int
	body   string
}

func ok(body string) reply { return reply{http.StatusOK, body} }

func fault(kind, reason string) string {
	return fmt.Sprintf(`"error":{"type":%q,"reason":%q}`, kind, reason)
}

func refusal(status int, kind, reason string) reply {
	return reply{status, "{" + fault(kind, reason) + "}"}
}

func item(action string, status int, more ...string) string {
	return fmt.Sprintf(`{%q:{%s}}`, action, strings.Join(append(more, fmt.Sprint(`"status":`, status)), ","))
}

func items(all ...string) reply { return ok(`{"items":[` + strings.Join(all, ",") + `]}`) }

const (
	allShards  = `"_shards":{"total":2,"successful":2,"failed":0}`
	theMapping = `"properties":{"the":{"properties":{"age":{"type":"integer"}}}}`
)

// described is the reply for the index, with more settings and another mapping.
func described(settings, mapping string) reply {
	return ok(`{"g_people":{"settings":{` + settings + `"index.uuid":"u1"},"mappings":{` + mapping + `}}}`)
}

// mock is a search server with the index g_people, and the JanusGraph that uses it.
type mock struct {
	*httptest.Server
	t       *testing.T
	known   store.SearchBackend
	servers *Servers

	mu sync.Mutex
	// scripts has the next replies of each kind of request. After those, all goes well.
	scripts   map[string][]reply
	requests  map[string][]string // the bodies of each kind
	notices   []string
	mostBytes int // of a bulk request, or 0
}

func newMock(t *testing.T) *mock {
	m := &mock{t: t, scripts: map[string][]reply{}, requests: map[string][]string{}}
	m.Server = httptest.NewServer(m)
	t.Cleanup(m.Close)
	m.known = store.SearchBackend{Hosts: []string{m.Listener.Addr().String()}, Index: "g_people", Identity: "u1"}
	m.servers = &Servers{Backends: m, RetryFor: time.Minute, Notice: func(text string) { m.notices = append(m.notices, text) }}
	t.Cleanup(m.servers.Close)
	return m
}

func (m *mock) Describe(context.Context, string, string) (store.SearchBackend, error) {
	return m.known, nil
}

func (m *mock) script(kind string, replies ...reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scripts[kind] = replies
}

func (m *mock) got(kind string) []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests[kind]
}

func (m *mock) open() (store.SearchIndex, error) {
	return m.servers.open(m.t.Context(), "search", "People", map[string]string{"the.age": "integer"})
}

// opened forgets the requests that it took.
func (m *mock) opened() store.SearchIndex {
	m.t.Helper()
	ix, err := m.open()
	Must(m.t, err)
	m.mu.Lock()
	defer m.mu.Unlock()
	clear(m.requests)
	return ix
}

func kindOf(r *http.Request) string {
	switch {
	case strings.Contains(r.URL.RawQuery, "uuid"):
		return "identity"
	case r.URL.Query().Has("scroll"):
		return "first page"
	case r.Method == http.MethodDelete:
		return "clear"
	}
	return path.Base(r.URL.Path)
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	m.mu.Lock()
	defer m.mu.Unlock()
	kind := kindOf(r)
	m.requests[kind] = append(m.requests[kind], string(body))
	answer := m.usual(kind, body)
	if script := m.scripts[kind]; len(script) > 0 {
		answer, m.scripts[kind] = script[0], script[1:]
	}
	if answer.status == 0 {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Location", m.URL+"/elsewhere")
	w.WriteHeader(answer.status)
	fmt.Fprint(w, answer.body)
}

func (m *mock) usual(kind string, body []byte) reply {
	switch kind {
	case "identity":
		return ok(`{"g_people":{"settings":{"index":{"uuid":"u1"}}}}`)
	case "g_people":
		return described("", theMapping)
	case "_bulk":
		if len(body) > cmp.Or(m.mostBytes, len(body)) {
			return reply{http.StatusRequestEntityTooLarge, ""}
		}
		var done []string
		for line := range strings.Lines(string(body)) {
			if action := strings.Split(line+`"`, `"`)[1]; action == "index" || action == "delete" {
				done = append(done, item(action, http.StatusOK))
			}
		}
		return items(done...)
	case "_mget":
		var asked struct{ IDs []string }
		_ = json.Unmarshal(body, &asked)
		return ok(`{"docs":[{"found":false,"_id":"` + strings.Join(asked.IDs, `"},{"found":false,"_id":"`) + `"}]}`)
	}
	return ok("{" + allShards + "}")
}

// These three serve the tests on real servers too.

func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func WantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func Aged(vertex uint64, age any) store.Document {
	return store.Document{Element: store.Element{Vertex: vertex}, Source: fmt.Appendf(nil, `{"the.age":%v}`, age)}
}
