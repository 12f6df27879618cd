package parsers

import (
	"context"
	"errors"
	"os"
	"slices"

	"jgload/parsers/internal/location"
)

// Stdin is the path of standard input.
const Stdin = location.Stdin

// Input is a file, a folder, a glob, an s3:// address or Stdin.
type Input struct {
	// Path may, for neo4j-admin's formats, be several with commas between them, of which the first has the header.
	Path   string
	Format Format
	// Labels are, for neo4j-admin's formats, those of all nodes, or the one type of the relationships that name none.
	Labels []string
	// Mapping is needed by the format Mapped.
	Mapping *Mapping
	// Options, if set, replace the job's.
	Options *Options
	// SQL, if set, gives the rows of the format Mapped, and Path is not needed. The loader turns it into Content.
	SQL *SQL
	// Records, if set, are what is read, Path only names them, and Format is not needed. The loader turns them into Content.
	Records Records
	// Content, if set, is what is read, and Path only names it. The caller closes it.
	Content *os.File
}

// SQL is a table or a query in MySQL.
type SQL struct {
	Table string // NAME or DATABASE.NAME
	Query string
	// Watermark, if set, is a column whose value rises. A job then takes only the rows that are new since the last.
	Watermark string
}

// Inspect finds the files of a job's inputs, and learns their layout. It reads the head of each, and all of a GraphSON file.
func Inspect(ctx context.Context, inputs []Input, opt Options) ([]*File, error) {
	var files []*File
	for _, in := range inputs {
		objects, err := in.expand(ctx)
		if err != nil {
			return nil, blameUser(err)
		}
		first := len(files)
		for i, object := range objects {
			f := &File{Path: object.Path, Format: in.Format, Piped: object.Open == nil, input: in, options: opt, ordinal: len(files)}
			if in.Options != nil {
				f.options = *in.Options
			}
			f.needsLineEnd = f.mayBeCut() && !opt.TrustPipes
			if f.object, err = readable(object, opt); err != nil {
				return nil, err
			}
			if len(files) > first {
				f.previous = files[len(files)-1]
			}
			if err := f.inspect(ctx); err != nil {
				return nil, err
			}
			if opt.Admit != nil {
				if err := opt.Admit(f, len(objects)-1-i); err != nil {
					return nil, err
				}
			}
			files = append(files, f)
		}
	}
	isList := func(f *File) bool { return f.Format == EdgeList || f.Format == Adjacency }
	if opt.Undirected && !slices.ContainsFunc(files, isList) {
		return nil, usagef("--undirected is for --edge-list and --adjacency, and the job has neither")
	}
	settlePoints(files)
	return files, settleCompositeIDs(files)
}

func (in Input) expand(ctx context.Context) ([]location.Object, error) {
	if in.Content != nil {
		object, err := location.OfFile(in.Path, in.Content)
		return []location.Object{object}, err
	}
	if in.Format == Neo4jNodes || in.Format == Neo4jRelationships {
		return expandNeo4j(ctx, in.Path)
	}
	return location.Expand(ctx, in.Path)
}

// readable puts a copy in the place of a pipe.
func readable(object location.Object, opt Options) (location.Object, error) {
	switch {
	case object.Open != nil:
		return object, nil
	case opt.CopyPipe == nil:
		return object, usagef("%s is not a regular file: an input is read more than once, so save a pipe's content first", object.Path)
	}
	file, err := opt.CopyPipe(object.Path)
	if err != nil {
		return object, err
	}
	return location.OfFile(object.Path, file)
}

func blameUser(err error) error {
	if _, ok := errors.AsType[*location.NotFoundError](err); ok {
		return usagef("%v", err)
	}
	return err
}
