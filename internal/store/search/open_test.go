package search

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jgload/internal/client/access"
	"jgload/internal/store"
	"jgload/internal/work"
)

func is[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}

// classOf says what an error does to a job.
func classOf(err error) string {
	switch {
	case err == nil:
		return "none"
	case is[store.Uncovered](err):
		return "uncovered"
	case is[store.Refused](err):
		return "documents"
	case is[*access.Error](err), is[*work.Refusal](err):
		return "refusal"
	}
	return "failure"
}

func wantClass(t *testing.T, err error, class string, parts ...string) {
	t.Helper()
	if got := classOf(err); got != class {
		t.Errorf("the error %v is of the class %s, want %s", err, got, class)
	}
	WantError(t, err, parts...)
}

var (
	noIndex   = refusal(404, "index_not_found_exception", "no such index")
	forbidden = refusal(403, "security_exception", "no permissions for [this]")
	fullDisk  = fault("cluster_block_exception", "blocked by: [TOO_MANY_REQUESTS/12/disk usage exceeded flood-stage watermark]")
)

func TestWhatOpenMakesOfAReply(t *testing.T) {
	conflict := item("index", 409, fault("version_conflict_engine_exception", ""))
	noRemoval := item("delete", 403, fault("security_exception", "no permissions for [delete]"))
	nested := strings.Replace(theMapping, `"the":{`, `"the":{"type":"nested",`, 1)
	aliased := func(alias string) reply {
		return ok(`{"v2":{"aliases":{"g_people":` + alias + `},"settings":{"index.uuid":"u1"},"mappings":{` + theMapping + `}}}`)
	}
	for name, c := range map[string]struct {
		kind        string
		reply       reply
		class, says string
	}{
		"no login":       {"identity", reply{401, "Unauthorized"}, "refusal", "--search-user"},
		"no privilege":   {"identity", forbidden, "refusal", "no permissions for [this]"},
		"a redirect":     {"identity", reply{307, ""}, "refusal", "no redirect"},
		"not up yet":     {"identity", reply{503, ""}, "failure", "--search none"},
		"a web server":   {"identity", ok("<html>"), "failure", "not that of Elasticsearch"},
		"no such page":   {"identity", reply{404, "<html>"}, "failure", "404"},
		"another uuid":   {"identity", ok(`{"g_people":{"settings":{"index":{"uuid":"u2"}}}}`), "refusal", "another cluster"},
		"only theirs":    {"identity", noIndex, "refusal", "another cluster"},
		"read-only":      {"_bulk", forbidden, "refusal", "--search-user"},
		"cannot remove":  {"_bulk", items(conflict, noRemoval), "refusal", "[delete]"},
		"a full disk":    {"_bulk", items(item("index", 429, fullDisk), noRemoval), "failure", "disk is full"},
		"cannot read":    {"_mget", forbidden, "refusal", "reading"},
		"cannot refresh": {"_refresh", forbidden, "refusal", "refreshing"},

		"an alias":        {"g_people", aliased(`{}`), "none", ""},
		"a filter":        {"g_people", aliased(`{"filter":{"match_all":{}}}`), "uncovered", "filter"},
		"a wide alias":    {"g_people", ok(`{"v1":{},"v2":{}}`), "uncovered", "alias for 2 indexes"},
		"a flat name":     {"g_people", described("", `"properties":{"the.age":{"type":"integer"}}`), "none", ""},
		"another type":    {"g_people", described("", `"properties":{"the.age":{"type":"long"}}`), "uncovered", "as long"},
		"nested":          {"g_people", described("", nested), "uncovered", "nothing"},
		"no source":       {"g_people", described("", `"_source":{"enabled":false},`+theMapping), "uncovered", "_source"},
		"a pruned source": {"g_people", described("", `"_source":{"excludes":["a"]},`+theMapping), "uncovered", "_source"},
		"a made-up one":   {"g_people", described(`"index.mapping.source.mode":"SYNTHETIC",`, theMapping), "uncovered", "_source"},
		"routing":         {"g_people", described("", `"_routing":{"required":true},`+theMapping), "uncovered", "routing"},
		"no pipeline":     {"g_people", described(`"index.default_pipeline":"_none",`, theMapping), "none", ""},
		"a pipeline":      {"g_people", described(`"index.default_pipeline":"p",`, theMapping), "uncovered", "default_pipeline"},
		"a final one":     {"g_people", described(`"index.final_pipeline":"p",`, theMapping), "uncovered", "final_pipeline"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMock(t)
			m.script(c.kind, c.reply) // A second attempt would succeed.
			_, err := m.open()
			if c.class == "none" {
				Must(t, err)
				return
			}
			wantClass(t, err, c.class, c.says, m.URL)
			if followed := m.got("elsewhere"); len(followed) > 0 {
				t.Error("a redirect was followed")
			}
		})
	}
}

func TestWhatOpenMakesOfJanusGraphsSettings(t *testing.T) {
	for name, c := range map[string]struct {
		change      func(*mock)
		class, says string
	}{
		"mapping types":  {func(m *mock) { m.known.HasMappingTypes = true }, "uncovered", "Elasticsearch 6"},
		"a pipeline":     {func(m *mock) { m.known.HasPipeline = true }, "uncovered", "ingest-pipeline"},
		"a custom login": {func(m *mock) { m.known.HasCustomLogin = true }, "uncovered", "custom"},
		"no answer":      {func(m *mock) { m.known.Failure, m.known.HasPipeline = "refused", true }, "failure", "JanusGraph cannot use"},
		"TLS":            {func(m *mock) { m.known.TLS = true }, "refusal", "does not speak TLS"},
		"TLS for http": {func(m *mock) { m.servers.Address = Address{URLs: []string{m.URL}, Access: access.Options{TLS: true}} },
			"refusal", "https://"},
		"no index": {func(m *mock) {
			m.known.Identity = ""
			m.script("identity", noIndex)
			m.script("g_people", noIndex)
		}, "refusal", "jgload schema drop"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMock(t)
			c.change(m)
			_, err := m.open()
			wantClass(t, err, c.class, c.says)
			if sent := m.got("_bulk"); len(sent) > 0 {
				t.Errorf("sent %q", sent)
			}
		})
	}
}

func TestReachComparesTheClusters(t *testing.T) {
	m := newMock(t)
	m.known.Index, m.known.Identity = "", "c1"
	m.script("identity", ok(`{"cluster_uuid":"c1"}`), ok(`{"cluster_uuid":"c2"}`), reply{})
	Must(t, m.servers.Reach(t.Context(), "search"))
	wantClass(t, m.servers.Reach(t.Context(), "search"), "refusal", m.URL, "another cluster")
	wantClass(t, m.servers.Reach(t.Context(), "search"), "failure", m.URL, "set it with --search", "--search none")
}

func TestAReaderNeedNotBeAllowedToWrite(t *testing.T) {
	m := newMock(t)
	m.servers.OnlyReads = true
	m.script("_bulk", forbidden)
	m.opened()
}

func TestHostsTakeTurnsOnceTheyAreProved(t *testing.T) {
	m, second, away := newMock(t), newMock(t), newMock(t)
	m.servers.Address.URLs = []string{away.URL, m.URL, second.URL}
	away.script("identity", reply{})
	ix := m.opened()
	write := func() {
		for range 4 {
			Must(t, ix.Write(t.Context(), []store.Document{Aged(1, 1)}))
		}
	}
	counts := func() string { return fmt.Sprint(len(m.got("_bulk")), len(away.got("_bulk"))) }
	write()
	if got := counts(); got != "2 0" || len(m.notices) != 1 || !strings.Contains(m.notices[0], away.URL) {
		t.Errorf("a host that is there and one that is away got %s of 4 requests, with the notices %q", got, m.notices)
	}
	second.script("_bulk", reply{})
	write()
	if got := counts(); got != "6 0" {
		t.Errorf("after another host has failed, they have got %s of 8 requests", got)
	}

	away.script("identity", noIndex)
	_, err := m.open()
	wantClass(t, err, "refusal", away.URL, "another cluster")
}

func TestFlagsComeBeforeTheFileAndThatBeforeTheServer(t *testing.T) {
	known := store.SearchBackend{Hosts: []string{"a", "b:9300"}, Port: 9201}
	const (
		login = "index.x.elasticsearch.http.auth.type=basic\nindex.x.elasticsearch.http.auth.basic.username=ann\n" +
			"index.x.elasticsearch.http.auth.basic.password=pw\n"
		tls = "index.x.elasticsearch.ssl.enabled=true\n"
	)
	for _, c := range []struct {
		file  string
		given Address
		want  string
	}{
		{"index.y.hostname=c", Address{}, "[http://a:9201 http://b:9300] :"},
		{"", Address{Access: access.Options{CAFile: "ca.pem"}}, "[https://a:9201 https://b:9300] :"},
		{"index.x.hostname=c, d\nindex.x.port=1\n" + login + tls, Address{}, "[https://c:1 https://d:1] ann:pw"},
		{"index.x.hostname=c\n" + login + tls, Address{URLs: []string{"e"}, Access: access.Options{User: "bob"}}, "[https://e:9201] bob:"},
		{"index.x.port=many", Address{}, "index.x.port=many; expected a number"},
		{tls + "index.x.elasticsearch.ssl.truststore.location=t.jks", Address{}, "--search-ca"},
		{tls + "index.x.elasticsearch.ssl.keystore.location=k.jks", Address{}, "--search-cert and --search-key"},
	} {
		c.given.GraphConfig = filepath.Join(t.TempDir(), "graph.properties")
		Must(t, os.WriteFile(c.given.GraphConfig, []byte(c.file), 0o600))
		config, err := locate("x", known, c.given)
		got := fmt.Sprintf("%v %s:%s", config.URLs, config.Access.User, config.Access.Password)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasSuffix(got, c.want) {
			t.Errorf("%q with %+v gives %s, want %s", c.file, c.given, got, c.want)
		}
	}
}
