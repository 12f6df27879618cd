package jobfile

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"

	"go.yaml.in/yaml/v3"

	"jgload/loader"
	"jgload/parsers"
	"jgload/schema"
)

// UnknownColumn stands where the user has yet to name a column.
const UnknownColumn = "COLUMN"

// Draft is a job file that is being written.
type Draft struct {
	entries []*yaml.Node // a name and its value, in turn
}

// Set adds a setting, whose value is a text, a list of texts, a number or a Boolean.
func (d *Draft) Set(name string, value any) error {
	node := &yaml.Node{}
	d.entries = append(d.entries, text(name), node)
	return node.Encode(value)
}

// Text returns the file, with sources whose mappings have one vertex or else one edge.
func (d *Draft) Text(sources []loader.OutlineSource) ([]byte, error) {
	root := block(d.entries...)
	root.HeadComment = "Load with: jgload load --job job.yaml"
	if len(sources) > 0 {
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for _, s := range sources {
			list.Content = append(list.Content, sourceNode(s))
		}
		root.Content = append(root.Content, text("sources"), list)
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := cmp.Or(encoder.Encode(root), encoder.Close())
	return out.Bytes(), err
}

func sourceNode(s loader.OutlineSource) *yaml.Node {
	files := text(s.Paths[0])
	if len(s.Paths) > 1 {
		files = &yaml.Node{Kind: yaml.SequenceNode}
		for _, path := range s.Paths {
			files.Content = append(files.Content, text(path))
		}
	}
	source := block(text("file"), files)
	switch m := s.Mapping; {
	case s.Unknown != nil:
		source.HeadComment = fmt.Sprintf("The columns are %q.\n"+
			"For vertices, put the one that has the id in the place of %s. For edges, replace vertices with:\n"+
			"  edges: {from: %[2]s, to: %[2]s, other-columns: true}", s.Unknown, UnknownColumn)
		vertex := block(text("key"), column(UnknownColumn), text("other-columns"), boolean(true))
		source.Content = append(source.Content, text("vertices"), block(text("row"), vertex))
	case m == nil:
	case len(m.Edges) > 0:
		e := m.Edges[0]
		edge := element(e.Label, e.Properties, text("from"), text(e.From[0]), text("to"), text(e.To[0]))
		source.Content = append(source.Content, text("edges"), edge)
	default:
		v := m.Vertices[0]
		vertex := element(v.Label, v.Properties, text("key"), column(v.KeyColumn))
		source.Content = append(source.Content, text("vertices"), block(text(v.Name), vertex))
	}
	return source
}

// element returns a vertex or an edge that starts with the entries of its keys.
func element(label parsers.Cell, properties []parsers.MappedProperty, keys ...*yaml.Node) *yaml.Node {
	node := block(keys...)
	if label.Column != "" {
		node.Content = append(node.Content, text("label"), column(label.Column))
	} else if label.Value != "" {
		node.Content = append(node.Content, text("label"), text(label.Value))
	}
	cells := block()
	for _, p := range properties {
		cell := text(p.Column)
		if p.Type != schema.Untyped {
			cell = column(p.Column)
			cell.Content = append(cell.Content, text("type"), text(p.Type.String()))
		}
		cells.Content = append(cells.Content, text(p.Name), cell)
	}
	node.Content = append(node.Content, text("properties"), cells)
	return node
}

func block(entries ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Content: entries}
}

func column(name string) *yaml.Node {
	node := block(text("column"), text(name))
	node.Style = yaml.FlowStyle
	return node
}

func text(value string) *yaml.Node {
	node := &yaml.Node{}
	node.SetString(value)
	return node
}

func boolean(value bool) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.FormatBool(value)}
}
