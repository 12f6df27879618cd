package input

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jgload/internal/archive"
	"jgload/internal/format"
	"jgload/internal/graph"
	"jgload/internal/work"
	"jgload/parsers"
)

// WithExports has a job read the files of an export in GraphML, CSV or Parquet as its manifest describes them, with its
// schema and its key, unless the user gave others. An input may name such a file, or the folder.
func (o Options) WithExports() (Options, error) {
	given := o
	o.Inputs = nil
	o.exported = map[string]*format.Exported{}
	var first *exported
	for _, in := range given.Inputs {
		from, files, err := findExport(in)
		switch {
		case err != nil:
			return o, err
		case from == nil:
			o.Inputs = append(o.Inputs, in)
			continue
		case from.Format == archive.Native:
			return o, work.Refuse("%s is a backup, which `jgload restore` reads", in.Path)
		case first == nil:
			first = from
			o = o.readingExport(from)
		case !from.hasNamesOf(first) || given.SchemaFile == "" && from.schemaSum() != first.schemaSum():
			return o, work.Refuse("the exports %s and %s have other keys, names or schemas; load them one by one", first.dir, from.dir)
		}
		for _, file := range files {
			read := from.input(file, o.Parse)
			o.Inputs = append(o.Inputs, read)
			o.exported[read.Path] = from.describe(file)
			o.notices = append(o.notices, from.changes(file)...)
		}
		if in.Path == from.dir {
			o.notices = append(o.notices, from.strangers(given.Inputs)...)
		}
	}
	return o, nil
}

// RefuseMadeUpIDs keeps an export from doubling the graph that it came from, whose vertices have none of its ids.
func (o Options) RefuseMadeUpIDs(ctx context.Context, g *graph.Graph) error {
	if o.madeUpIn == "" || g.Info.Catalog.Key(o.Key) != nil {
		return nil
	}
	hasVertices, err := g.HasVertices(ctx)
	if err != nil || !hasVertices {
		return err
	}
	return work.Refuse("the ids in %s were made up by the export, so none of the graph's vertices would be found, and each would be "+
		"added again; nothing was loaded. To update the graph, export it, or one --label of it, with a --key that each vertex has "+
		"alone. To add the vertices as new ones, name a new property for their ids, as in --key importedId", o.madeUpIn)
}

// exported is the folder of an export.
type exported struct {
	*archive.Manifest
	dir string
}

// findExport returns the export that an input is or lies in, with the files of elements that the input names.
func findExport(in parsers.Input) (*exported, []archive.File, error) {
	dir, name, mayBe := splitExportPath(in)
	if !mayBe {
		return nil, nil, nil
	}
	manifest, err := archive.ReadManifest(dir)
	if err != nil {
		return nil, nil, blameManifest(dir, err)
	}
	if manifest.Layout == nil && (manifest.Format != archive.Native || name != "") {
		return nil, nil, nil
	}
	var files []archive.File
	for _, file := range slices.Backward(manifest.Files) { // which puts the vertices first
		if !isDescription(file.Name) && (name == "" || name == file.Name) {
			files = append(files, file)
		}
	}
	if len(files) == 0 && !isDescription(name) {
		return nil, nil, nil
	}
	return &exported{manifest, dir}, files, nil
}

// splitExportPath reports whether an input is a folder, for which the name is empty, or is called as a file of an export is.
func splitExportPath(in parsers.Input) (dir, name string, mayBe bool) {
	if in.Format != parsers.SelfDescribing || in.Content != nil || in.Options != nil {
		return "", "", false
	}
	info, err := os.Stat(in.Path)
	if err != nil || info.IsDir() {
		return in.Path, "", err == nil
	}
	name = filepath.Base(in.Path)
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	mayBe = stem == archive.VerticesName || stem == archive.EdgesName || name == archive.GraphMLName || isDescription(name)
	return filepath.Dir(in.Path), name, mayBe
}

// blameManifest returns nil if there is no manifest, or it is some other program's. Without its own, an export would load
// with other types and no lists.
func blameManifest(dir string, err error) error {
	fault, isFault := errors.AsType[*archive.Fault](err)
	text, _ := os.ReadFile(filepath.Join(dir, archive.ManifestName))
	if !isFault || !bytes.Contains(text, []byte(`"layout"`)) || !bytes.Contains(text, []byte(`"`+archive.SchemaName+`"`)) {
		return nil
	}
	return &parsers.Error{File: fault.Path, Err: fmt.Errorf("the file %s; without it, the export is read as plain files", fault.Reason)}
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
		if from.Layout.MadeUp {
			o.madeUpIn = from.dir
		}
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

func (e *exported) hasNamesOf(other *exported) bool {
	return e.Layout.Key == other.Layout.Key && maps.Equal(e.Layout.Renamed, other.Layout.Renamed)
}

func (e *exported) schemaSum() string {
	for _, file := range e.Files {
		if file.Name == archive.SchemaName {
			return file.SHA256
		}
	}
	return ""
}

// strangers gives a notice for each thing in the folder that the export did not write, and no input names.
func (e *exported) strangers(inputs []parsers.Input) (notices []string) {
	entries, _ := os.ReadDir(e.dir)
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(e.dir, name)
		isOwn := isDescription(name) || slices.ContainsFunc(e.Files, func(f archive.File) bool { return f.Name == name })
		isNamed := slices.ContainsFunc(inputs, func(in parsers.Input) bool { return filepath.Clean(in.Path) == path })
		if !isOwn && !isNamed && name[0] != '.' {
			notices = append(notices, path+" is not read, since the export did not write it; to read it too, name it")
		}
	}
	return notices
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
	in.Format = parsers.Mapped
	in.Mapping = &parsers.Mapping{Format: e.Format}
	if e.Format == "csv" {
		parse.Delimiter = cmp.Or(parse.Delimiter, ",")
		in.Options = &parse
	}
	if file.Name == archive.VerticesName+"."+e.Format {
		id, label := archive.VertexColumns[0], archive.VertexColumns[1]
		in.Mapping.Vertices = []parsers.MappedVertex{{KeyColumn: id, Label: parsers.Cell{Column: label}, OtherColumns: true}}
		return in
	}
	source, target, label := archive.EdgeColumns[0], archive.EdgeColumns[1], archive.EdgeColumns[2]
	in.Mapping.Vertices = []parsers.MappedVertex{
		{Name: source, KeyColumn: source, LookUp: true}, {Name: target, KeyColumn: target, LookUp: true},
	}
	in.Mapping.Edges = []parsers.MappedEdge{{
		From: []string{source}, To: []string{target}, Label: parsers.Cell{Column: label}, OtherColumns: true,
	}}
	return in
}

// describe returns what the reader of a file needs of the manifest. That of GraphML needs only the vertices' lists.
func (e *exported) describe(file archive.File) *format.Exported {
	columns := e.Layout.Vertices
	if file.Name == archive.EdgesName+"."+e.Format {
		columns = e.Layout.Edges
	}
	var found format.Exported
	for _, c := range columns {
		found.Properties = append(found.Properties, c.Name)
		if c.List && e.Format != "parquet" {
			found.Lists = append(found.Lists, c.Name)
		}
	}
	return &found
}
