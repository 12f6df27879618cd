package file

import (
	"context"
	"slices"

	"jgload/internal/format/plain"
	"jgload/parsers"
)

// settleTables makes the parts of each plain table agree, and checks what only the whole job can show.
func (n Inspector) settleTables(ctx context.Context, files []*File, tables *plain.Job, opt parsers.Options) error {
	again, err := tables.Settle(n.Precedents)
	if err != nil {
		return err
	}
	for _, ordinal := range again {
		f := files[ordinal]
		notices := f.Notices // some are about the input, and would not come again
		if err := n.inspect(ctx, f, ordinal, nil, tables); err != nil {
			return err
		}
		f.Notices = notices
	}
	return tables.Check(opt.LabelColumn, n.SetAside != nil || slices.ContainsFunc(files, (*File).needsVertices))
}

func (f *File) needsVertices() bool { return f.Edges && !f.Creates }

// AreEdgeTablesAlone reports whether a job has plain tables of edges, and nothing that gives or expects vertex records.
func AreEdgeTablesAlone(files []*File) bool {
	isOther := func(f *File) bool { return f.Vertices || f.needsVertices() && f.Format != parsers.Table }
	return slices.ContainsFunc(files, (*File).needsVertices) && !slices.ContainsFunc(files, isOther)
}
