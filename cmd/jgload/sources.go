package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"jgload/loader"
	"jgload/parsers"
	"jgload/schema"
)

// jobSources is the key sources of a job file. Its first error stays, and what is read after that is dropped.
type jobSources struct {
	file string
	node *yaml.Node
	err  error
}

func (s *jobSources) failf(at *yaml.Node, format string, args ...any) {
	if s.err == nil {
		s.err = usagef("%s:%d: %s", s.file, at.Line, fmt.Sprintf(format, args...))
	}
}

// pairs visits the entries of a YAML mapping in their order.
func (s *jobSources) pairs(node *yaml.Node, what string, visit func(key, value *yaml.Node)) {
	if node = resolveAlias(node); node.Kind != yaml.MappingNode {
		s.failf(node, "expected %s", what)
		return
	}
	seen := map[string]bool{}
	for rest := node.Content; len(rest) > 0 && s.err == nil; rest = rest[2:] {
		if seen[rest[0].Value] {
			s.failf(rest[0], "%s is set twice", rest[0].Value)
		}
		seen[rest[0].Value] = true
		visit(rest[0], resolveAlias(rest[1]))
	}
}

type fieldReaders map[string]func(*yaml.Node)

func (s *jobSources) fields(node *yaml.Node, what string, readers fieldReaders) {
	known := strings.Join(slices.Sorted(maps.Keys(readers)), ", ")
	s.pairs(node, what+", with some of "+known, func(key, value *yaml.Node) {
		if read := readers[key.Value]; read != nil {
			read(value)
		} else {
			s.failf(key, "%s has no field %q; expected one of %s", what, key.Value, known)
		}
	})
}

// items returns a list's items, and anything else as the only one.
func items(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

func (s *jobSources) text(into *string) func(*yaml.Node) {
	return func(node *yaml.Node) {
		if node = resolveAlias(node); node.Kind != yaml.ScalarNode || node.Value == "" {
			s.failf(node, "expected one value")
		}
		*into = node.Value
	}
}

func (s *jobSources) texts(into *[]string) func(*yaml.Node) {
	return func(node *yaml.Node) {
		*into = make([]string, len(items(node)))
		for i, item := range items(node) {
			s.text(&(*into)[i])(item)
		}
	}
}

func (s *jobSources) flag(into *bool) func(*yaml.Node) {
	return func(node *yaml.Node) {
		if node.Decode(into) != nil {
			s.failf(node, "found %q, expected true or false", node.Value)
		}
	}
}

// source is one item of the list.
type source struct {
	files                  []string
	sql                    parsers.SQL
	mapping                *parsers.Mapping // nil if it has only statements
	options                parsers.Options
	insert, update, delete []string
}

func (s *source) hasStatements() bool { return len(s.insert)+len(s.update)+len(s.delete) > 0 }

// source reads one, whose own settings replace those of the job.
func (s *jobSources) source(node *yaml.Node, job parsers.Options) *source {
	given := &source{mapping: &parsers.Mapping{}, options: job}
	mapping, options, sql := given.mapping, &given.options, &given.sql
	s.fields(node, "a source", fieldReaders{
		"file": s.texts(&given.files), "format": s.text(&mapping.Format), "columns": s.texts(&mapping.Columns),
		"delimiter": s.text(&options.Delimiter), "quote": s.text(&options.Quote), "backslash-escapes": s.flag(&options.BackslashEscapes),
		"encoding": s.text(&options.Encoding), "date-format": s.text(&options.DateFormat), "time-zone": s.text(&options.TimeZone),
		"decimal-comma": s.flag(&options.DecimalComma), "null": s.texts(&options.Null),
		"sql": s.text(&sql.Query), "table": s.text(&sql.Table), "watermark": s.text(&sql.Watermark),
		"statements": func(node *yaml.Node) {
			s.fields(node, "statements", fieldReaders{"insert": s.texts(&given.insert), "update": s.texts(&given.update), "delete": s.texts(&given.delete)})
		},
		"vertices": func(node *yaml.Node) {
			s.pairs(node, "a name for each vertex, as in user: {label: User, key: userId}", func(name, vertex *yaml.Node) {
				mapping.Vertices = append(mapping.Vertices, s.vertex(name.Value, vertex))
			})
		},
		"edges": func(node *yaml.Node) {
			for _, edge := range items(node) {
				mapping.Edges = append(mapping.Edges, s.edge(edge))
			}
		},
	})
	isSQL := sql.Query+sql.Table != ""
	if isSQL == (len(given.files) > 0) || sql.Query != "" && sql.Table != "" {
		s.failf(node, "the source needs a file, a table or sql, and only one of them")
	} else if !isSQL && sql.Watermark != "" {
		s.failf(node, "a watermark is for a table or sql")
	} else if isSQL && (mapping.Format != "" || mapping.Columns != nil) {
		s.failf(node, "format and columns are for a file")
	} else if given.hasStatements() && len(mapping.Vertices)+len(mapping.Edges) == 0 {
		given.mapping = nil
	} else if err := mapping.Validate(); err != nil {
		s.failf(node, "%v", err)
	}
	return given
}

// inputs returns an input for each SQL source, and for each file of the others.
func (s *jobSources) inputs(job parsers.Options, notices io.Writer) (inputs []loader.Input, _ error) {
	for _, node := range items(s.node) {
		given := s.source(node, job)
		if given.hasStatements() && s.err == nil {
			printEscaped(notices, "%s:%d: statements are for sync, and are not run\n", s.file, node.Line)
		}
		input := loader.Input{Format: parsers.Mapped, Mapping: given.mapping, Options: &given.options}
		if given.mapping == nil {
			continue
		} else if len(given.files) == 0 {
			input.SQL = &given.sql
			inputs = append(inputs, input)
		}
		for _, file := range given.files {
			input.Path = besideJobFile(s.file, file)
			inputs = append(inputs, input)
		}
	}
	return inputs, s.err
}

// tables returns the sources of a sync, which has no use for their watermarks.
func (s *jobSources) tables(job parsers.Options) (tables []loader.SyncSource, _ error) {
	for _, node := range items(s.node) {
		given := s.source(node, job)
		if given.sql.Table == "" {
			s.failf(node, "sync follows tables, so a source needs table; a file or a query is for load")
		}
		tables = append(tables, loader.SyncSource{
			Table: given.sql.Table, Mapping: given.mapping, Parse: given.options, OnInsert: given.insert, OnUpdate: given.update, OnDelete: given.delete,
		})
	}
	return tables, s.err
}

func (s *jobSources) vertex(name string, node *yaml.Node) parsers.MappedVertex {
	v, create := parsers.MappedVertex{Name: name}, true
	s.fields(node, "a vertex", fieldReaders{
		"label": s.label(&v.Label), "key": s.text(&v.Key), "properties": s.properties(&v.Properties), "create": s.flag(&create),
		"owns": s.flag(&v.Owns),
	})
	v.LookUp = !create
	return v
}

func (s *jobSources) edge(node *yaml.Node) (e parsers.MappedEdge) {
	s.fields(node, "an edge", fieldReaders{
		"label": s.label(&e.Label), "from": s.texts(&e.From), "to": s.texts(&e.To), "properties": s.properties(&e.Properties),
	})
	return e
}

// label reads a name, or {column: NAME}.
func (s *jobSources) label(into *parsers.Cell) func(*yaml.Node) {
	return func(node *yaml.Node) {
		if node.Kind != yaml.MappingNode {
			s.text(&into.Value)(node)
		} else if s.fields(node, "a label", fieldReaders{"column": s.text(&into.Column)}); into.Column == "" {
			s.failf(node, "expected a label, or {column: NAME}")
		}
	}
}

// properties reads a key and a cell for each, or a list of columns that keep their names.
func (s *jobSources) properties(into *[]parsers.MappedProperty) func(*yaml.Node) {
	return func(node *yaml.Node) {
		if node.Kind == yaml.SequenceNode {
			var names []string
			s.texts(&names)(node)
			for i, name := range names {
				if slices.Contains(names[:i], name) {
					s.failf(node, "%s is there twice", name)
				}
				*into = append(*into, parsers.MappedProperty{Name: name, Cell: parsers.Cell{Column: name}})
			}
			return
		}
		s.pairs(node, "a column for each property, as in {name: full_name}, or a list of columns", func(name, cell *yaml.Node) {
			*into = append(*into, parsers.MappedProperty{Name: name.Value, Cell: s.cell(name.Value, cell)})
		})
	}
}

func (s *jobSources) cell(property string, node *yaml.Node) (c parsers.Cell) {
	if node.Kind != yaml.MappingNode {
		s.text(&c.Column)(node)
		return c
	}
	s.fields(node, "a property", fieldReaders{
		"column": s.text(&c.Column), "value": s.text(&c.Value), "split": s.text(&c.Split),
		"type": func(node *yaml.Node) {
			for c.Type = schema.Geoshape; c.Type != schema.Untyped && !strings.EqualFold(c.Type.String(), node.Value); {
				c.Type--
			}
			if c.Type == schema.Untyped {
				s.failf(node, "found the type %q, expected one of a schema file, such as String, Integer, Long, Double or Date", node.Value)
			}
		},
	})
	if c.Column != "" && c.Value != "" {
		s.failf(node, "expected a column or a value, not both")
	} else if c.Column == "" && c.Value == "" {
		c.Column = property
	}
	return c
}
