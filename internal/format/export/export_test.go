package export_test

import (
	"testing"

	"jgload/internal/archive"
	"jgload/internal/format"
	"jgload/internal/format/formattest"
	"jgload/parsers"
)

func part(header string, records ...[]byte) string {
	content := []byte(header + "\n")
	for _, record := range records {
		content = format.AppendText(content, record)
	}
	return string(content)
}

func TestParts(t *testing.T) {
	const vertices = `{"labels":["P"],"keys":[{"name":"unused","type":"Long"},{"name":"ok","type":"Boolean","used":true,"meta":true}]}`
	const edges = `{"edges":true,"labels":["a","b"]}`
	// A stored value keeps its bytes, and so is described as 0.
	flagged := archive.AppendValue(archive.AppendVertex(nil, 7, 0), archive.Value{Key: 1, Bare: []byte{1}})
	flagged = archive.AppendValue(flagged, archive.Value{Key: 1, Meta: true, Bare: []byte{1}})
	unlisted := archive.AppendValue(archive.AppendVertex(nil, 8, 0), archive.Value{Key: 0, Bare: make([]byte, 8)})
	edge := part(edges, archive.AppendEdge(nil, 9, 1, 7, 8))
	formattest.RunCases(t, parsers.Export, []formattest.Case{
		{Name: "vertices", Input: part(vertices, flagged, unlisted), Want: []string{
			"1 7/P ok=0 ^ok=0", "2 bad vertex <id 8> the record is not in the format of an export",
		}},
		{Name: "edges", Input: formattest.Gzipped(edge), Want: []string{"1 7/ -b> 8/"}},
		{Name: "cut short", Input: edge[:len(edge)-1], Err: "1: the compressed file is truncated…"},
		{Name: "no header", Input: "id,label\n", Err: "1: expected the header of an export's part…"},
	})
}
