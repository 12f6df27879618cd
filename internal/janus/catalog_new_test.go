package janus_test

import (
	"slices"
	"testing"

	"jgload/internal/definitions"
	"jgload/internal/janus"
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
