// Package parquet reads Parquet, under a mapping or as a plain table.
package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/parquet-go/parquet-go"
	meta "github.com/parquet-go/parquet-go/format"

	"jgload/internal/format"
	"jgload/internal/format/mapper"
	"jgload/internal/format/plain"
	"jgload/internal/format/value"
	"jgload/parsers"
)

const magic = "PAR1"

// grammar reads only the columns that its mapper has a use for.
type grammar struct {
	notes    format.Notes
	size     int64
	notation value.Notation // of the times within a value that becomes JSON
	mapper   *mapper.Mapper
	fields   []field // for each of the mapper's names
}

// Recognise looks at the first bytes of a file, as they are stored.
func Recognise(ctx context.Context, src *format.Source) (bool, error) {
	stored, err := src.OpenStored(ctx)
	if err != nil {
		return false, err
	}
	defer stored.Close()
	var start [16]byte
	n, err := stored.ReadAt(start[:], 0)
	if err != nil && err != io.EOF {
		return false, format.ReadError(src.Path, 1, err)
	}
	return HasMagic(start[:n]), nil
}

// HasMagic asks for a control character too, as a CSV file's first column may be called PAR1.
func HasMagic(content []byte) bool {
	isBinary := func(c byte) bool { return c < '\t' || c > '\r' && c < ' ' }
	return bytes.HasPrefix(content, []byte(magic)) && slices.ContainsFunc(content[:min(len(content), 16)], isBinary)
}

// Inspect is a format.InspectFunc. Without a mapping, the file is a plain table.
func Inspect(ctx context.Context, src *format.Source) (format.Layout, error) {
	notation, err := value.NewNotation(src.Options)
	if err != nil {
		return format.Layout{}, err
	}
	stored, err := src.OpenStored(ctx)
	if err != nil {
		return format.Layout{}, err
	}
	defer stored.Close()
	g := &grammar{notes: format.Notes{Path: src.Path}, size: src.Size, notation: notation}
	var body format.Body
	err = g.withFile(stored, new(int64), func(file *parquet.File) (err error) {
		columns := newCatalog(file)
		g.mapper, err = g.newMapper(src, stored, file, columns)
		if err != nil {
			return err
		}
		body.PlainSize, err = g.choose(stored, file, columns, g.mapper.Names)
		return err
	})
	if err != nil {
		return format.Layout{}, err
	}
	for i := range g.fields {
		g.fields[i].marksNull = i >= g.mapper.Named || g.mapper.IsOnEdges(i)
	}
	layout := g.mapper.Layout(g, body, func(i int) mapper.FieldType {
		f := &g.fields[i]
		return mapper.FieldType{Type: f.values.typ, Typed: !f.values.isDecimal, Lists: f.list() != nil}
	})
	layout.OwnNumbers = true
	return layout, nil
}

func (g *grammar) newMapper(src *format.Source, stored io.ReaderAt, file *parquet.File, columns *catalog) (*mapper.Mapper, error) {
	names := columns.columns()
	if src.Input.Mapping != nil {
		return mapper.New(src, names)
	}
	if _, err := g.choose(stored, file, columns, names); err != nil {
		return nil, err
	}
	rows, err := g.sampleRows(stored)
	if err != nil {
		return nil, err
	}
	return mapper.NewPlain(src, plain.Sample{Names: names, Line: 1, Rows: rows}, nil)
}

// sampleRows returns the first rows as text. A list is given by its first element.
func (g *grammar) sampleRows(stored io.ReaderAt) (rows [][]string, err error) {
	var p format.Parser
	p.Notation = g.notation
	var row mapper.Row
	size := 0
	err = g.DecodeStored(stored, func(items []byte, _ int64) bool {
		size += len(items)
		for in := format.Items(items); len(in) > 0 && !mapper.HasEnough(len(rows), len(g.fields), 0); {
			g.readRow(&p, &in, &row) // a bad row is reported when it is parsed
			texts := make([]string, len(g.fields))
			for i := range texts {
				if values := row.Field(i); len(values) > 0 && !mapper.IsNull(&values[0]) {
					texts[i] = string(p.TextOf(&values[0]))
				}
			}
			rows = append(rows, texts)
		}
		return !mapper.HasEnough(len(rows), len(g.fields), size)
	})
	return rows, err
}

// choose makes some columns the grammar's fields. It checks them against the limits, and returns their plain size. In
// that, a value of a dictionary counts for about what it takes as text.
func (g *grammar) choose(stored io.ReaderAt, file *parquet.File, columns *catalog, names []string) (plainSize int64, err error) {
	const leastValueSize = 6
	g.fields, err = columns.fields(names)
	if err != nil {
		return 0, g.notes.Errorf(1, "%w", err)
	}
	for _, group := range file.Metadata().RowGroups {
		for _, f := range g.fields {
			for _, leaf := range f.leaves {
				chunk := &group.Columns[leaf.index].MetaData
				if err := g.checkChunk(stored, chunk, f.name); err != nil {
					return 0, err
				}
				plainSize += max(chunk.TotalUncompressedSize, leastValueSize*chunk.NumValues, 0)
			}
		}
	}
	return plainSize, nil
}

func (g *grammar) checkChunk(stored io.ReaderAt, chunk *meta.ColumnMetaData, name string) error {
	if chunk.TotalUncompressedSize/max(chunk.NumValues, 1) > format.MaxRecordSize {
		return g.notes.Errorf(1, "column %q has values longer than the limit of %d MiB", name, format.MaxRecordSize>>20)
	}
	size, err := pageAbove(maxPageSize, stored, chunk)
	switch {
	case err != nil:
		return err
	case size > 0:
		return g.notes.Errorf(1, "column %q has a page of %d MiB, above the limit of %d MiB; a row may have %d MiB, "+
			"and if all are shorter, write the file with smaller pages", name, size>>20, maxPageSize>>20, format.MaxRecordSize>>20)
	case chunk.Codec == meta.Lz4 || chunk.Codec == meta.LZO:
		return g.notes.Errorf(1, "column %q is compressed with Hadoop's %v, which is not read; "+
			"write the file with snappy, zstd, gzip, brotli or lz4_raw", name, chunk.Codec)
	}
	return nil
}

// withFile blames the row that use has reached for any failure. The library meets some damage with a panic.
func (g *grammar) withFile(stored io.ReaderAt, row *int64, use func(*parquet.File) error) (err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("%v", failure)
		}
		if err != nil && !errors.As(err, new(*parsers.Error)) && !errors.As(err, new(*fs.PathError)) {
			err = g.notes.Errorf(max(*row, 1), "the Parquet file cannot be read, and may be truncated, damaged or encrypted: %.300v", err)
		}
	}()
	if err := g.checkFooter(stored); err != nil {
		return err
	}
	file, err := parquet.OpenFile(stored, g.size,
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(g.bufferSize()))
	if err != nil {
		return err
	}
	return use(file)
}

// bufferSize is for each of the two buffers through which a leaf is read.
func (g *grammar) bufferSize() int {
	leaves := 0
	for _, f := range g.fields {
		leaves += len(f.leaves)
	}
	return min(max(16<<20/max(leaves, 1), 32<<10), 2<<20)
}

// checkFooter keeps the library from allocating whatever size a damaged file claims.
func (g *grammar) checkFooter(stored io.ReaderAt) error {
	var end [8]byte
	if g.size < int64(len(end)) {
		return errors.New("it has no footer")
	}
	if _, err := stored.ReadAt(end[:], g.size-int64(len(end))); err != nil && err != io.EOF {
		return err
	}
	if string(end[4:]) != magic || int64(binary.LittleEndian.Uint32(end[:])) > g.size {
		return errors.New("it does not end with a plain footer")
	}
	return nil
}
