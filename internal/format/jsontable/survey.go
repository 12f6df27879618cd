package jsontable

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"jgload/internal/format"
	"jgload/internal/format/jsontree"
	"jgload/internal/format/mapper"
	"jgload/internal/format/plain"
)

// survey is what a first pass learns of one table of a file.
type survey struct {
	top      member
	rows     int // that are objects
	line     int64
	fault    error    // of the first row, if it is no object
	kept     [][]byte // the first rows
	keptSize int
	named    map[string]*namedColumn
}

// namedColumn is a path that the mapping names.
type namedColumn struct{ seen, hasText bool }

// surveyFile reads all of a file, as any row may have a member that no other has. Under a mapping that names all its
// columns, it ends once it has met those. A table that has no rows is nil.
func surveyFile(ctx context.Context, src *format.Source, h *format.Head, f form) (tables [listCount]*survey, err error) {
	text, err := src.OpenText(ctx, h.Body)
	if err != nil {
		return tables, err
	}
	defer text.Close()
	var parser jsontree.Parser
	mayStop := src.Input.Mapping != nil && !mapper.TakesOthers(src.Input) && f != documentForm
	w := walker{path: src.Path, body: h.Body}
	w.skip = func(name string, line int64, text []byte) { noticeSkipped(src, name, line, text) }
	w.visit = func(which list, line int64, text []byte) error {
		if tables[which] == nil {
			tables[which] = newSurvey(src, line)
		}
		s := tables[which]
		s.add(&parser, text, !mayStop || s.rows < format.HeadLines)
		switch {
		case !mayStop && len(s.top.inner) > format.MaxColumns:
			return src.Errorf(line, "the rows have more than %d different members, the limit; their names seem to be data", format.MaxColumns)
		case ctx.Err() != nil, mayStop && s.rows >= format.HeadLines && s.hasAll(src.Partition):
			return format.ErrStopped
		}
		return nil
	}
	err = w.walk(f, text)
	if err == format.ErrStopped {
		err = nil
	}
	return tables, cmp.Or(context.Cause(ctx), err)
}

// noticeSkipped tells of a member of a document that holds no rows.
func noticeSkipped(src *format.Source, name string, line int64, text []byte) {
	switch value := string(bytes.Join(bytes.Fields(text[:min(len(text), 100)]), nil)); {
	case name == "directed" && value == "false" && !src.Options.Undirected:
		src.Noticef(line, "the graph is undirected, and each edge is loaded once, from its source to its target; "+
			"--undirected loads it in both directions")
	case name == "directed", name == "multigraph", value == "{}", value == "[]":
	default:
		src.Noticef(line, "left out %s, which is neither a vertex nor an edge", format.Show([]byte(name)))
	}
}

func newSurvey(src *format.Source, line int64) *survey {
	s := &survey{line: line, named: map[string]*namedColumn{}}
	if src.Input.Mapping != nil {
		for _, path := range src.Input.Mapping.UsedColumns() {
			s.named[path] = &namedColumn{}
		}
	}
	return s
}

// add passes over a row that cannot be parsed, which will be a bad record. Unless it is thorough, it only looks for
// the named columns that it has yet to see.
func (s *survey) add(parser *jsontree.Parser, text []byte, thorough bool) {
	row, err := parseRow(parser, text)
	if err != nil {
		s.fault = cmp.Or(s.fault, err)
		return
	}
	s.rows++
	for path, column := range s.named {
		if thorough || !column.seen {
			eachAt(row, path, func(v jsontree.Value) {
				column.seen = true
				column.hasText = column.hasText || !v.IsNothing() && v.Kind() != '0'
			})
		}
	}
	if thorough {
		s.top.addRow(row)
	}
	if len(s.named) == 0 && !mapper.HasEnough(len(s.kept), 0, s.keptSize) {
		s.kept = append(s.kept, bytes.Clone(text))
		s.keptSize += len(text)
	}
}

// hasAll reports whether each named column was seen, or comes from a folder.
func (s *survey) hasAll(partition format.Partition) bool {
	for path, column := range s.named {
		if !column.seen && !slices.Contains(partition.Names(), path) {
			return false
		}
	}
	return true
}

// sample gives the first rows as text.
func (s *survey) sample(leaves []leaf) plain.Sample {
	sample := plain.Sample{Names: pathsOf(leaves), Line: s.line}
	for i, l := range leaves {
		l.field = i + 1
		defer func() { l.field = 0 }()
	}
	var parser jsontree.Parser
	values := make([]jsontree.Value, len(leaves))
	for _, text := range s.kept {
		if mapper.HasEnough(len(sample.Rows), len(leaves), 0) {
			break
		}
		object, _ := parser.Parse(text) // it was parsed before
		clear(values)
		s.top.collect(object, values)
		row := make([]string, len(values))
		for i, v := range values {
			if !isNaN(v) {
				row[i] = string(v.Text())
			}
		}
		sample.Rows = append(sample.Rows, row)
	}
	return sample
}
