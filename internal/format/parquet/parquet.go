// Package parquet reads Parquet under a mapping.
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
	"strings"

	"github.com/parquet-go/parquet-go"
	meta "github.com/parquet-go/parquet-go/format"

	"jgload/internal/format"
	"jgload/internal/format/mapper"
	"jgload/parsers"
)

const magic = "PAR1"

// grammar reads Parquet under a mapping. Only the mapped columns are read.
//
// An item is one row: its number, and for each field its values, each after a byte 1, and then a byte 0. A value is
// eight bytes, or a text for the physical types that are longer.
type grammar struct {
	notes   format.Notes
	size    int64
	mapper  *mapper.Mapper
	columns []leafColumn // for each of the mapper's names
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

// Inspect finds the mapping's columns in the file's schema.
func Inspect(ctx context.Context, src *format.Source, m *mapper.Mapper) (format.Layout, error) {
	stored, err := src.OpenStored(ctx)
	if err != nil {
		return format.Layout{}, err
	}
	defer stored.Close()
	g := &grammar{notes: format.Notes{Path: src.Path}, size: src.Size, mapper: m}
	var body format.Body
	err = g.withFile(stored, new(int64), func(file *parquet.File) (err error) {
		g.columns, err = findColumns(file, m.Names)
		if err != nil {
			return g.notes.Errorf(1, "%w", err)
		}
		body.PlainSize, err = g.measure(stored, file.Metadata())
		return err
	})
	if err != nil {
		return format.Layout{}, err
	}
	layout := m.Layout(g, body, func(field int) mapper.FieldType {
		return mapper.FieldType{Type: g.columns[field].typ, Typed: true, Lists: g.columns[field].repeated}
	})
	layout.OwnNumbers = true
	return layout, nil
}

func findColumns(file *parquet.File, wanted []string) (columns []leafColumn, err error) {
	var names []string
	var leaves []*parquet.Column
	eachLeaf(file.Root(), "", func(name string, leaf *parquet.Column) {
		names = append(names, name)
		leaves = append(leaves, leaf)
	})
	elements := slices.DeleteFunc(slices.Clone(file.Metadata().Schema), func(e meta.SchemaElement) bool { return !e.Type.Valid })
	for _, name := range wanted {
		i, err := mapper.FindField(names, name)
		if err != nil {
			return nil, err
		}
		column, err := newLeafColumn(leaves[i], elements[leaves[i].Index()].LogicalType.Value)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", name, err)
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// measure checks the mapped columns against the limits, and returns their plain size. In that, a value of a dictionary
// counts for about what it takes as text.
func (g *grammar) measure(stored io.ReaderAt, metadata *meta.FileMetaData) (plainSize int64, err error) {
	const leastValueSize = 6
	for _, group := range metadata.RowGroups {
		for field, column := range g.columns {
			chunk := &group.Columns[column.index].MetaData
			if err := g.checkChunk(stored, chunk, g.mapper.Names[field]); err != nil {
				return 0, err
			}
			plainSize += max(chunk.TotalUncompressedSize, leastValueSize*chunk.NumValues, 0)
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

// eachLeaf names each column by its path, less the levels that only say that it is a list.
func eachLeaf(group *parquet.Column, prefix string, visit func(name string, leaf *parquet.Column)) {
	for _, column := range group.Columns() {
		name := prefix + column.Name()
		for isList(column) {
			column = column.Columns()[0]
			isElement := column.Name() == "array" || strings.HasSuffix(column.Name(), "_tuple") // as old writers call it
			if len(column.Columns()) == 1 && !isElement && !isList(column) {
				column = column.Columns()[0]
			}
		}
		if column.Leaf() {
			visit(name, column)
		} else {
			eachLeaf(column, name+".", visit)
		}
	}
}

func isList(column *parquet.Column) bool {
	if column.Leaf() || len(column.Columns()) != 1 || column.Type().LogicalType() == nil {
		return false
	}
	_, ok := column.Type().LogicalType().Value.(*meta.ListType)
	return ok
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
	buffer := min(max(32<<20/max(len(g.columns), 1), 64<<10), 2<<20)
	file, err := parquet.OpenFile(stored, g.size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(buffer))
	if err != nil {
		return err
	}
	return use(file)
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
