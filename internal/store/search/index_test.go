package search

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"jgload/internal/store"
)

var (
	threeChanges = []store.Document{Aged(1, 10), Aged(2, 20), {Element: store.Element{Vertex: 3}}}
	created      = item("index", 201)
	removed      = item("delete", 200)
)

const (
	secondChange = `{"index":{"_id":"2"}}` + "\n" + `{"the.age":20}` + "\n"
	allChanges   = `{"index":{"_id":"1"}}` + "\n" + `{"the.age":10}` + "\n" + secondChange + `{"delete":{"_id":"3"}}` + "\n"
)

func TestWriteRepeatsOnlyWhatMayPass(t *testing.T) {
	busy := item("index", 429, fault("rejected_execution_exception", "the queue is full"))
	noShard := item("index", 503, fault("unavailable_shards_exception", "primary shard is not active"))
	for name, c := range map[string]struct {
		replies []reply
		resent  []string
	}{
		"nothing to remove": {[]reply{items(created, created, item("delete", 404))}, nil},
		"a busy server":     {[]reply{{429, ""}, {429, ""}}, []string{allChanges, allChanges}},
		"a busy shard":      {[]reply{items(created, busy, removed), items(noShard)}, []string{secondChange, secondChange}},
		"a proxy":           {[]reply{{502, "<html>"}, {504, ""}}, []string{allChanges, allChanges}},
		"a restart":         {[]reply{{}, refusal(503, "cluster_block_exception", "state not recovered")}, []string{allChanges, allChanges}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMock(t)
			ix := m.opened()
			m.script("_bulk", c.replies...)
			Must(t, ix.Write(t.Context(), threeChanges))
			if got, want := m.got("_bulk"), append([]string{allChanges}, c.resent...); !slices.Equal(got, want) {
				t.Errorf("sent %q, want %q", got, want)
			}
			if len(m.notices) != min(len(c.resent), 1) {
				t.Errorf("the notices are %q", m.notices)
			}
		})
	}
}

func TestWriteFailsForEachItemThatIsNotDone(t *testing.T) {
	second := func(status int, fault string) reply { return items(created, item("index", status, fault), removed) }
	for name, c := range map[string]struct {
		reply       reply
		class, says string
	}{
		"too few items":  {items(created, created), "failure", "3 actions has 2 items"},
		"no items":       {ok(`{}`), "failure", "has 0 items"},
		"half a reply":   {ok(`{"items":[` + created), "failure", "not that of Elasticsearch"},
		"another action": {items(created, removed, removed), "failure", "document 2"},
		"a bare 404":     {items(created, item("index", 404), removed), "failure", "404"},
		"no index":       {items(created, created, item("delete", 404, fault("index_not_found_exception", ""))), "failure", "index_not_found"},
		"a closed index": {second(400, fault("index_closed_exception", "closed")), "failure", "closed"},
		"a full disk":    {second(429, fullDisk), "failure", "disk is full"},
		"a block":        {second(403, fault("cluster_block_exception", "index write (api)")), "failure", "lift that block"},
		"a bad value":    {second(400, fault("document_parsing_exception", "out of range")), "documents", "document 2: document_parsing"},
		"a long term":    {second(400, fault("illegal_argument_exception", "immense term in field=a")), "documents", "immense"},
		"a bad request":  {refusal(400, "illegal_argument_exception", "unknown field"), "failure", "unknown field"},
		"a new password": {reply{401, ""}, "refusal", "--search-user"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMock(t)
			ix := m.opened()
			m.script("_bulk", c.reply)
			wantClass(t, ix.Write(t.Context(), threeChanges), c.class, c.says, m.URL)
		})
	}
}

func TestWriteGivesUpOnlyOnAServerThatDoesNotGetOn(t *testing.T) {
	m := newMock(t)
	m.servers.RetryFor = time.Nanosecond
	ix := m.opened()
	busy := func(action string) string { return item(action, 429, fault("rejected_execution_exception", "")) }
	m.script("_bulk", items(created, busy("index"), busy("delete")), items(created, busy("delete")))
	Must(t, ix.Write(t.Context(), threeChanges))
	m.script("_bulk", slices.Repeat([]reply{{429, ""}}, 10)...)
	wantClass(t, ix.Write(t.Context(), threeChanges), "failure", m.URL, "429", "--retry-for")
}

func TestWriteSplitsWhatIsTooLarge(t *testing.T) {
	m := newMock(t)
	m.mostBytes = 300
	ix := m.opened()
	var documents []store.Document
	for i := range 30 {
		documents = append(documents, Aged(uint64(i+1), 100+i))
	}
	documents[7] = Aged(8, strings.Repeat("1", 300))
	refused, _ := errors.AsType[store.Refused](ix.Write(t.Context(), documents))
	if len(refused) != 1 || refused[0].Vertex != 8 {
		t.Errorf("refused %v, want only vertex 8", refused)
	}
	taken := strings.Join(slices.DeleteFunc(m.got("_bulk"), func(body string) bool { return len(body) > m.mostBytes }), "")
	for i, d := range documents {
		if count := strings.Count(taken, string(d.Source)); count != 1 && i != 7 {
			t.Errorf("%s was taken %d times", d.Source, count)
		}
	}
}

func TestACancelledWriteSendsNoMore(t *testing.T) {
	m := newMock(t)
	ctx, cancel := context.WithCancel(t.Context())
	m.servers.Notice = func(string) { cancel() }
	ix := m.opened()
	m.script("_bulk", reply{429, ""})
	for range 2 {
		if err := ix.Write(ctx, threeChanges); !errors.Is(err, context.Canceled) || len(m.got("_bulk")) != 1 {
			t.Errorf("got %v after %d requests, want the cancellation after 1", err, len(m.got("_bulk")))
		}
	}
}

func TestReadTakesNoFailureForAMissingDocument(t *testing.T) {
	docs := func(second string) reply { return ok(`{"docs":[{"_id":"1","found":false}` + second + `]}`) }
	m := newMock(t)
	ix := m.opened()
	var got []string
	read := func(replies ...reply) error {
		m.script("_mget", replies...)
		return ix.Read(t.Context(), []store.Element{{Vertex: 1}, {Vertex: 2}}, func(i int, source []byte) error {
			got = append(got, fmt.Sprintf("%d %s", i, source))
			return nil
		})
	}
	WantError(t, read(docs(``)), "has 1 items")
	WantError(t, read(docs(`,{"_id":"2",`+fault("index_not_found_exception", "")+`}`)), "index_not_found", m.URL)
	WantError(t, read(docs(`,{"_id":"2","found":true}`)), "without its source")
	WantError(t, read(docs(`,{"_id":"3","found":false}`)), "not that of Elasticsearch")
	Must(t, read(docs(`,{"_id":"2",`+fault("no_shard_available_action_exception", "")+`}`), docs(`,{"_id":"2","found":true,"_source":{}}`)))
	if !slices.Equal(got, []string{"1 {}"}) {
		t.Errorf("read %q", got)
	}
}

func TestListIsWholeOrFails(t *testing.T) {
	page := func(head, id string) reply {
		return ok(`{"_scroll_id":"s1",` + head + `,"hits":{"total":{"value":2},"hits":[{"_id":"` + id + `","_source":{}}]}}`)
	}
	const failedShard = `"_shards":{"total":2,"successful":1,"failed":1,"failures":[{"reason":{"type":"search_context_missing_exception"}}]}`
	for says, rest := range map[string][]reply{
		"":                       {{429, ""}, page(allShards, "2")},
		"broke off after 1 of 2": {refusal(404, "search_phase_execution_exception", "all shards failed")},
		"search_context_missing": {page(failedShard, "2")},
		"ran out of time":        {page(`"timed_out":true,`+allShards, "2")},
		"listed 1 of 2":          {{}}, // the server moves on, and its reply is lost
	} {
		m := newMock(t)
		ix := m.opened()
		m.script("first page", page(allShards, "1"))
		m.script("scroll", rest...)
		var listed []uint64
		err := ix.List(t.Context(), func(d store.Document) error {
			listed = append(listed, d.Vertex)
			return nil
		})
		if says != "" {
			WantError(t, err, says, m.URL)
		} else if err != nil || !slices.Equal(listed, []uint64{1, 2}) {
			t.Errorf("listed %v, with the error %v", listed, err)
		}
		if cleared := m.got("clear"); !slices.Equal(cleared, []string{`{"scroll_id":"s1"}`}) {
			t.Errorf("cleared %q", cleared)
		}
	}
}

func TestListTakesFewLargeDocumentsAtOnce(t *testing.T) {
	for bytes, want := range map[int]string{10: `"size":1000,`, 100_000: `"size":41,`} {
		m := newMock(t)
		ix := m.opened()
		page := ok(`{` + allShards + `,"hits":{"total":{"value":1},"hits":[{"_id":"1","_source":{"a":"` + strings.Repeat("x", bytes) + `"}}]}}`)
		m.script("_search", page, page)
		m.script("first page", page)
		Must(t, ix.List(t.Context(), func(store.Document) error { return nil }))
		if asked := m.got("first page")[0]; !strings.Contains(asked, want) {
			t.Errorf("for documents of %d bytes it asked %s", bytes, asked)
		}
	}
}

func TestPublishNeedsEveryShard(t *testing.T) {
	for kind, shards := range map[string]string{
		"_refresh": `{"total":2,"successful":1,"failed":1}`,
		"_search":  `{"total":2,"successful":1,"failed":0}`,
	} {
		m := newMock(t)
		m.servers.RetryFor = time.Nanosecond
		ix := m.opened()
		m.script(kind, slices.Repeat([]reply{ok(`{"_shards":` + shards + `}`)}, 10)...)
		WantError(t, ix.Publish(t.Context()), m.URL, "1 of 2 have answered")
	}
}

func TestPublishFailsIfAnAsyncTranslogMayHaveLostAWrite(t *testing.T) {
	for name, c := range map[string]struct {
		durability    string
		before, after func(*mock)
		fails         bool
	}{
		"no break":               {"async", nil, nil, false},
		"a busy server":          {"async", nil, func(m *mock) { m.script("_refresh", reply{429, ""}) }, false},
		"a break before writing": {"async", func(m *mock) { m.script("_mget", reply{}) }, nil, false},
		"a durable index":        {"request", nil, func(m *mock) { m.script("_refresh", reply{}) }, false},
		"a break behind a proxy": {"async", nil, func(m *mock) { m.script("_refresh", reply{502, ""}) }, true},
		"a break while idle":     {"ASYNC", nil, func(m *mock) { m.CloseClientConnections() }, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMock(t)
			m.script("g_people", described(`"index.translog.durability":"`+c.durability+`",`, theMapping))
			if c.before != nil {
				c.before(m)
			}
			ix := m.opened()
			Must(t, ix.Write(t.Context(), threeChanges))
			if c.after != nil {
				c.after(m)
			}
			if err := ix.Publish(t.Context()); c.fails {
				WantError(t, err, "durability=async", "run the same command again")
			} else {
				Must(t, err)
			}
		})
	}
}
