package schema

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxImplicitKey is below the 1,024 characters within which YAML must find the colon after a key.
const maxImplicitKey = 1000

// Write prints the schema as a file that ReadFile reads back, with one line for each definition.
func (s *Schema) Write(w io.Writer) error {
	if err := s.validate(); err != nil {
		return err
	}
	var blocks []string
	if len(s.Notes) > 0 {
		blocks = append(blocks, "# "+strings.ReplaceAll(strings.Join(s.Notes, "\n"), "\n", "\n# ")+"\n")
	}
	items := s.items()
	asMaps := sections
	if !slices.ContainsFunc(items, func(it item) bool { return it.Kind == kindVertexLabel && !it.isPlain() }) {
		blocks = append(blocks, "vertexLabels: "+flowList(s.VertexLabels)+"\n")
		asMaps = sections[1:]
	}
	for _, section := range asMaps {
		lines := sectionLines(items, section.kind)
		if lines != "" {
			blocks = append(blocks, section.name+":\n"+lines)
		}
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n"))
	return err
}

// sectionLines writes the items of one kind. Those that share a name are a list.
func sectionLines(items []item, kind string) string {
	var names []string
	texts := map[string][]string{}
	for _, it := range items {
		if it.Kind != kind {
			continue
		}
		if texts[it.Name] == nil {
			names = append(names, it.Name)
		}
		texts[it.Name] = append(texts[it.Name], cmp.Or(it.definition(), "{}"))
	}
	var lines strings.Builder
	for _, name := range names {
		value := strings.Join(texts[name], ", ")
		if len(texts[name]) > 1 {
			value = "[" + value + "]"
		}
		fmt.Fprintf(&lines, "  %s: %s\n", mapKey(name, "\n  "), value)
	}
	return lines.String()
}

// mapKey writes a name that a colon will follow. A long one is marked as a key, and ends with the gap.
func mapKey(name, gap string) string {
	key := scalar(name)
	if len(key) > maxImplicitKey {
		return "? " + key + gap
	}
	return key
}

// definition returns the item's fields as they stand in a file, less most defaults. It is empty if there are none.
func (it item) definition() string {
	var fields []string
	add := func(name, value, implied string) {
		if value != "" && value != implied {
			fields = append(fields, name+": "+scalar(value))
		}
	}
	add("multiplicity", it.Multiplicity, "")
	add("type", it.Type, "")
	add("cardinality", it.Cardinality, Single.String())
	add("element", it.Element, Vertex.String())
	if it.Kind == kindPropertyIndex {
		add("key", it.Label, "")
	} else {
		add("label", it.Label, "")
	}
	if it.isIndex() || len(it.Keys) > 0 {
		fields = append(fields, "keys: "+flowList(it.Keys))
	}
	if it.Unique {
		fields = append(fields, "unique: true")
	}
	add("backend", it.Backend, "")
	add("direction", it.Direction, "")
	add("order", it.Order, "")
	for _, one := range it.fields() {
		if one.text != "" {
			fields = append(fields, one.name+": "+one.text)
		}
	}
	if len(fields) == 0 {
		return ""
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

func flowList(names []string) string {
	scalars := make([]string, len(names))
	for i, name := range names {
		scalars[i] = scalar(name)
	}
	return "[" + strings.Join(scalars, ", ") + "]"
}

var (
	plainScalar = regexp.MustCompile(`^[\pL_][\pL\pN_.-]*$`)
	yamlKeyword = regexp.MustCompile(`(?i)^(null|true|false|yes|no|on|off)$`)
)

// scalar quotes what YAML could take for anything but this text. Go's escapes are a subset of YAML's.
func scalar(text string) string {
	if plainScalar.MatchString(text) && !yamlKeyword.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}
