package mirror

import (
	"testing"

	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/stage/mapping"
	"jgload/schema"
)

// A mapping without a label finds vertices of any label, and so static ones too.
func TestAStaticVertexTakesNoValueAndNoEdge(t *testing.T) {
	key := &janus.RelationType{Name: "key", Type: schema.String, Cardinality: "SINGLE"}
	g := &model{m: &Mirror{mapping: &mapping.Mapping{Slots: []*mapping.Slot{{Name: key.Name, Type: key.Type, Key: key}}}}}
	plain, static := naming{name: name{key: "plain"}}, naming{name: name{key: "static"}}
	g.vertices = map[name]*vertex{
		plain.name:  {name: plain.name, state: state{id: 4104, stored: true, exists: true}},
		static.name: {name: static.name, state: state{id: janus.InNamespace(8200, janus.StaticIDs), stored: true, exists: true}},
	}
	if err := g.give(t.Context(), g.vertices[static.name], []janus.Property{{Key: key}}); !rules.IsViolation(err) {
		t.Errorf("a value gives %v", err)
	}
	if err := g.give(t.Context(), g.vertices[static.name], nil); err != nil {
		t.Errorf("a row that only names it gives %v", err)
	}
	for _, l := range []link{{from: plain, to: static}, {from: static, to: plain}, {from: plain, to: plain}} {
		err := g.checkEdge(l, pairKey{label: &janus.RelationType{Multiplicity: "MULTI"}})
		if rules.IsViolation(err) != (l.from.name != l.to.name) {
			t.Errorf("an edge from %s to %s gives %v", l.from.key, l.to.key, err)
		}
	}
}
