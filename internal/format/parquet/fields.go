package parquet

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/parquet-go/parquet-go"
	meta "github.com/parquet-go/parquet-go/format"

	"jgload/internal/format"
	"jgload/internal/format/mapper"
	"jgload/internal/janus"
	"jgload/schema"
)

// field is a column of the rows that the mapper gets.
type field struct {
	path
	values leafColumn   // how its values are read from an item
	leaves []leafColumn // that are read for it
	index  *rangeIndex  // if set, it has no node
	// marksNull has items tell a null from an empty list. Where a mapping gives the list to vertices, the two mean the
	// same, and the digest has no place for the difference.
	marksNull bool
	// hasEmptyList is set by the decoder before it emits one. Until then, an item with no elements can only be a null.
	hasEmptyList *atomic.Bool
}

// list returns the list whose elements the field gives, or nil if it has one value.
func (f *field) list() *node {
	if f.within == nil && f.node != nil && f.node.kind == listNode {
		return f.node
	}
	return f.within
}

// catalog is what a file has to offer.
type catalog struct {
	names    []string // of the paths, and then of the index
	paths    []path
	index    *rangeIndex
	elements []meta.SchemaElement // of the leaves
}

func newCatalog(file *parquet.File) *catalog {
	c := &catalog{}
	for _, n := range newStruct(file.Root()).inner {
		c.paths = appendPaths(c.paths, path{name: cmp.Or(n.name, "Unnamed: 0"), node: n})
	}
	for _, p := range c.paths {
		c.names = append(c.names, p.name)
	}
	c.index = findRangeIndex(file)
	if c.index != nil && !slices.Contains(c.names, c.index.Name) {
		c.names = append(c.names, c.index.Name)
	}
	c.elements = slices.DeleteFunc(slices.Clone(file.Metadata().Schema), func(e meta.SchemaElement) bool { return !e.Type.Valid })
	return c
}

// columns returns the names that between them cover a row once.
func (c *catalog) columns() (names []string) {
	for i, name := range c.names {
		if i == len(c.paths) || c.paths[i].isColumn() {
			names = append(names, name)
		}
	}
	return names
}

func (c *catalog) fields(names []string) (fields []field, _ error) {
	for _, name := range names {
		i, err := mapper.FindField(c.names, name)
		if err != nil {
			return nil, err
		}
		f, err := c.field(i)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", name, err)
		}
		f.name = name
		fields = append(fields, f)
	}
	return fields, nil
}

func (c *catalog) field(i int) (field, error) {
	if i == len(c.paths) {
		return field{index: c.index, values: indexColumn}, nil
	}
	f := field{path: c.paths[i], values: jsonColumn, hasEmptyList: new(atomic.Bool)}
	for _, leaf := range f.node.leaves {
		column, err := newLeafColumn(leaf, c.elements[leaf.Index()].LogicalType.Value)
		if err != nil {
			return f, err
		}
		f.leaves = append(f.leaves, column)
	}
	if f.node.isSimple() {
		f.values = f.leaves[0]
	}
	return f, nil
}

// jsonColumn reads the JSON that is made of a struct, a map, or an element of a list that is no simple value.
var jsonColumn = leafColumn{long: true, typ: schema.String, read: func(_ *format.Parser, v *janus.Value, _ uint64, long []byte) bool {
	v.Bytes = long
	return true
}}

var indexColumn = leafColumn{typ: schema.Long, read: func(_ *format.Parser, v *janus.Value, bits uint64, _ []byte) bool {
	v.Type, v.Int = schema.Long, int64(bits)
	return true
}}

// rangeIndex is an index of evenly spaced numbers, which pandas stores in the metadata alone. set_index("id") may make one.
type rangeIndex struct {
	Kind, Name        string
	Start, Stop, Step int64
}

// findRangeIndex returns nil unless the index has a name. Each part of a data set has the range of the whole, which is no use.
func findRangeIndex(file *parquet.File) *rangeIndex {
	var pandas struct {
		Indexes []rangeIndex `json:"index_columns"`
	}
	text, _ := file.Lookup("pandas")
	if json.Unmarshal([]byte(text), &pandas) != nil || len(pandas.Indexes) != 1 {
		return nil
	}
	index := &pandas.Indexes[0]
	if index.Kind != "range" || index.Name == "" || index.Step == 0 {
		return nil
	}
	rows := (index.Stop - index.Start) / index.Step
	if (index.Stop-index.Start)%index.Step != 0 {
		rows++
	}
	if rows != file.NumRows() {
		return nil
	}
	return index
}
