//go:build servers

package acceptance

import (
	"fmt"
	"strings"
	"testing"
)

func TestTypesFromValues(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.subtest("numbers are numbers, and codes are text", func(g *graph) {
		args := []string{g.file("v.csv", "id,age,score,alive,born,seen,zip,phone,serial",
			"1,9,0.30000000000000004,True,1999-12-31,2024-01-31 08:30:15.000000001,007,+49301234,1234567890123456789012345",
			"2,31,inf,false,,2024-01-31,12,5,6")}
		g.load(0, args...).says("age Long", "seen Instant")
		for key, want := range map[string]string{defaultKey: "String", "age": "Long", "score": "Double", "alive": "Boolean",
			"born": "Date", "seen": "Instant", "zip": "String", "phone": "String", "serial": "String"} {
			g.declares(key, want+" SINGLE")
		}
		g.answers("g.V().values('age').max()", "31")
		g.answers("def v = g.V().has('alive', true).next(); ['score', 'seen', 'zip', 'phone', 'serial'].collect { v.value(it).toString() } + v.value('born').time",
			"0.30000000000000004 2024-01-31T08:30:15.000000001Z 007 +49301234 1234567890123456789012345 946598400000")
		g.untouched(func() { g.load(0, args...) })
	})
	g.subtest("a later file loses nothing to those types", func(g *graph) {
		g.untouched(func() {
			g.load(4, g.file("v.csv", "id,age", "3,040")).saysAt("v.csv:2:", "040", "--lossy")
			g.load(4, g.file("v.csv", "id,score", "3,9007199254740993")).saysAt("v.csv:2:", "digits")
			g.load(4, g.file("v.csv", "id,born", "3,2024-01-31T00:00:00.0001")).saysAt("v.csv:2:", "digits")
			g.load(0, "--dry-run", g.file("v.csv", "id,zip", "3,40")).says("zip", "stored as text", "--rename")
		})
	})
	g.rule("the ways out work", func(g *graph, gained func(...string)) {
		g.load(0, "--lossy", "--rename", "zip=zipNumber", g.file("v.csv", "id,age,zip", "3,040,40"))
		gained("vertex:3 age=40 zipNumber=40")
		g.declares("zipNumber", "Long SINGLE")
	})
	g.rule("a value beyond the sample", func(g *graph, gained func(...string)) {
		lines := []string{"id,late,wide:Float"}
		var want []string
		for i := range 3 {
			lines = append(lines, fmt.Sprintf("n%d,%d,0.5", i, i), strings.Repeat("\n", 1<<20))
			want = append(want, fmt.Sprintf("vertex:n%d late=%d.0 wide=0.5", i, i))
		}
		g.load(0, g.file("v.csv", append(lines, "last,2.5,1234567.89")...)).reports(counts{Created: 4}, counts{})
		gained(append(want, "vertex:last late=2.5 wide=1234567.89")...)
	})
	g.rule("1.0 is the key 1", func(g *graph, gained func(...string)) {
		g.load(0, g.file("v.csv", "id", "11", "12"), g.file("e.csv", "source,target", "11.0,12.0"))
		g.load(0, "--edge-list", g.file("e.txt", "13 14.0", "14 13.0"))
		gained("vertex:11", "vertex:12", "vertex:11 -link-> vertex:12",
			"vertex:13", "vertex:14", "vertex:13 -link-> vertex:14", "vertex:14 -link-> vertex:13")
	})
	g.subtest("a job that began with the keys as written is finished with them", func(g *graph) {
		before := g.snapshot()
		args := with(byCQL, "--edge-list", g.file("e.txt", "31 32.0", "32 31"))
		g.halfWrite(with(args, "--types", "text")...)
		g.load(2, args...).says("other options")
		g.load(0, with(args, "--types", "text")...)
		g.gained(before, "vertex:31", "vertex:32", "vertex:32.0", "vertex:31 -link-> vertex:32.0", "vertex:32 -link-> vertex:31")
	})
	g.rule("unless the keys are versions", func(g *graph, gained func(...string)) {
		g.load(0, g.file("v.csv", "id", "21", "21.0"), g.file("e.csv", "source,target", "21,21.0"))
		g.load(0, "--edge-list", g.file("e.txt", "22 22.0", "22.0 22.1"))
		gained("vertex:21", "vertex:21.0", "vertex:21 -link-> vertex:21.0",
			"vertex:22", "vertex:22.0", "vertex:22.1", "vertex:22 -link-> vertex:22.0", "vertex:22.0 -link-> vertex:22.1")
	})
}
