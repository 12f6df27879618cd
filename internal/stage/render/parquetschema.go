package render

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go"

	"jgload/internal/archive"
	"jgload/internal/janus"
	"jgload/internal/stage/extract"
	"jgload/schema"
)

// parquetTypes are those that Parquet has a match for.
var parquetTypes = map[schema.Type]parquet.Node{
	schema.String: parquet.String(), schema.Boolean: parquet.Leaf(parquet.BooleanType), schema.UUID: parquet.UUID(),
	schema.Byte: parquet.Int(8), schema.Short: parquet.Int(16), schema.Integer: parquet.Int(32), schema.Long: parquet.Int(64),
	schema.Float: parquet.Leaf(parquet.FloatType), schema.Double: parquet.Leaf(parquet.DoubleType),
	schema.Date: parquet.Timestamp(parquet.Millisecond), schema.Instant: parquet.Timestamp(parquet.Nanosecond),
}

type parquetColumn struct {
	column
	written schema.Type // the key's own, or else String
}

func (k *keyed) parquetColumns(ctx context.Context, of *extract.Elements, columns []column) (typed []parquetColumn, err error) {
	isFar := make([]bool, len(of.Keys))
	if slices.ContainsFunc(columns, func(c column) bool { return c.Type == schema.Instant }) {
		err = k.findFarInstants(ctx, of, isFar)
	}
	for _, c := range columns {
		written := schema.String
		switch {
		case parquetTypes[c.Type] == nil:
			k.noticeStrings([]archive.Key{*c.Key}, k.format, func(schema.Type) bool { return true })
		case isFar[c.place]:
			k.noticeOnce("Parquet has nanoseconds only from 1677 to 2262, so %q is written as a string", c.Name)
		default:
			written = c.Type
		}
		typed = append(typed, parquetColumn{c, written})
	}
	return typed, err
}

// findFarInstants marks the keys that have an Instant whose nanoseconds since 1970 may not fit in 64 bits.
func (k *keyed) findFarInstants(ctx context.Context, of *extract.Elements, isFar []bool) error {
	const maxSeconds = math.MaxInt64/1_000_000_000 - 1
	var mu sync.Mutex
	defer k.space.Done.Store(k.space.Done.Load()) // this pass is no progress in writing
	return k.space.Lanes(ctx, func(ctx context.Context, lane int) error {
		return of.Each(ctx, k.space, of.Streams[lane].Read(), func(r *archive.Record, _ []byte) error {
			for _, v := range r.Values {
				if v.Meta || of.Keys[v.Key].Type != schema.Instant {
					continue
				}
				if at, _ := janus.ReadValue(schema.Instant, v.Bare); max(at.Int, -at.Int) > maxSeconds {
					mu.Lock()
					isFar[v.Key] = true
					mu.Unlock()
				}
			}
			return nil
		})
	})
}

// parquetSchema takes a table's own columns, which are ids and last the label, and those of its properties.
func parquetSchema(own []string, numericIDs bool, columns []parquetColumn) *parquet.Schema {
	id := parquet.String()
	if numericIDs {
		id = parquet.Int(64)
	}
	root := orderedGroup{Group: parquet.Group{}}
	for _, name := range own[:len(own)-1] {
		root.add(name, id)
	}
	root.add(own[len(own)-1], parquet.Encoded(parquet.String(), &parquet.RLEDictionary))
	for _, c := range columns {
		node := parquet.Optional(parquetTypes[c.written])
		if c.isList {
			node = parquet.Optional(parquet.List(node))
		}
		root.add(c.title, node)
	}
	return parquet.NewSchema("schema", root)
}

// orderedGroup keeps the order of its fields, which a parquet.Group sorts by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g *orderedGroup) add(name string, node parquet.Node) {
	g.Group[name] = node
	g.fields = append(g.fields, parquet.Group{name: node}.Fields()...)
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }
