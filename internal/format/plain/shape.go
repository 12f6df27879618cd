// Package plain understands a table that has no mapping, by the usual names of its columns, and reads it if it is CSV.
package plain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/parsers"
)

// Shape is how a table is understood.
type Shape struct {
	Kind   parsers.Kind
	Fields []Field // one for each of the sample's names
	// Summary is the line that tells the user, for Layout.Mapping.
	Summary string
	// HasChosenLabel says that the table has the column that --label-column names.
	HasChosenLabel bool

	captions    int // the field whose labels turned out to be captions, or -1
	whyCaptions string
}

// Field is what one column of a table is to its record.
type Field struct {
	Name string // as the table has it
	// Role is RoleKey, RoleFrom, RoleTo, RoleLabel, RoleValue or RoleArray; RoleIgnored for row numbers; or RoleUnnamed for
	// a column that has no name and must be empty. An edge's id is a value like any other, so it never merges two edges.
	Role csv.Role
	// Column is the property of a value. For a key, it has only the Type that the name declares, if any.
	Column format.Column
}

// IsProperty reports whether the field is stored in its Column.
func (f Field) IsProperty() bool { return f.Role == csv.RoleValue || f.Role == csv.RoleArray }

// Index returns the first field with a role, or -1.
func (s *Shape) Index(role csv.Role) int {
	return slices.IndexFunc(s.Fields, func(f Field) bool { return f.Role == role })
}

// Understand decides what the columns of a table mean. It reads nothing: the source gives it the options, and takes its
// notices. A table that was given as an edge list or as point CSV has that kind of record. The parts of a table
// are understood alike, with the help of the source's Job.
func Understand(src *format.Source, sample Sample) (*Shape, error) {
	job := jobOf(src)
	parts := job.familyOf(src, sample.Names)
	c := newColumns(sample)
	k, err := parts.findKeys(c, src.Input.Format)
	if err != nil {
		return nil, src.Errorf(sample.Line, "%w", &UnknownTable{Names: sample.Names, Why: err})
	}
	if k.guessed && job.guess == nil && src.Input.Format != parsers.Points {
		job.guess = src.Errorf(sample.Line, "%w\nif column %d has the ids, put --points before the path", c.noKeys(), k.id+1)
	}
	s := &Shape{Kind: parsers.Vertex, captions: -1}
	if k.id < 0 {
		s.Kind = parsers.Edge
	}
	label, chosen, err := c.findLabel(src.Options.LabelColumn, k)
	if err != nil {
		return nil, src.Errorf(sample.Line, "%w", err)
	}
	s.HasChosenLabel = chosen
	job.hasLabelColumn = job.hasLabelColumn || chosen
	if label >= 0 && !chosen && !lacksCaptions(src.Options) {
		if sample.NamesVary {
			parts = job.familyOf(src, []string{fmt.Sprint(s.Kind), sample.Names[label]})
		}
		if !job.settled {
			parts.countLabels(src, c, label, k, s.Kind)
		}
		parts.parts[parts.captions] = append(parts.parts[parts.captions], src.Ordinal)
		if parts.captions {
			s.captions, label = label, -1
			s.whyCaptions = parts.question.reason
		}
	}
	s.Fields = c.fields(k, label)
	s.nameProperties()
	s.Summary = s.summarise()
	job.last = s
	if s.Kind == parsers.Edge && !src.Options.Undirected && c.saysUndirected() {
		src.Noticef(sample.Line, "the column Type says Undirected, but each row is loaded as one edge from its source to its target; "+
			"--undirected loads every row in both directions")
	}
	return s, nil
}

// lacksCaptions reports whether a schema file leaves no place for captions, so that they can only be labels.
func lacksCaptions(opt parsers.Options) bool {
	return opt.SchemaColumns != nil && !slices.Contains(opt.SchemaColumns, format.CaptionProperty)
}

// saysUndirected knows the column Type of Gephi's edges.
func (c *columns) saysUndirected() bool {
	return slices.ContainsFunc(c.named("type"), func(column int) bool {
		return slices.ContainsFunc(c.values(column), func(text string) bool { return strings.EqualFold(text, "undirected") })
	})
}

func (c *columns) fields(k keys, label int) []Field {
	roles := map[int]csv.Role{k.id: csv.RoleKey, k.source: csv.RoleFrom, k.target: csv.RoleTo, label: csv.RoleLabel}
	lastNamed := len(c.Names) - 1
	for lastNamed >= 0 && c.Names[lastNamed] == "" {
		lastNamed--
	}
	fields := make([]Field, len(c.Names))
	for i, text := range c.Names {
		column, valueRole := ParseName(text)
		f := Field{Name: text}
		switch role, hasRole := roles[i]; {
		case hasRole:
			f.Role, f.Column.Type = role, column.Type
		case text == "" && (i > lastNamed || len(c.values(i)) == 0):
			f.Role = csv.RoleUnnamed
		case c.isIndex(i) && (c.all(i, isWholeNumber) || len(c.Rows) == 0 || c.same(i, k.id)):
			f.Role = csv.RoleIgnored
		default:
			f.Role, f.Column = valueRole, column
		}
		fields[i] = f
	}
	return fields
}

// nameProperties gives each property a name of its own. One that can keep its column's name does.
func (s *Shape) nameProperties() {
	taken := map[string]bool{}
	var renamed []*format.Column
	for i := range s.Fields {
		column := &s.Fields[i].Column
		if !s.Fields[i].IsProperty() {
			continue
		}
		if s.Kind == parsers.Edge {
			column.On = format.OnEdge
		}
		if strings.ContainsAny(column.Name, "\r\n") {
			column.Name = strings.Join(strings.Fields(column.Name), " ")
		}
		switch {
		case column.Name == "":
			column.Name = "column_" + strconv.Itoa(i+1)
		case strings.EqualFold(column.Name, "label"):
			column.Name = format.CaptionProperty
		case !taken[column.Name]:
			taken[column.Name] = true
			continue
		}
		renamed = append(renamed, column)
	}
	repeats := map[string]int{}
	for _, column := range renamed {
		for name := column.Name; taken[column.Name]; {
			repeats[name]++
			column.Name = name + "_" + strconv.Itoa(repeats[name]+1)
		}
		taken[column.Name] = true
	}
}

func (s *Shape) summarise() string {
	var line string
	if s.Kind == parsers.Edge {
		line = fmt.Sprintf("edges from %s to %s", s.title(s.Index(csv.RoleFrom)), s.title(s.Index(csv.RoleTo)))
	} else {
		line = "vertices with the id in " + s.title(s.Index(csv.RoleKey))
	}
	if label := s.Index(csv.RoleLabel); label >= 0 {
		line += ", the label in " + s.title(label)
	}
	var properties, remarks []string
	for i, f := range s.Fields {
		if f.IsProperty() {
			properties = append(properties, f.Column.Name)
		}
		switch {
		case i == s.captions:
			remarks = append(remarks, fmt.Sprintf("%s, so it is the property %s (--label-column %s makes it the label)",
				s.whyCaptions, f.Column.Name, s.title(i)))
		case f.Role == csv.RoleIgnored:
			remarks = append(remarks, s.title(i)+" is left out")
		case f.IsProperty() && f.Column.Name != bareName(f.Name):
			remarks = append(remarks, fmt.Sprintf("column %d is stored as %s", i+1, showName(f.Column.Name)))
		}
	}
	if len(properties) > 0 {
		line += "; properties: " + ListNames(properties)
	}
	return strings.Join(slices.Insert(remarks[:min(len(remarks), maxListed)], 0, line), "; ")
}

// title names a field for the user.
func (s *Shape) title(field int) string {
	if s.Fields[field].Name == "" {
		return "column " + strconv.Itoa(field+1)
	}
	return showName(s.Fields[field].Name)
}

// maxListed is how many names a message lists.
const maxListed = 20

// ListNames puts the names of columns in a message.
func ListNames(names []string) string {
	var shown []string
	for _, name := range names[:min(len(names), maxListed)] {
		shown = append(shown, showName(name))
	}
	if more := len(names) - len(shown); more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(shown, ", ")
}

// showName quotes a name unless it is one short word.
func showName(name string) string {
	isOdd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.:", r)
	}
	if name == "" || len(name) > 80 || strings.ContainsFunc(name, isOdd) {
		return format.Show([]byte(name))
	}
	return name
}
