//go:build servers

package acceptance

import (
	"strings"
	"testing"
)

// With two partitions, the server takes ids from the one that the loader does.
func TestGraphsWithOtherSettings(t *testing.T) {
	t.Parallel()
	const mode, tag, tagBits = "ids.authority.conflict-avoidance-mode=", "ids.authority.conflict-avoidance-tag=", "ids.authority.conflict-avoidance-tag-bits="
	for i, settings := range [][]string{
		{mode + "GLOBAL_AUTO", tagBits + "1", "ids.authority.randomized-conflict-avoidance-retries=1", "graph.timestamps=NANO", "cluster.max-partitions=2"},
		{mode + "LOCAL_MANUAL", tag + "5", "ids.store-name=titan_ids", "graph.assign-timestamp=false", "cluster.max-partitions=2"},
		{mode + "GLOBAL_MANUAL", tag + "65535", tagBits + "16", "graph.timestamps=MILLI", "cluster.max-partitions=1024"},
		{tagBits + "0", "cluster.max-partitions=65536"},
	} {
		if !long && i > 1 {
			continue
		}
		route := [][]string{byImport, byCQL, byStream}[i%3]
		t.Run(route[len(route)-1]+" "+strings.Join(settings, " "), func(t *testing.T) {
			t.Parallel()
			g, m := newGraph(t, with(settings, "ids.num-partitions=4")...), fullModel()
			// JanusGraph orders a LIST by id, and with random tags its own ids do not grow with time.
			g.sortLists = settings[0] == mode+"GLOBAL_AUTO"
			g.load(0, with(m.writeNeptune(g), route...)...)
			g.equalsAPI(m)
		})
	}
}
