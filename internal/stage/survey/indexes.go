package survey

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"jgload/internal/definitions"
	"jgload/internal/janus"
	"jgload/internal/report"
	"jgload/internal/stage/figures"
	"jgload/internal/store"
	"jgload/schema"
)

// compositeSize is that of a composite index.
type compositeSize struct {
	index   *janus.Index
	counts  report.Index
	bytes   int64
	largest figures.Top[indexRow]
}

// indexRow is all entries for one value.
type indexRow struct {
	key     []byte
	entries int64
}

func newCompositeSize(ix *janus.Index) *compositeSize {
	return &compositeSize{index: ix, largest: figures.Top[indexRow]{
		Limit: figures.ListedValues, Size: func(r indexRow) int64 { return r.entries },
		Tie: func(a, b indexRow) int { return bytes.Compare(a.key, b.key) },
	}}
}

func (s *compositeSize) add(other *compositeSize) {
	s.counts.Entries += other.counts.Entries
	s.counts.Values += other.counts.Values
	s.counts.Heavy += other.counts.Heavy
	s.bytes += other.bytes
	s.largest.Add(other.largest.List...)
}

func (s *compositeSize) shared() (values []report.Value) {
	for _, row := range s.largest.List {
		var texts []string
		for i, bare := range s.index.Values(row.key) {
			texts = append(texts, figures.ValueText(s.index.Fields[i].Type, bare))
		}
		text := cmp.Or(strings.Join(texts, ", "), janus.Text(schema.Untyped, row.key))
		values = append(values, report.Value{Text: text, Entries: row.entries})
	}
	return values
}

// indexCounter counts one worker's rows of graphindex.
type indexCounter struct {
	sizes  []*compositeSize
	places figures.Table // in sizes, plus one, by the index's id
	open   indexRow
	bytes  int64 // of the open row's cells
	_      [64]byte
}

func newIndexCounter(catalog *janus.Catalog) *indexCounter {
	c := &indexCounter{}
	c.places.Reset(len(catalog.Indexes))
	for _, ix := range catalog.Indexes {
		if !ix.Mixed {
			c.sizes = append(c.sizes, newCompositeSize(ix))
			c.places.Add(ix.ID, uint64(len(c.sizes)))
		}
	}
	return c
}

func (c *indexCounter) add(cell *store.Cell) bool {
	if !bytes.Equal(cell.Key, c.open.key) {
		c.endRow()
		c.open.key = append(c.open.key, cell.Key...)
	}
	c.open.entries++
	c.bytes += int64(len(cell.Column) + len(cell.Value))
	return true
}

// endRow passes over the rows of JanusGraph's own indexes, and of those that were dropped.
func (c *indexCounter) endRow() {
	row := c.open
	if place := c.places.Get(janus.IndexID(row.key)); place > 0 {
		size := c.sizes[place-1]
		size.counts.AddRow(row.entries)
		size.bytes += int64(len(row.key)) + c.bytes
		if row.entries > 1 && size.largest.Takes(row) {
			size.largest.Add(indexRow{slices.Clone(row.key), row.entries})
		}
	}
	c.open = indexRow{key: row.key[:0]}
	c.bytes = 0
}

// ScanIndexes reads graphindex, and counts its ranges as progress.
func (s *Survey) ScanIndexes(ctx context.Context) error {
	counters := make([]*indexCounter, s.space.Workers)
	for worker := range counters {
		counters[worker] = newIndexCounter(s.from.Info.Catalog)
	}
	if err := s.scan(ctx, janus.GraphIndex, func(worker int) rowCounter { return counters[worker] }); err != nil {
		return err
	}
	s.composite = map[string]*compositeSize{}
	for i, size := range counters[0].sizes {
		for _, other := range counters[1:] {
			size.add(other.sizes[i])
		}
		s.composite[size.index.Name] = size
	}
	return nil
}

// sharedValues returns the composite indexes in which some value has several entries, the one with the largest row first.
func (s *Survey) sharedValues() (indexes []report.Index) {
	for name, size := range s.composite {
		ix := size.counts
		ix.Name = name
		ix.Keys = size.index.FieldNames()
		ix.Shared = size.shared()
		if len(ix.Shared) > 0 {
			indexes = append(indexes, ix)
		}
	}
	report.SortIndexes(indexes)
	return indexes
}

// describeIndexes takes the sizes of the catalog's Copies.
func (s *Survey) describeIndexes(copies []copySize) (indexes []report.IndexSize) {
	for _, defined := range s.from.Info.Definitions.Indexes {
		indexes = append(indexes, describeGraphIndex(defined, s.composite[defined.Name]))
	}
	catalog := s.from.Info.Catalog
	types := catalog.TypesByID()
	for _, owner := range slices.Concat(catalog.Keys, catalog.EdgeLabels) {
		for _, index := range owner.Copies {
			ix := report.IndexSize{
				Name: definitions.VertexCentricName(index.Name), Kind: report.VertexCentric, On: "edge", Only: owner.Name,
				State: index.Status, Entries: &copies[0].entries, Bytes: &copies[0].bytes,
			}
			copies = copies[1:]
			if owner.TypeName != "" {
				ix.On = "property"
			}
			for _, id := range index.SortKeyIDs {
				ix.Keys = append(ix.Keys, types[id].Name)
			}
			indexes = append(indexes, ix)
		}
	}
	slices.SortFunc(indexes, func(a, b report.IndexSize) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Only, b.Only))
	})
	return indexes
}

// describeGraphIndex takes nil for a size that was not counted.
func describeGraphIndex(defined definitions.Index, size *compositeSize) report.IndexSize {
	ix := report.IndexSize{
		Name: defined.Name, Kind: report.Composite, On: strings.ToLower(defined.On), Only: defined.Only, State: defined.Status,
		Unique: defined.Cardinality == "SINGLE",
	}
	for _, field := range defined.Fields {
		ix.Keys = append(ix.Keys, field.Name)
	}
	if defined.Mixed() {
		ix.Kind = report.Mixed
		ix.State = stateOfFields(defined.Fields)
	}
	if size != nil {
		ix.Entries = &size.counts.Entries
		ix.Values = &size.counts.Values
		ix.Bytes = &size.bytes
		ix.Shared = size.shared()
	}
	return ix
}

// stateOfFields sums up a mixed index, whose fields have a state each, by the one that is furthest from use.
func stateOfFields(fields []definitions.Field) string {
	for _, state := range []string{definitions.Installed, definitions.Registered, definitions.Enabled, definitions.Disabled} {
		if slices.ContainsFunc(fields, func(f definitions.Field) bool { return f.Status == state }) {
			return state
		}
	}
	return definitions.Discarded
}
