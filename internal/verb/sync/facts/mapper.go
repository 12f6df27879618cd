package facts

import (
	"context"
	"slices"

	"jgload/internal/format"
	"jgload/internal/janus"
	"jgload/internal/source/file"
	"jgload/internal/source/mysql"
	"jgload/internal/stage/mapping"
	"jgload/parsers"
)

// Options are those of a load that bear on what a row gives.
type Options struct {
	mapping.Options
	// CreatesMissing has a look-up create its vertex.
	CreatesMissing bool
}

// Mapper turns the cells of rows into facts. It belongs to one goroutine.
type Mapper struct {
	Sources []*Source
	// Mapping is as of the last Bind.
	Mapping *Mapping

	options Options
	scratch *scratch
}

// NewMapper needs a Bind before it can map.
func NewMapper(sources []*Source, options Options, tempDir string) (*Mapper, error) {
	scratch, err := newScratch(tempDir)
	if err != nil {
		return nil, err
	}
	return &Mapper{Sources: sources, options: options, scratch: scratch}, nil
}

// Close frees the mapper's file.
func (m *Mapper) Close() { m.scratch.Close() }

// Bind replaces the Mapping with one for a catalog, and checks the job. The catalog may still lack what the sources need.
func (m *Mapper) Bind(ctx context.Context, catalog *janus.Catalog) error {
	mapped := slices.DeleteFunc(slices.Clone(m.Sources), func(s *Source) bool { return s.Mapping == nil })
	var files []*file.File
	for _, s := range mapped {
		s.columns = s.Mapping.UsedColumns()
		empty, err := m.scratch.inspect(ctx, s, s.Mapping, s.Table.Layout.Columns, nil)
		if err != nil {
			return err
		}
		files = append(files, empty)
	}
	slots, err := mapping.New(files, catalog, m.options.Options)
	if err != nil {
		return err
	}
	for i, s := range mapped {
		s.file = slots.Files[i]
		if err := slots.UseAll(s.file, s.Mapping, s.Options); err != nil {
			return err
		}
	}
	m.Mapping, err = newMapping(slots, mapped, m.options)
	return err
}

// mapRows fills in the facts of rows that have one layout.
func (m *Mapper) mapRows(ctx context.Context, s *Source, rows []*Row) error {
	if len(rows) == 0 {
		return nil
	}
	cells := make([]mysql.Row, len(rows))
	for i, row := range rows {
		cells[i] = row.cells
	}
	copied, err := m.scratch.inspect(ctx, s, s.Mapping, rows[0].layout.Columns, cells)
	if err != nil {
		return err
	}
	for i := range copied.Columns {
		copied.Columns[i].Reading = s.file.Columns[i].Reading
	}
	c := collector{
		mapping: m.Mapping, source: s, packer: m.Mapping.NewPacker(),
		vertexLabels: m.Mapping.VertexLabels.NewCache(), edgeLabels: m.Mapping.EdgeLabels.NewCache(),
	}
	return copied.EachRecord(ctx, func(record *format.Record) {
		row := rows[record.Line-1] // Line is the row, from 1
		if err := c.add(row, record); err != nil {
			row.Bad = append(row.Bad, err)
		}
	})
}

// collector turns a source's records into facts.
type collector struct {
	mapping                  *Mapping
	source                   *Source
	packer                   *mapping.Packer
	vertexLabels, edgeLabels *mapping.LabelCache
}

func (c *collector) add(row *Row, record *format.Record) error {
	if record.Err != nil {
		return record.Err
	}
	first := record.From
	if record.Kind == parsers.Vertex {
		first = format.Endpoint{Key: record.Key, KeyColumn: record.KeyColumn, Label: record.Label}
	}
	from, err := c.mentionOf(&first)
	if err != nil {
		return err
	}
	packed, err := c.packer.Pack(nil, c.source.file, record)
	if err != nil {
		return err
	}
	switch record.Kind {
	case parsers.Edge:
		return c.addLink(row, record, from, packed)
	case parsers.Vertex:
		_, _, from.Packed = mapping.NextProperty(packed)
	}
	row.mention(from)
	return nil
}

func (c *collector) addLink(row *Row, record *format.Record, from Mention, packed []byte) error {
	to, err := c.mentionOf(&record.To)
	if err != nil {
		return err
	}
	label, err := c.edgeLabels.Find(record.Label)
	if err != nil {
		return err
	}
	label.Use()
	row.Links = append(row.Links, Link{label.Name, from, to, packed})
	to.IsLinked = true
	from.IsLinked = true
	row.mention(to)
	row.mention(from)
	return nil
}

func (c *collector) mentionOf(end *format.Endpoint) (Mention, error) {
	role := c.source.Roles[slices.IndexFunc(c.source.Roles, func(r *Role) bool { return r.keyColumn == end.KeyColumn })]
	key := janus.AppendValue(nil, &end.Key)
	m := Mention{Name: Name{Slot: role.Slot, Key: string(key)}, Role: role, IsTheRow: role.isTheRow}
	given := end.Label
	if len(given) == 0 {
		given = []byte(role.label)
	}
	if len(given) > 0 {
		label, err := c.vertexLabels.Find(given)
		if err != nil {
			return m, err
		}
		m.Label = label.Name
		label.Use()
	}
	return m, c.mapping.CheckKey(m.Slot, end, key)
}
