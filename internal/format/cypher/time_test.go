package cypher

import (
	"testing"
	"time"
)

func TestCypherTimes(t *testing.T) {
	for text, want := range map[string]string{
		"20150721": "2015-07-21T00:00:00Z", "2015-07": "2015-07-01T00:00:00Z", "2015": "2015-01-01T00:00:00Z", "2015W302": "2015-07-21T00:00:00Z",
		"2021-W01": "2021-01-04T00:00:00Z", "2015-Q2-60": "2015-05-30T00:00:00Z", "2015202T21+18:00": "2015-07-21T03:00:00Z",
		"2015-W30-2T214032.142Z": "2015-07-21T21:40:32.142Z", "2015-07-21T21:40-04[America/New_York]": "2015-07-22T01:40:00Z",
		"2015-02-30": "", "2015-13": "", "2015-366": "", "2021-W53": "", "2015-W30-8": "", "2015-Q2-92": "", "2015-01-01T24": "", "2015-01-01T10[Mars/Olympus]": "",
	} {
		at, ok := parseTime(text, time.UTC)
		if got := at.UTC().Format(time.RFC3339Nano); ok != (want != "") || ok && got != want {
			t.Errorf("%s: got %s, %v; want %q", text, got, ok, want)
		}
	}
}
