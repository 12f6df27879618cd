//go:build long

package acceptance

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"jgload/internal/testing/testservers"
)

func TestAServerThatIsSetUpOtherwise(t *testing.T) {
	clockFile := filepath.Join(t.TempDir(), "clock")
	setClock := func(offset time.Duration) {
		must(t, os.WriteFile(clockFile, fmt.Appendf(nil, "%+f\n", offset.Seconds()), 0o600))
	}
	setClock(0)
	server := testservers.StartJanusGraph(t, testservers.JanusGraphOptions{
		Settings: testservers.StartCassandra(t, testservers.CassandraOptions{}).GraphSettings(),
		YAML:     map[string]any{"maxContentLength": 32 << 10},
		Env: []string{"LD_PRELOAD=" + libfaketime(t), "FAKETIME_TIMESTAMP_FILE=" + clockFile, "FAKETIME_CACHE_DURATION=1",
			"FAKETIME_DONT_FAKE_MONOTONIC=1", "FAKETIME_FORCE_MONOTONIC_FIX=0"},
	})
	// The clocks may differ by half of this, and the load is over sooner after its timestamp.
	g := graphAt(t, server.URL, "ids.authority.wait-time=8000")
	g.applySchema(chainSchema)
	shiftClock := func(offset time.Duration) {
		setClock(offset)
		time.Sleep(2 * time.Second) // for libfaketime's cache
	}
	input := g.file("v.csv", "~id,~label,name", "1,item,loaded")

	g.subtest("a clock that is far off is refused", func(sub *graph) {
		for offset, side := range map[time.Duration]string{5 * time.Minute: "behind", -5 * time.Minute: "ahead of", -6 * time.Second: "ahead of"} {
			shiftClock(offset)
			sub.load(2, filepath.Join(g.dir, input)).says("clock", side)
		}
		sub.holds()
	})
	g.subtest("a clock that is a little behind loses no write", func(sub *graph) {
		shiftClock(-3 * time.Second)
		sub.load(0, filepath.Join(g.dir, input))
		sub.query("g.V().has(keyProperty, 1).drop().iterate()")
		sub.holds()
	})
	g.subtest("a request above its limit names the setting", func(g *graph) {
		lines := []string{"propertyKeys:"}
		for i := range 2000 {
			lines = append(lines, fmt.Sprintf("  k%.16x: {type: String}", sha256.Sum256(fmt.Append(nil, i))))
		}
		g.run(1, "schema", "apply", g.file("large.yaml", lines...)).says("maxContentLength")
	})
}

func libfaketime(t *testing.T) string {
	found, _ := filepath.Glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
	if len(found) == 0 {
		t.Fatal("this test needs libfaketime: sudo apt-get install libfaketime")
	}
	return found[0]
}
