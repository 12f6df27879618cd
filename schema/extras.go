package schema

import (
	"context"
	"fmt"
	"strings"
)

// Extra is something that a graph has beyond a schema.
type Extra struct {
	Kind       string `json:"kind"` // as in a Change
	Name       string `json:"name"`
	Definition string `json:"definition,omitempty"` // as in a schema file
	// OnlySettings says that the schema has the definition, and lacks just the settings, or the keys of a mixed index, in Definition.
	OnlySettings bool `json:"only_settings,omitempty"`
}

func (e Extra) String() string {
	return strings.TrimSpace(fmt.Sprintf("extra %s%s %s %s", textIf(e.OnlySettings, "settings of "), e.Kind, scalar(e.Name), e.Definition))
}

// Extras returns the definitions and the settings that the graph has, and that want does not mention. Plan finds those that differ.
func (g *Graph) Extras(ctx context.Context, want *Schema) ([]Extra, error) {
	if err := want.validate(); err != nil {
		return nil, err
	}
	live, err := g.describe(ctx, true)
	if err != nil {
		return nil, err
	}
	return extras(want, liveItems(live)), nil
}

func extras(want *Schema, live []item) (found []Extra) {
	wanted := map[identity]item{}
	for _, it := range want.items() {
		wanted[it.identity()] = it
	}
	for _, have := range live {
		it, isWanted := wanted[have.identity()]
		if !isWanted {
			found = append(found, Extra{Kind: have.Kind, Name: have.Name, Definition: have.definition()})
			continue
		}
		beyond := have.beyond(it.Settings)
		if have.isMixed() {
			beyond = have.fieldsBeyond(it)
		}
		if beyond != "" {
			found = append(found, Extra{Kind: have.Kind, Name: have.Name, Definition: beyond, OnlySettings: true})
		}
	}
	return found
}

// beyond writes the settings that another definition leaves unset, and the constraints that it lacks. It is empty if there are none.
func (s Settings) beyond(other Settings) string {
	constraints := s.constraintsBeyond(other)
	s.Properties, s.Connections = constraints.Properties, constraints.Connections
	other.Properties, other.Connections = nil, nil
	ofOther := other.fields()
	var texts []string
	for i, one := range s.fields() {
		if one.text != "" && ofOther[i].text == "" {
			texts = append(texts, one.name+": "+one.text)
		}
	}
	return textIf(len(texts) > 0, "{"+strings.Join(texts, ", ")+"}")
}
