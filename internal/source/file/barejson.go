package file

import (
	"context"
	"slices"

	"jgload/internal/format"
	"jgload/internal/format/graphson"
	"jgload/internal/format/jsontable"
	"jgload/internal/format/plain"
	"jgload/parsers"
)

// reconsiderGraphSON makes a plain table of JSON that has only ids and labels, if the job has other plain tables. By itself
// such a file passes for GraphSON, though it may be a short part of a table whose labels are captions.
func (n Inspector) reconsiderGraphSON(ctx context.Context, files []*File, tables *plain.Job) error {
	if !slices.ContainsFunc(files, func(f *File) bool { return f.Format == parsers.Table }) {
		return nil
	}
	for ordinal, f := range files {
		f.mayBeTable = f.Format == parsers.GraphSON && f.input.Format == parsers.SelfDescribing
		if !f.mayBeTable {
			continue
		}
		notices := f.Notices // some are about the input, and would not come again
		if err := n.inspect(ctx, f, ordinal, nil, tables); err != nil {
			return err
		}
		f.Notices = notices
	}
	return nil
}

func findTableOrGraphSON(ctx context.Context, src *format.Source) (format.Layout, error) {
	h, err := src.ReadHead(ctx, format.HeadOptions{})
	if err != nil {
		return format.Layout{}, err
	}
	if len(h.Lines) == 0 || graphson.IsCertain(h) {
		return graphson.Inspect(ctx, src)
	}
	return jsontable.Inspect(ctx, src)
}
