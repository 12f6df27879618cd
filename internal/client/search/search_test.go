package search

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"es1":                      "https://es1:9201",
		" es1:9300":                "https://es1:9300",
		"::1":                      "https://[::1]:9201",
		"[::1]":                    "https://[::1]:9201",
		"[::1]:9300":               "https://[::1]:9300",
		"http://es1":               "http://es1",
		"HTTPS://es1:9300/search/": "https://es1:9300/search",
	} {
		if urls, err := ParseAddresses([]string{address}, 9201, true); err != nil || urls[0].String() != want {
			t.Errorf("%q is read as %v (%v), want %s", address, urls, err, want)
		}
	}
	for _, list := range []string{
		"", "es1:port", "es1:70000", "ws://es1", "http://", "http://es1?key=secret",
		"http://ann:secret@es1", "ann:secret@es1", "http://ann:secret,more@es1", "http://ann:secret/%@es1",
	} {
		if _, err := ParseAddresses(strings.Split(list, ","), 9200, false); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gives the error %v, want one without the secret", list, err)
		}
	}
}

func FuzzAddresses(f *testing.F) {
	for _, seed := range []string{"es1", "::1", "[::1]:1", "https://es1/a", "a:b@c", "fe80::1%eth0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		urls, err := ParseAddresses([]string{address}, 9200, false)
		if err == nil && (urls[0].User != nil || urls[0].Hostname() == "" || urls[0].RawQuery != "") {
			t.Errorf("%q is read as %v", address, urls[0])
		}
	})
}

func TestAStalledServerIsGivenUp(t *testing.T) {
	released := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			fmt.Fprint(w, `{"cluster_uuid":"c"}`)
			return
		}
		fmt.Fprint(w, `{"items":[`)
		w.(http.Flusher).Flush()
		<-released
	}))
	defer server.Close()
	defer close(released)
	urls, _ := ParseAddresses([]string{server.URL}, 0, false)
	config := Config{URLs: urls, RetryFor: time.Nanosecond, Notice: func(string) {}}
	accept := func(string, Identity) error { return nil }
	client, err := Connect(t.Context(), config, "", accept)
	if err != nil {
		t.Fatal(err)
	}
	config.Timeout = 20 * time.Millisecond
	client.config.Timeout = config.Timeout
	_, atFirst := Connect(t.Context(), config, "people", accept)
	later := client.Bulk(t.Context(), "people", []Action{{ID: []byte("1")}}, nil)
	for _, err := range []error{atFirst, later} {
		if err == nil || !strings.Contains(err.Error(), "no answer within 20ms") {
			t.Errorf("got %v, want a timeout", err)
		}
	}
}
