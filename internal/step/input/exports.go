package input

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"jgload/internal/archive"
	"jgload/internal/work"
	"jgload/parsers"
)

// WithExports has a job read the files of an export in GraphML, CSV or Parquet as its manifest describes them, with its
// schema and its key, unless the user gave others. An input may name such a file, or the folder.
func (o Options) WithExports() (Options, error) {
	given := o.Inputs
	o.Inputs = nil
	var first *exported
	for _, in := range given {
		from, files := findExport(in)
		switch {
		case from == nil:
			o.Inputs = append(o.Inputs, in)
			continue
		case from.Format == archive.Native:
			return o, work.Refuse("%s is a backup, which `jgload restore` reads", in.Path)
		case first == nil:
			first = from
			o = o.readingExport(from)
		case from.Layout.Key != first.Layout.Key || !maps.Equal(from.Layout.Renamed, first.Layout.Renamed):
			return o, work.Refuse("the exports %s and %s have other keys or names; load them one by one", first.dir, from.dir)
		}
		for _, file := range files {
			o.Inputs = append(o.Inputs, from.input(file, o.Parse))
			o.notices = append(o.notices, from.changes(file)...)
		}
	}
	return o, nil
}

// exported is the folder of an export.
type exported struct {
	*archive.Manifest
	dir string
}

// findExport returns the export that an input is or lies in, with the files of elements that the input names.
func findExport(in parsers.Input) (*exported, []archive.File) {
	if in.Format != parsers.SelfDescribing || in.Content != nil || in.Options != nil {
		return nil, nil
	}
	info, err := os.Stat(in.Path)
	if err != nil {
		return nil, nil
	}
	dir, name := in.Path, ""
	if !info.IsDir() {
		dir, name = filepath.Dir(in.Path), filepath.Base(in.Path)
		stem := name[:len(name)-len(filepath.Ext(name))]
		if stem != archive.VerticesName && stem != archive.EdgesName && name != archive.GraphMLName && !isDescription(name) {
			return nil, nil
		}
	}
	manifest, err := archive.ReadManifest(dir)
	if err != nil || manifest.Layout == nil && (manifest.Format != archive.Native || name != "") {
		return nil, nil
	}
	var files []archive.File
	for _, file := range slices.Backward(manifest.Files) { // which puts the vertices first
		if !isDescription(file.Name) && (name == "" || name == file.Name) {
			files = append(files, file)
		}
	}
	if len(files) == 0 && !isDescription(name) {
		return nil, nil
	}
	return &exported{manifest, dir}, files
}

func isDescription(name string) bool {
	return name == archive.ManifestName || name == archive.SchemaName
}

func (o Options) readingExport(from *exported) Options {
	if o.SchemaFile == "" {
		o.SchemaFile = filepath.Join(from.dir, archive.SchemaName)
		o.infersToo = true
	}
	if cmp.Or(o.Key, DefaultKey) == DefaultKey {
		o.Key = from.Layout.Key
	}
	if from.Layout.Renamed != nil {
		renames := maps.Clone(from.Layout.Renamed)
		maps.Copy(renames, o.Renames)
		o.Renames = renames
	}
	o.notices = append(o.notices, fmt.Sprintf("%s is an export, so it is read with the schema %s, and its ids are the keys in %q",
		from.dir, o.SchemaFile, o.Key))
	return o
}

// changes gives a notice for a file that was edited, or cut short.
func (e *exported) changes(file archive.File) []string {
	path := filepath.Join(e.dir, file.Name)
	if info, err := os.Stat(path); err == nil && info.Size() != file.Size {
		return []string{fmt.Sprintf("%s has changed since it was exported: it has %d bytes, and had %d", path, info.Size(), file.Size)}
	}
	return nil
}

// input gives a table a mapping, so that no name of a property can be mistaken for that of an id or a label.
func (e *exported) input(file archive.File, parse parsers.Options) parsers.Input {
	in := parsers.Input{Path: filepath.Join(e.dir, file.Name)}
	if file.Name == archive.GraphMLName {
		return in
	}
	isCSV := e.Format == "csv"
	in.Format = parsers.Mapped
	in.Mapping = &parsers.Mapping{Format: e.Format, EmptyStrings: isCSV}
	if isCSV {
		parse.Delimiter = cmp.Or(parse.Delimiter, ",")
		in.Options = &parse
	}
	if file.Name == archive.VerticesName+"."+e.Format {
		id, label := archive.VertexColumns[0], archive.VertexColumns[1]
		in.Mapping.Vertices = []parsers.MappedVertex{{
			KeyColumn: id, Label: parsers.Cell{Column: label}, Properties: mapColumns(e.Layout.Vertices, isCSV), OtherColumns: true,
		}}
		return in
	}
	source, target, label := archive.EdgeColumns[0], archive.EdgeColumns[1], archive.EdgeColumns[2]
	in.Mapping.Vertices = []parsers.MappedVertex{
		{Name: source, KeyColumn: source, LookUp: true}, {Name: target, KeyColumn: target, LookUp: true},
	}
	in.Mapping.Edges = []parsers.MappedEdge{{
		From: []string{source}, To: []string{target}, Label: parsers.Cell{Column: label},
		Properties: mapColumns(e.Layout.Edges, isCSV), OtherColumns: true,
	}}
	return in
}

func mapColumns(columns []archive.Column, isCSV bool) (properties []parsers.MappedProperty) {
	for _, c := range columns {
		cell := parsers.Cell{Column: c.Name, JSONArray: c.List && isCSV}
		properties = append(properties, parsers.MappedProperty{Name: c.Name, Cell: cell})
	}
	return properties
}
