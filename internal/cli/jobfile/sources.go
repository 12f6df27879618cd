package jobfile

import (
	"fmt"

	"jgload/internal/yamlfile"
	"jgload/loader"
	"jgload/parsers"
)

// Inputs returns an input for each SQL source, and for each file of the other sources. A source's own settings replace the job's.
func (f *File) Inputs(job parsers.Options, notice func(string)) ([]loader.Input, error) {
	r := reader{&yamlfile.Reader{File: f.Path}}
	sources := r.sources(f.sources, job)
	if r.Err() != nil {
		return nil, r.Err()
	}
	var inputs []loader.Input
	for _, s := range sources {
		if s.hasStatements() {
			notice(fmt.Sprintf("%s:%d: statements are for sync, and are not run", f.Path, s.line))
		}
		if s.mapping == nil && !s.isBare {
			continue
		}
		var input loader.Input
		if !s.isBare {
			input = loader.Input{Format: parsers.Mapped, Mapping: s.mapping, Options: &s.options}
		}
		if s.isSQL() {
			input.SQL = &s.sql
			inputs = append(inputs, input)
		}
		for _, path := range s.files {
			input.Path = f.Locate(path)
			inputs = append(inputs, input)
		}
	}
	return inputs, nil
}

// Tables returns the sources of a sync, which has no use for their watermarks.
func (f *File) Tables(job parsers.Options) ([]loader.SyncSource, error) {
	r := reader{&yamlfile.Reader{File: f.Path}}
	var tables []loader.SyncSource
	for _, s := range r.sources(f.sources, job) {
		if s.sql.Table == "" {
			r.Failf(s.line, "sync follows tables, so a source needs table; a file or a query is for load")
		}
		tables = append(tables, loader.SyncSource{
			Table: s.sql.Table, Mapping: s.mapping, Parse: s.options, OnInsert: s.onInsert, OnUpdate: s.onUpdate, OnDelete: s.onDelete,
		})
	}
	return tables, r.Err()
}

type source struct {
	line    int
	files   []string
	sql     parsers.SQL
	mapping *parsers.Mapping // nil if it has only statements, or is bare
	isBare  bool             // it has only files, which are read like paths on the command line
	isShort bool             // its vertices are only the ends of its edges
	options parsers.Options

	onInsert, onUpdate, onDelete []string
}

func (s *source) isSQL() bool { return s.sql.Query != "" || s.sql.Table != "" }

func (s *source) hasStatements() bool { return len(s.onInsert)+len(s.onUpdate)+len(s.onDelete) > 0 }

type reader struct{ *yamlfile.Reader }

func (r reader) sources(nodes []*yamlfile.Node, job parsers.Options) (sources []*source) {
	for _, node := range nodes {
		sources = append(sources, r.source(node, job))
	}
	keys := keysOf(sources)
	for _, s := range sources {
		if err := s.finish(keys); err != nil {
			r.Failf(s.line, "%v", err)
		}
	}
	return sources
}

// finish takes the keys of all sources, and checks the mapping.
func (s *source) finish(keys []string) error {
	if s.isShort {
		if err := s.settleEnds(keys); err != nil {
			return err
		}
	}
	switch {
	case s.mapping == nil:
		return nil
	case s.isSQL():
		return s.mapping.ValidateSQL()
	}
	return s.mapping.Validate()
}

func (r reader) source(node *yamlfile.Node, job parsers.Options) *source {
	s := &source{line: node.Line, mapping: &parsers.Mapping{}, options: job}
	statements := func(node *yamlfile.Node) {
		r.Fields(node, "statements",
			r.textsField("insert", &s.onInsert), r.textsField("update", &s.onUpdate), r.textsField("delete", &s.onDelete))
	}
	r.Fields(node, "a source",
		r.textsField("file", &s.files),
		r.TextField("table", &s.sql.Table),
		r.TextField("sql", &s.sql.Query),
		r.verticesField(&s.mapping.Vertices),
		r.edgesField(s, hasField(node, "vertices")),
		yamlfile.Field{Name: "statements", Read: statements},
		r.TextField("watermark", &s.sql.Watermark),
		r.TextField("format", &s.mapping.Format),
		r.textsField("columns", &s.mapping.Columns),
		r.ignoreField(&s.mapping.Ignore),
		r.TextField("delimiter", &s.options.Delimiter),
		r.TextField("quote", &s.options.Quote),
		r.boolField("backslash-escapes", &s.options.BackslashEscapes),
		r.TextField("encoding", &s.options.Encoding),
		r.TextField("date-format", &s.options.DateFormat),
		r.TextField("time-zone", &s.options.TimeZone),
		r.boolField("decimal-comma", &s.options.DecimalComma),
		r.textsField("null", &s.options.Null),
	)
	switch {
	case s.isSQL() == (len(s.files) > 0), s.sql.Query != "" && s.sql.Table != "":
		r.Failf(node.Line, "the source needs a file, a table or sql, and only one of them")
	case !s.isSQL() && s.sql.Watermark != "":
		r.Failf(node.Line, "a watermark is for a table or sql")
	case s.isSQL() && (s.mapping.Format != "" || s.mapping.Columns != nil):
		r.Failf(node.Line, "format and columns are for a file")
	case !s.isSQL() && len(yamlfile.Resolve(node).Content) == 2: // the key file and its value
		s.mapping, s.isBare = nil, true
	case s.hasStatements() && len(s.mapping.Vertices)+len(s.mapping.Edges) == 0:
		s.mapping = nil
	}
	return s
}

// texts reads one value, or a list. An empty list is not nil, so it can be told from an absent one.
func (r reader) texts(node *yamlfile.Node, what string) []string {
	texts := []string{}
	for _, item := range yamlfile.OneOrMore(node) {
		texts = append(texts, r.Text(item, what))
	}
	return texts
}

func (r reader) textsField(name string, into *[]string) yamlfile.Field {
	return yamlfile.Field{Name: name, Read: func(node *yamlfile.Node) { *into = r.texts(node, name) }}
}

// boolField also takes YAML's older words, such as yes and no.
func (r reader) boolField(name string, into *bool) yamlfile.Field {
	return yamlfile.Field{Name: name, Read: func(node *yamlfile.Node) {
		if err := node.Decode(into); err != nil {
			r.Failf(node.Line, "unknown value %q for %s; expected true or false", r.Text(node, name), name)
		}
	}}
}
