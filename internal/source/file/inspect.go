package file

import (
	"cmp"
	"context"
	"os"
	"slices"

	"jgload/internal/format"
	"jgload/internal/format/plain"
	"jgload/internal/format/value"
	"jgload/internal/source/file/location"
	"jgload/parsers"
)

// Inspector finds the files of a job's inputs, and learns their layout.
type Inspector struct {
	// CopyPipe returns a file with all that a pipe or Stdin gives, which the caller closes at the end. Without it they are refused.
	CopyPipe func(path string) (*os.File, error)
	// TempDir is where a Parquet file in a zip archive is unpacked while it is read. It is the system's if empty.
	TempDir string
	// Admit, if set, sees each file once its layout is known, with the number that its input has yet to give. An error ends Inspect.
	Admit func(f *File, toCome int) error
	// SetAside, if set, is for a caller that writes mappings. It sees why a file cannot be inspected, and returns true to go
	// on without the file.
	SetAside func(in parsers.Input, err error) bool
	// Precedents, if set, is called at most once, if the rows of a plain table leave open whether it has labels or captions.
	Precedents func() *plain.Precedents
	// Exported has the inputs that are files of an export, by their paths.
	Exported map[string]*format.Exported
}

// Inspect is that of the zero Inspector.
func Inspect(ctx context.Context, inputs []parsers.Input, opt parsers.Options) ([]*File, error) {
	return Inspector{}.Inspect(ctx, inputs, opt)
}

// Inspect reads the head of each file, and all of a GraphSON file.
func (n Inspector) Inspect(ctx context.Context, inputs []parsers.Input, opt parsers.Options) ([]*File, error) {
	var files []*File
	tables := &plain.Job{}
	for _, in := range inputs {
		found, err := n.inspectInput(ctx, in, opt, len(files), tables)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	if err := n.reconsiderGraphSON(ctx, files, tables); err != nil {
		return nil, err
	}
	if err := n.settleTables(ctx, files, tables, opt); err != nil {
		return nil, err
	}
	if opt.Undirected && !slices.ContainsFunc(files, func(f *File) bool { return f.Edges && lookUp(f.Format).undirected }) {
		return nil, format.Usagef("--undirected is for lists and plain tables of edges, GraphML, GEXF and GML, and the job has none")
	}
	noticeLostFolder(files)
	return files, settle(files)
}

// inspectInput returns the files of one input, of which the job has a number before.
func (n Inspector) inspectInput(
	ctx context.Context, in parsers.Input, job parsers.Options, before int, tables *plain.Job,
) ([]*File, error) {
	objects, err := expand(ctx, &location.Finder{CopyPipe: n.CopyPipe, TempDir: n.TempDir}, in)
	if err != nil {
		return nil, blameUser(err)
	}
	objects, skipped := leaveOutDocuments(ctx, objects)
	options := *cmp.Or(in.Options, &job)
	var files []*File
	var previous format.Grammar
	for i, object := range objects {
		f := &File{Path: object.Path, Archive: object.Archive, Piped: object.Piped, object: object, input: in, options: options}
		f.exported = n.Exported[in.Path]
		f.needsLineEnd = mayBeCut(object) && !job.TrustPipes
		err := n.inspect(ctx, f, before+len(files), previous, tables)
		if err != nil && n.SetAside != nil && n.SetAside(in, err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if n.Admit != nil {
			if err := n.Admit(f, len(objects)-1-i); err != nil {
				return nil, err
			}
		}
		files = append(files, f)
		previous = f.layout.Grammar
	}
	if len(files) > 0 {
		files[0].Notices = append(skipped, files[0].Notices...)
	}
	return files, nil
}

func (n Inspector) inspect(ctx context.Context, f *File, ordinal int, previous format.Grammar, tables *plain.Job) error {
	err := f.inspect(ctx, ordinal, previous, tables)
	if shape := tables.TakeShape(); n.SetAside != nil {
		f.shape = shape
	}
	return err
}

// inspect checks the file's options, and fills in all that follows from its content.
func (f *File) inspect(ctx context.Context, ordinal int, previous format.Grammar, tables *plain.Job) error {
	enc, err := format.LookupEncoding(f.options.Encoding)
	if err != nil {
		return err
	}
	f.notation, err = value.NewNotation(f.options)
	if err != nil {
		return err
	}
	marks, err := format.NewMarks(f.options)
	if err != nil {
		return err
	}
	notes := &format.Notes{Path: f.Path}
	find := findLayout
	if f.mayBeTable {
		find = findTableOrGraphSON
	}
	f.layout, err = find(ctx, &format.Source{
		Content: &content{object: f.object, empty: format.Head{Body: format.Body{Encoding: enc}, Marks: marks, Notes: notes}},
		Notes:   notes, Size: f.object.Size, Input: f.input, Options: f.options, Encoding: enc, Ordinal: ordinal, Previous: previous,
		Tables:    tables,
		Partition: f.object.Partition,
		Exported:  f.exported,
	})
	f.Format = f.layout.Format
	f.Size, f.PlainSize = f.object.Size, f.layout.Body.PlainSize
	f.Vertices, f.Edges = f.layout.Vertices, f.layout.Edges
	f.Creates = f.layout.Creates
	f.Columns = f.layout.Columns // shared, so that a format's settle reaches them
	f.Mapping = f.layout.Mapping
	if f.layout.Body.DecimalComma && !f.options.DecimalComma && !f.layout.OwnNumbers {
		notes.Noticef(f.layout.Body.Start.Line, "numbers such as 1,5 are read as with --decimal-comma")
	}
	f.Notices = notes.Notices
	return cmp.Or(err, checkPartition(f.object.Partition, notes))
}

func settle(files []*File) error {
	layouts := make([]format.Layout, len(files))
	for i, f := range files {
		layouts[i] = f.layout
	}
	for _, row := range formats {
		if row.settle == nil {
			continue
		}
		if err := row.settle(layouts); err != nil {
			return err
		}
	}
	return nil
}
