package query

import (
	"strings"
	"testing"
	"time"

	"jgload/internal/cli/exit"
	"jgload/internal/client/gremlin"

	"github.com/google/go-cmp/cmp"
)

func TestParseBind(t *testing.T) {
	for bind, want := range map[string]any{
		"v=": "", "v=a=b": "a=b", "v=true": true, "v=-12": int32(-12), "v=13000015838": int64(13000015838), "v=1.5": 1.5, "v=2.0": 2.0,
		"v=007": "007", "v=+1": "+1", "v=1.10": "1.10", "v=1e3": "1e3", "v=NaN": "NaN", "v=99999999999999999999": "99999999999999999999",
		"v:String=12": "12", "v:short=12": int16(12), "v:Float=1.10": float32(1.1), "v:Character=é": gremlin.Char("é"),
		"v:Instant=2020-01-02T03:04:05.5Z": gremlin.Instant{Time: time.Date(2020, 1, 2, 3, 4, 5, 5e8, time.UTC)},
	} {
		if name, got, err := parseBind(bind); name != "v" || err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: got %s=%#v, %v; want %#v", bind, name, got, err, want)
		}
	}
	for binds, want := range map[string]string{
		"v": "NAME=VALUE", "=1": "NAME=VALUE", "g=1": "another name", "class=1": "another name", "v=\xff": "UTF-8", "v=1 v=2": "twice",
		"v:Byte=128": "no Byte: value out of range", "v:Date=May": "2024-05-17", "v:UUID=1": "no UUID", "v:Character=ab": "one character", "v:int=1": "Integer",
	} {
		if _, err := ParseVariables(strings.Fields(binds)); !exit.IsUsage(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", binds, err, want)
		}
	}
}
