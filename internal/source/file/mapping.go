package file

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"jgload/internal/format"
	"jgload/internal/janus"
	"jgload/parsers"
)

// comparedRecords is how many records ReadsLike compares.
const comparedRecords = 1000

// Input returns the input that named the file.
func (f *File) Input() parsers.Input { return f.input }

// HasChosenLabel reports whether the file has the column that --label-column names. It needs an Inspector with SetAside.
func (f *File) HasChosenLabel() bool { return f.shape != nil && f.shape.HasChosenLabel }

// AsMapping returns a mapping for the columns of a plain table, or nil. It needs an Inspector with SetAside.
func (f *File) AsMapping() *parsers.Mapping {
	if f.shape == nil || f.Format != parsers.Table || f.Vertices == f.Edges || f.Edges && f.options.Undirected {
		return nil
	}
	label := f.options.VertexLabel
	if label == janus.DefaultLabel {
		label = ""
	}
	return f.shape.AsMapping(label)
}

// ReadsLike reports whether two ways to read a file agree in their decimal mark, their properties and their first records.
func (f *File) ReadsLike(ctx context.Context, other *File) bool {
	return f.layout.Body.DecimalComma == other.layout.Body.DecimalComma && slices.Equal(f.describeStart(ctx), other.describeStart(ctx))
}

func (f *File) describeStart(ctx context.Context) (lines []string) {
	for _, c := range f.Columns {
		if c.Key == nil {
			lines = append(lines, fmt.Sprintf("%q %v %v %v", c.Name, c.Type, c.Cardinality, c.Lists))
		}
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	records := 0
	// A file that cannot be read lacks records here, and is reported when it is loaded.
	_ = f.EachRecord(ctx, func(r *format.Record) {
		records++
		switch {
		case records > comparedRecords:
			stop()
		case r.Err != nil:
			lines = append(lines, fmt.Sprint(r.Line, " is bad"))
		default:
			lines = append(lines, fmt.Sprint(r.Line, r.Kind, cmp.Or(string(r.Label), janus.DefaultLabel), len(r.Properties)))
		}
	})
	return lines
}
