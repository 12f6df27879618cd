package format

import (
	"context"
	"errors"
	"os"
	"slices"

	"jgload/internal/source/file/location"
)

// Inspector has what a job adds to Inspect.
type Inspector struct {
	// CopyPipe returns a file with all that a pipe or Stdin gives, which the caller closes at the end. Without it they are refused.
	CopyPipe func(path string) (*os.File, error)
	// Admit, if set, sees each file once its layout is known, with the number that its input has yet to give. An error ends Inspect.
	Admit func(file *File, toCome int) error
}

// Inspect is that of the zero Inspector.
func Inspect(ctx context.Context, inputs []Input, opt Options) ([]*File, error) {
	return Inspector{}.Inspect(ctx, inputs, opt)
}

// Inspect finds the files of a job's inputs, and learns their layout. It reads the head of each, and all of a GraphSON file.
func (n Inspector) Inspect(ctx context.Context, inputs []Input, opt Options) ([]*File, error) {
	var files []*File
	for _, in := range inputs {
		objects, err := expand(ctx, in)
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
			if f.object, err = readable(object, n); err != nil {
				return nil, err
			}
			if len(files) > first {
				f.previous = files[len(files)-1]
			}
			if err := f.inspect(ctx); err != nil {
				return nil, err
			}
			if n.Admit != nil {
				if err := n.Admit(f, len(objects)-1-i); err != nil {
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

func expand(ctx context.Context, in Input) ([]location.Object, error) {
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
func readable(object location.Object, opt Inspector) (location.Object, error) {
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
