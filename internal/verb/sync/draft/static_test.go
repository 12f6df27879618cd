package draft

import (
	"testing"

	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/stage/mapping"
	"jgload/internal/verb/sync/facts"
	"jgload/schema"
)

// A mapping without a label finds vertices of any label, and so static ones too.
func TestAStaticVertexTakesNoValueAndNoEdge(t *testing.T) {
	key := &janus.RelationType{Name: "key", Type: schema.String, Cardinality: "SINGLE"}
	d := New(Config{Mapping: &facts.Mapping{Mapping: &mapping.Mapping{Slots: []*mapping.Slot{{Name: key.Name, Type: key.Type, Key: key}}}}})
	plain := &vertex{name: facts.Name{Key: "plain"}, state: storedState(4104, nil)}
	static := &vertex{name: facts.Name{Key: "static"}, state: storedState(janus.InNamespace(8200, janus.StaticIDs), nil)}
	if err := d.vertices.give(t.Context(), static, []janus.Property{{Key: key}}); !rules.IsViolation(err) {
		t.Errorf("a value gives %v", err)
	}
	if err := d.vertices.give(t.Context(), static, nil); err != nil {
		t.Errorf("a row that only names it gives %v", err)
	}
	for _, ends := range [][2]*vertex{{plain, static}, {static, plain}, {plain, plain}} {
		from, to := ends[0], ends[1]
		l := facts.Link{From: facts.Mention{Name: from.name}, To: facts.Mention{Name: to.name}}
		err := d.edges.check(l, pairKey{&janus.RelationType{Multiplicity: "MULTI"}, from.id, to.id})
		if rules.IsViolation(err) != (from != to) {
			t.Errorf("an edge from %s to %s gives %v", from.name.Key, to.name.Key, err)
		}
	}
}
