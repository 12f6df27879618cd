//go:build long

package acceptance

import (
	"os"
	"testing"
)

const notesDelta = `
sources:
  - file: FILE
    vertices:
      note: {key: {column: id}, properties: [text], action: {column: op, delete: D}}`

func TestAKilledDeltaKeepsMixedIndexesRight(t *testing.T) { eachBackend(t, killDeltasOfNotes) }

// The first note has all the edges.
func killDeltasOfNotes(t *testing.T, newSearchGraph searchBackend) {
	g := newSearchGraph(t)
	g.applySchema(notesSchema + searchIndexes)
	for name, engine := range map[string][]string{"g": byGremlin, "c": with(byCQL, "--reindex"), "s": with(byStream, "--reindex")} {
		g.dropEverything()
		g.load(0, g.notes(name, 30)...)
		rows := []string{"op,id,text", "D," + name + "0,", "D," + name + "1,", "I," + name + "1,a note"}
		for _, key := range []string{"u", "v", "w", "x", "y", "z"} {
			rows = append(rows, "I,"+key+",a note")
		}
		job := with(g.jobFile(notesDelta, g.file(name+".csv", rows...)), engine...)
		g.start(loadCommand(with(job, "--rate", "1"))...).signalWhen(os.Kill, g.rawTables().ledgerHas(`"state":"writing"`)).exits(-1)
		g.load(0, job...).deletes(deletions{2, 0}, deletions{30, 0})
		g.answers(searchNotes, "35 0")
		g.answers("[g.V().count().next(), g.E().count().next()]", "35 0")
		g.run(0, "verify")
	}
}
