package file

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/internal/format/jsontable"
	"jgload/internal/format/parquet"
	"jgload/internal/format/plain"
	"jgload/parsers"
)

// findLayout inspects a file as the format that its input names, or else as the one that its head shows.
func findLayout(ctx context.Context, src *format.Source) (format.Layout, error) {
	if inspect := findOtherTable(ctx, src); inspect != nil {
		return inspect(ctx, src)
	}
	if src.Input.Format != parsers.SelfDescribing {
		row := lookUp(src.Input.Format)
		if row.inspect == nil {
			return format.Layout{}, format.Usagef("unknown format %d", uint8(src.Input.Format))
		}
		return row.inspect(ctx, src)
	}
	h, err := src.ReadHead(ctx, format.HeadOptions{})
	if err != nil {
		return format.Layout{}, err
	}
	csv.NewHead(h).RestoreHeader(hasKeyword)
	for _, row := range formats {
		if row.recognise != nil && row.recognise(h) && (row.isHeader == nil || !startsAsPlainTable(h)) {
			return row.inspect(ctx, src)
		}
	}
	return format.Layout{}, unrecognised(h)
}

// hasKeyword reports whether a line could be the header of a CSV format that has words of its own.
func hasKeyword(names []string) bool {
	return slices.ContainsFunc(formats, func(row row) bool { return row.isHeader != nil && row.isHeader(names) })
}

// startsAsPlainTable keeps a value such as schema:id, or a column such as rdfs:label, from passing for a keyword.
func startsAsPlainTable(h *format.Head) bool {
	header := plain.FindHeader(h, parsers.Table)
	if header == nil || !header.IsFirstLine() || !header.HasUsualNames() {
		return false
	}
	isTerm := func(name string) bool { return strings.HasSuffix(name, ":label") && name != ":label" }
	return !hasKeyword(slices.DeleteFunc(header.Names(), isTerm))
}

// findOtherTable returns nil unless a file that may be a plain table is Parquet, or is JSON where its flag suggests CSV.
// It leaves any failure to the format that reads the head again.
func findOtherTable(ctx context.Context, src *format.Source) format.InspectFunc {
	given := src.Input.Format
	if !slices.Contains([]parsers.Format{parsers.SelfDescribing, parsers.Table, parsers.Points, parsers.EdgeList}, given) {
		return nil
	}
	h, err := src.ReadHead(ctx, format.HeadOptions{})
	if errors.Is(err, errParquet) {
		if isUncompressed, _ := parquet.Recognise(ctx, src); isUncompressed {
			return parquet.Inspect
		}
	}
	if err == nil && given != parsers.SelfDescribing && jsontable.Recognise(h) {
		return jsontable.Inspect
	}
	return nil
}

// unrecognised says what a file that has some line looks like, and how to load it.
func unrecognised(h *format.Head) error {
	first := h.Lines[0]
	if command, ok := commandForGenerated(h.Path); ok {
		return h.Errorf(first.Start.Line, "unrecognised format: found the files that jgload generate writes, which need their flags:\n  %s",
			command)
	}
	const advice = "a table needs a header with id for vertices, or with source and target for edges\n" +
		"for other names, jgload init FILES writes a job file in which you can say which column is which\n" +
		"for a list, put --edge-list, --adjacency, --vertex-list or --points before the path\n" +
		"for an unusual delimiter, give --delimiter"
	names := plain.FirstNames(h)
	if len(names) < 2 {
		return h.Errorf(first.Start.Line, "unrecognised format: found %s\n"+
			"a path alone is for tables, GraphML, GEXF, GML, GraphSON, Matrix Market, and files of Neptune or Neo4j\n%s",
			format.Show(first.Text), advice)
	}
	why := fmt.Errorf("unrecognised format: found the columns %s\n%s", plain.ListNames(names), advice)
	return h.Errorf(first.Start.Line, "%w", &plain.UnknownTable{Names: names, Why: why})
}

// commandForGenerated returns the command that loads a folder of jgload generate, if the file belongs to one.
func commandForGenerated(path string) (string, bool) {
	for _, member := range []string{filepath.Clean(path), filepath.Dir(path)} { // with --parts, point.v and edge.e are folders
		find := func(name string) string { return firstThatExists(filepath.Join(filepath.Dir(member), name), "", ".gz") }
		schemaFile := find("schema.yaml")
		vertices := find("point.v")
		edges := find("edge.e")
		if all := []string{schemaFile, vertices, edges}; slices.Contains(all, member) && !slices.Contains(all, "") {
			return fmt.Sprintf("jgload load --schema %q --points %q --adjacency %q", schemaFile, vertices, edges), true
		}
	}
	return "", false
}

func firstThatExists(path string, suffixes ...string) string {
	for _, suffix := range suffixes {
		if _, err := os.Stat(path + suffix); err == nil {
			return path + suffix
		}
	}
	return ""
}
