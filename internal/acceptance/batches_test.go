//go:build servers

package acceptance

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func randomLetters(random *rand.Rand, n int) string {
	letters := make([]byte, n)
	for i := range letters {
		letters[i] = byte('a' + random.IntN(26))
	}
	return string(letters)
}

// Cassandra's stock limit on a batch is 50 KiB.
func TestCQLMixesTinyAndHugeValues(t *testing.T) {
	t.Parallel()
	g, random, lines := newGraph(t), rand.New(rand.NewPCG(1, 1)), []string{"~id,text"}
	for i := range 300 {
		lines = append(lines, fmt.Sprint(i, ",", randomLetters(random, []int{1 << 20, 10}[min(i%100, 1)])))
	}
	lines = append(lines, "300,"+randomLetters(random, 15<<20))
	g.load(3, with(byCQL, g.file("v.csv", lines...), "--max-errors", "1")...).reports(counts{Created: 300, Rejected: 1}, counts{})
	g.rejected("v.csv:302")
	g.answers("new TreeMap(g.V().values('text').toList().countBy { it.length() }).toString()", "[10:297, 1048576:3]")
}
