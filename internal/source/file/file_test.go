package file_test

import (
	"strings"
	"testing"

	"jgload/internal/format/formattest"
	"jgload/internal/source/file"
	"jgload/parsers"
	"jgload/schema"
)

// The ledger stores a fingerprint that is made of the meaning.
func TestTheMeaningStaysTheSame(t *testing.T) {
	mapping := &parsers.Mapping{
		Vertices: []parsers.MappedVertex{{
			Name: "v", Label: parsers.Cell{Value: "V"}, Key: "k", Owns: true,
			Properties: []parsers.MappedProperty{{Name: "n", Cell: parsers.Cell{Column: "n", Type: schema.Long}}},
		}},
		Edges: []parsers.MappedEdge{{From: []string{"v"}, To: []string{"v"}}},
	}
	files, err := file.Inspect(t.Context(), []parsers.Input{
		{Path: formattest.WriteFile(t, "k;n\n"), Format: parsers.Mapped, Mapping: mapping},
		{Path: formattest.WriteFile(t, ":ID\n"), Labels: []string{"A"}, Options: &parsers.Options{}},
	}, parsers.Options{
		Columns: []string{"a"}, ChunkSize: 9, TrustPipes: true, Delimiter: ";", Null: []string{"NA"},
		Neo4j: parsers.Neo4jOptions{TrimStrings: true},
	})
	if err != nil {
		t.Fatal(err)
	}
	formattest.Expect(t, "meanings", []string{files[0].Meaning(), files[1].Meaning()}, []string{
		`["mapped table",{"Delimiter":";","Null":["NA"],"Neo4j":{"TrimStrings":true}},null,{"Vertices":[{"Name":"v","Label":{"Value":"V"},"Key":"k","Properties":[{"Name":"n","Column":"n","Type":7}]}],"Edges":[{"From":["v"],"To":["v"]}]}]`,
		`["neo4j-admin nodes",{},["A"],null]`,
	})
}

func TestEachFormatHasARow(t *testing.T) {
	path := formattest.WriteFile(t, "")
	for as := parsers.Format(0); as < 255; as++ {
		_, err := formattest.Inspect(t, path, as, parsers.Options{})
		hasRow := err == nil || !strings.HasPrefix(err.Error(), "unknown format")
		if hasName := !strings.HasPrefix(as.String(), "Format("); hasRow != hasName {
			t.Errorf("%v: %v", as, err)
		}
	}
}
