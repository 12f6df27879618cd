package jobfile

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"jgload/internal/yamlfile"
	"jgload/parsers"
)

// endField reads an end in the short form of edges: a column, or a map with a column. The source gets a vertex for it.
func (r reader) endField(name string, into *[]string, s *source) yamlfile.Field {
	return yamlfile.Field{Name: name, Read: func(node *yamlfile.Node) {
		for _, end := range yamlfile.OneOrMore(node) {
			*into = append(*into, s.addEnd(r.end(end, name)))
		}
	}}
}

// end leaves its column in KeyColumn, until settleEnds knows the key.
func (r reader) end(node *yamlfile.Node, what string) parsers.MappedVertex {
	var v parsers.MappedVertex
	create := false
	if yamlfile.IsMap(node) {
		r.Fields(node, what, r.TextField("column", &v.KeyColumn), r.TextField("key", &v.Key), r.labelField(&v.Label),
			r.boolField("create", &create))
	} else {
		v.KeyColumn = r.Text(node, what)
	}
	if v.KeyColumn == "" {
		r.Failf(node.Line, "%s needs a column, as the source has no vertices", what)
	}
	v.LookUp = !create
	return v
}

// addEnd returns the name of the end's vertex, which is the same for ends that are alike.
func (s *source) addEnd(end parsers.MappedVertex) string {
	s.isShort = true
	end.Name = end.KeyColumn
	for _, v := range s.mapping.Vertices {
		if reflect.DeepEqual(v, end) {
			return end.Name
		}
		if v.Name == end.Name {
			end.Name += "'"
		}
	}
	s.mapping.Vertices = append(s.mapping.Vertices, end)
	return end.Name
}

// keysOf returns the properties that identify the vertices which the sources list. The job's key is "".
func keysOf(sources []*source) (keys []string) {
	for _, s := range sources {
		if s.mapping == nil || s.isShort {
			continue
		}
		for _, v := range s.mapping.Vertices {
			if !slices.Contains(keys, v.Key) {
				keys = append(keys, v.Key)
			}
		}
	}
	return keys
}

// settleEnds gives an end that names no key the only one of the job's other sources, or else the job's.
func (s *source) settleEnds(keys []string) error {
	for i := range s.mapping.Vertices {
		v := &s.mapping.Vertices[i]
		switch {
		case v.Key != "" || len(keys) == 0:
		case len(keys) == 1:
			v.Key = keys[0]
		case !slices.Contains(keys, ""):
			return fmt.Errorf("the column %s could hold any of the keys %s; say which with {column: %[1]s, key: %[3]s}",
				v.KeyColumn, strings.Join(keys, ", "), keys[0])
		}
		if v.Key != "" {
			v.Properties = []parsers.MappedProperty{{Name: v.Key, Cell: parsers.Cell{Column: v.KeyColumn}}}
			v.KeyColumn = ""
		}
	}
	return nil
}
