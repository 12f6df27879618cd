package mirror

import (
	"bytes"
	"context"
	"slices"

	"jgload/internal/format"
	"jgload/internal/janus"
	"jgload/internal/source/binlog"
	"jgload/internal/source/mysql"
	"jgload/internal/stage/mapping"
	"jgload/parsers"
)

// name identifies a vertex. The label is the graph's, or empty if the key is enough.
type name struct {
	slot       int
	label, key string // the key is bare
}

// naming is a row's mention of a vertex.
type naming struct {
	name
	rule   *rule
	values []byte // packed, less the key
	// isLinked says that the row has an edge at the vertex. That keeps others from removing it, so it needs no mark.
	// A sync that lacks edges is told when a vertex goes.
	isLinked bool
	// isTheRow says that the vertex stands for the row, rather than being mentioned by it.
	isTheRow bool
}

// link is an edge that a row gives.
type link struct {
	label    string
	from, to naming // without values
	values   []byte
}

type linkIdentity struct {
	label, values string
	from, to      name
}

func (l link) identity() linkIdentity {
	return linkIdentity{l.label, string(l.values), l.from.name, l.to.name}
}

func (l link) ends() []naming { return []naming{l.from, l.to} }

func (l link) isLike(other link) bool { return l.identity() == other.identity() }

// facts is what one row gives under one source's mapping. Look-ups are only in its links.
type facts struct {
	layout  *binlog.Layout
	row     mysql.Row
	namings []naming
	links   []link
	bad     []error
}

// keyOf returns a naming's key as the table has it, for a query.
func (f *facts) keyOf(n naming) any {
	i := mysql.Find(f.layout.Columns, n.rule.column)
	if i < 0 {
		return n.rule.constant
	}
	return f.layout.Columns[i].Argument(f.row[i])
}

// gives reports whether a vertex gets a value for a slot, or with anyValue, any.
func (f *facts) gives(vertex name, slot int, value []byte, anyValue bool) bool {
	for _, n := range f.namings {
		for packed := n.values; n.name == vertex && len(packed) > 0; {
			s, v, rest := mapping.NextProperty(packed)
			if packed = rest; s == slot && (anyValue || bytes.Equal(v, value)) {
				return true
			}
		}
	}
	return false
}

func (f *facts) names(vertex name) bool {
	return slices.ContainsFunc(f.namings, func(n naming) bool { return n.name == vertex })
}

// mapRows fills in the facts of rows that have one layout.
func (m *Mirror) mapRows(ctx context.Context, s *Source, all []*facts) error {
	if len(all) == 0 {
		return nil
	}
	rows := make([]mysql.Row, len(all))
	for i, f := range all {
		rows[i] = f.row
	}
	file, err := m.scratch.inspect(ctx, s, s.Mapping, all[0].layout.Columns, rows)
	if err != nil {
		return err
	}
	for i := range file.Columns {
		file.Columns[i].Type = s.file.Columns[i].Type
	}
	c := collector{m: m, source: s, packer: m.mapping.NewPacker(), vertexLabels: m.mapping.VertexLabels.NewCache(), edgeLabels: m.mapping.EdgeLabels.NewCache()}
	return eachRecord(ctx, file, func(record *format.Record) {
		f := all[record.Line-1]
		if err := c.add(f, record); err != nil {
			f.bad = append(f.bad, err)
		}
	})
}

// collector turns a source's records into facts.
type collector struct {
	m                        *Mirror
	source                   *Source
	packer                   *mapping.Packer
	vertexLabels, edgeLabels *mapping.LabelCache
}

func (c *collector) add(f *facts, record *format.Record) error {
	if record.Err != nil {
		return record.Err
	}
	from := record.From
	if record.Kind == parsers.Vertex {
		from = format.Endpoint{Key: record.Key, KeyColumn: record.KeyColumn, Label: record.Label}
	}
	n, err := c.name(&from)
	if err != nil {
		return err
	}
	values, err := c.packer.Pack(nil, c.source.file, record)
	switch {
	case err != nil:
		return err
	case record.Kind == parsers.Vertex:
		_, _, n.values = mapping.NextProperty(values)
	case record.Kind == parsers.Edge:
		to, err := c.name(&record.To)
		if err != nil {
			return err
		}
		label, err := c.edgeLabels.Find(record.Label)
		if err != nil {
			return err
		}
		label.Use()
		f.links = append(f.links, link{label.Name, n, to, values})
		to.isLinked, n.isLinked = true, true
		f.name(to)
	}
	f.name(n)
	return nil
}

// name adds a naming, unless it is a look-up or its rule has made it already.
func (f *facts) name(n naming) {
	if n.rule.LookUp {
		return
	}
	i := slices.IndexFunc(f.namings, func(other naming) bool { return other.rule == n.rule })
	if i < 0 {
		f.namings = append(f.namings, n)
	} else if n.isLinked {
		f.namings[i].isLinked = true
	}
}

func (c *collector) name(end *format.Endpoint) (n naming, err error) {
	n.rule = c.source.rules[slices.IndexFunc(c.source.rules, func(r *rule) bool { return r.keyColumn == end.KeyColumn })]
	key := janus.AppendValue(nil, &end.Key)
	n.slot, n.key, n.isTheRow = n.rule.slot, string(key), n.rule.isTheRow
	given := end.Label
	if len(given) == 0 {
		given = []byte(n.rule.label)
	}
	if len(given) > 0 {
		label, err := c.vertexLabels.Find(given)
		if err != nil {
			return n, err
		}
		n.label = label.Name
		label.Use()
	}
	return n, c.m.mapping.CheckKey(n.slot, &end.Key, key)
}
