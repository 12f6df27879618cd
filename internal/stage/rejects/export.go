package rejects

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"jgload/internal/format"
	"jgload/internal/janus"
	"jgload/internal/stage/mapping"
	"jgload/parsers"
)

// An export has no lines, and its keys are the ids of another graph. So its vertices are named by their labels and values.

const (
	// maxNamedEnds is the number of bad records whose ends are looked up, in one pass over the export's vertices.
	maxNamedEnds = 10_000
	// valuesPerName is enough for a key and a value or two that clash.
	valuesPerName = 3
)

func isExport(files []*mapping.File) bool { return len(files) > 0 && files[0].Format == parsers.Export }

// exported is a bad record of an export, whose Reason lacks its subject.
type exported struct {
	Reject
	cause    Cause
	name     string // of a vertex, or the label of an edge
	from, to int64  // the ids of an edge's ends
}

func newExported(file *mapping.File, record *format.Record, entry []byte) exported {
	e := exported{Reject: Reject{File: file.Path, Reason: string(entry[1:]), Text: string(record.Text)}, cause: Cause(entry[0])}
	switch e.cause {
	case Record:
	case Key:
		e.name = vertexName(file, record)
	default:
		e.name = string(record.Label)
		e.from = record.From.Key.Int
		e.to = record.To.Key.Int
	}
	return e
}

func (e exported) withSubject(names map[int64]string) Reject {
	end := func(id int64) string { return cmp.Or(names[id], fmt.Sprint("the exported vertex ", id)) }
	switch e.cause {
	case Key:
		e.Reason = e.name + " " + e.Reason
	case Source:
		e.Reason = fmt.Sprintf("the %q edge to %s starts at %s, which %s", e.name, end(e.to), end(e.from), e.Reason)
	case Target:
		e.Reason = fmt.Sprintf("the %q edge from %s leads to %s, which %s", e.name, end(e.from), end(e.to), e.Reason)
	case Ends:
		e.Reason = fmt.Sprintf("the %q edge from %s to %s %s", e.name, end(e.from), end(e.to), e.Reason)
	}
	return e.Reject
}

// describeExported is describe for an export.
func describeExported(ctx context.Context, files []*mapping.File, entries iter.Seq[[]byte], yield func(Reject) bool) error {
	var held []exported
	var failure error
	isReleased := false
	release := func() (wantsMore bool) {
		isReleased = true
		var names map[int64]string
		names, failure = nameEnds(ctx, files, held)
		return failure == nil && !slices.ContainsFunc(held, func(e exported) bool { return !yield(e.withSubject(names)) })
	}
	err := Locate(ctx, files, entries, func(file *mapping.File, record *format.Record, entry []byte) bool {
		e := newExported(file, record, entry)
		if isReleased {
			return yield(e.withSubject(nil))
		}
		held = append(held, e)
		return len(held) < maxNamedEnds || release()
	})
	if err == nil && !isReleased {
		release()
	}
	return cmp.Or(failure, err)
}

// nameEnds finds the ends of some edges among the export's vertices.
func nameEnds(ctx context.Context, files []*mapping.File, records []exported) (map[int64]string, error) {
	names := map[int64]string{}
	for _, e := range records {
		if e.from != 0 {
			names[e.from] = ""
			names[e.to] = ""
		}
	}
	for _, file := range files {
		if !file.Vertices || len(names) == 0 {
			continue
		}
		err := file.EachRecord(ctx, func(record *format.Record) {
			if _, isEnd := names[record.Key.Int]; isEnd && record.Err == nil {
				names[record.Key.Int] = vertexName(file, record)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return names, nil
}

// vertexName gives a vertex's label and a few values: those that an index finds it by, if it has any, since its key is among them.
func vertexName(file *mapping.File, record *format.Record) string {
	var indexed, others []string
	previous := -1
	for _, p := range record.Properties {
		column := file.Columns[p.Column]
		if column.On != format.OnVertex || column.Name == janus.ExpiryKey.Name || p.Column == previous {
			continue
		}
		previous = p.Column
		list := &others
		if slices.Contains(file.Indexed, p.Column) {
			list = &indexed
		}
		if len(*list) < valuesPerName {
			*list = append(*list, column.Name+"="+janus.Text(column.Reading.Type, p.Value.Bytes))
		}
	}
	values := indexed
	if len(values) == 0 {
		values = others
	}
	name := fmt.Sprint("the exported vertex ", record.Key.Int)
	if len(values) > 0 {
		name = "the vertex " + strings.Join(values, ", ")
	}
	if label := string(record.Label); label != janus.DefaultLabel {
		name += " (" + label + ")"
	}
	return name
}
