package janus_test

import (
	"slices"
	"testing"

	"jgload/internal/definitions"
	"jgload/internal/janus"
	"jgload/schema"
)

func TestAMixedIndexSumsUpItsFields(t *testing.T) {
	field := func(id uint64, status, mapping string) definitions.Field {
		return definitions.Field{Ref: definitions.Ref{ID: id}, Status: status, Mapping: mapping}
	}
	fields := []definitions.Field{
		field(1, "ENABLED", "TEXT"), field(2, "ENABLED", "TEXTSTRING"), field(3, "DISABLED", ""), field(4, "INSTALLED", "STRING"),
	}
	c := janus.NewCatalog(&definitions.All{Indexes: []definitions.Index{
		{Backend: "search", Fields: fields}, {Backend: "search", Fields: fields[:3]},
	}})
	ix := c.Indexes[0]
	if !ix.Mixed || ix.Status != definitions.Installed || !slices.Equal(ix.FieldIDs, []uint64{1, 2, 4}) ||
		!slices.Equal(ix.EnabledIDs, []uint64{1, 2}) ||
		ix.Mapped[1].KeepsWhole() || !ix.Mapped[2].KeepsWhole() || !ix.Mapped[4].KeepsWhole() {
		t.Errorf("got %+v", ix)
	}
	if status := c.Indexes[1].Status; status != "" {
		t.Errorf("without an INSTALLED field the status is %q", status)
	}
}

func TestASchemaAddsOnlyTheKeysThatAMixedIndexLacks(t *testing.T) {
	key := func(id uint64, name string) definitions.RelationType {
		return definitions.RelationType{Layout: definitions.Layout{Ref: definitions.Ref{ID: id, Name: name}}, Type: "String"}
	}
	kept, disabled := key(1, "kept"), key(2, "disabled")
	c := janus.NewCatalog(&definitions.All{Keys: []definitions.RelationType{kept, disabled}, Indexes: []definitions.Index{{
		Ref: definitions.Ref{Name: "all"}, Backend: "search",
		Fields: []definitions.Field{{Ref: kept.Ref, MappedName: "k"}, {Ref: disabled.Ref, Status: definitions.Disabled}},
	}}})
	c.Assume(&schema.Schema{
		PropertyKeys: []schema.PropertyKey{{Name: "new key", Type: schema.String}},
		Indexes: []schema.Index{{
			Name: "all", Backend: "search", Keys: []string{"kept", "disabled", "new key"},
			Settings: schema.Settings{Mappings: map[string]string{"new key": "STRING"}},
		}},
	})
	ix, added := c.Indexes[0], c.Keys[2].ID
	if len(c.Indexes) != 1 || !slices.Equal(ix.FieldIDs, []uint64{1, added}) ||
		ix.Mapped[1].Name != "k" || ix.Mapped[added].Name != "new•key" || !ix.Mapped[added].KeepsWhole() {
		t.Errorf("got %+v", ix)
	}
}
