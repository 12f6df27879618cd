package export_test

import (
	"fmt"
	"testing"

	"jgload/internal/step/input"
	"jgload/internal/testing/graphtest"
	"jgload/internal/verb/load"
	"jgload/parsers"
)

// A LIST value has its id in its column, so it is doubled if a resumed job gives it another.
func TestARestoreResumesWithOtherWorkers(t *testing.T) {
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		rows := []string{"~id,visits:Int[]"}
		for i := range 40 {
			rows = append(rows, fmt.Sprintf("v%d,1;2", i))
		}
		in := input.Options{
			Key: "uid", SchemaFile: file(t, "schema.yaml", "propertyKeys: {visits: {type: Integer, cardinality: LIST}}"),
			Inputs: []parsers.Input{{Path: file(t, "v.csv", rows...)}},
		}
		_, err := load.Run(t.Context(), load.Options{Graph: g, Resources: g.Resources(), Input: in})
		must(t, err)
		dir, _ := exportOf(t, g, "")
		whole, err := restore(t, dir, input.Options{})
		must(t, err)

		copied := graphtest.New(t)
		opt := load.Options{Graph: copied, Resources: copied.Resources()}
		opt.Resources.Workers = 1
		copied.InterruptAfter(whole.Changes() / 2)
		if _, err := load.Restore(t.Context(), dir, opt); err == nil {
			t.Fatal("the restore was not interrupted")
		}
		opt.Resources.Workers = 4
		_, err = load.Restore(t.Context(), dir, opt)
		must(t, err)
		copied.Holds(t, "uid", g.Elements().Lines("uid")...)
	})
}
