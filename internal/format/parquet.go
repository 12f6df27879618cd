package format

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"jgload/schema"
)

const parquetMagic = "PAR1"

// parquetRows is the grammar of Parquet under a mapping. Only the mapped columns are read.
//
// An item is one row: its number, and for each field its values, each after a byte 1, and then a byte 0. A value is
// eight bytes, or a text for the physical types that are longer.
type parquetRows struct {
	path    string
	size    int64
	mapper  *mapper
	columns []parquetColumn // for each of the mapper's names
}

func (f *File) isParquet(ctx context.Context) (bool, error) {
	src, err := f.openStored(ctx)
	if err != nil {
		return false, err
	}
	defer src.close()
	var start [16]byte
	n, err := src.file.ReadAt(start[:], 0)
	if err != nil && err != io.EOF {
		return false, readError(f.Path, 1, err)
	}
	return startsParquet(start[:n]), nil
}

// startsParquet asks for a control character too, as a CSV file's first column may be called PAR1.
func startsParquet(content []byte) bool {
	isBinary := func(c byte) bool { return c < '\t' || c > '\r' && c < ' ' }
	return bytes.HasPrefix(content, []byte(parquetMagic)) && slices.ContainsFunc(content[:min(len(content), 16)], isBinary)
}

func (f *File) inspectParquet(ctx context.Context, m *mapper) error {
	src, err := f.openStored(ctx)
	if err != nil {
		return err
	}
	defer src.close()
	g := &parquetRows{path: f.Path, size: f.Size, mapper: m}
	f.grammar, f.notation.decimalComma = g, false
	return g.withFile(src, new(int64), func(file *parquet.File) error {
		var names []string
		var leaves []*parquet.Column
		eachLeaf(file.Root(), "", func(name string, leaf *parquet.Column) { names, leaves = append(names, name), append(leaves, leaf) })
		elements := slices.DeleteFunc(slices.Clone(file.Metadata().Schema), func(e format.SchemaElement) bool { return !e.Type.Valid })
		for _, name := range m.names {
			found := findColumn(names, name)
			if len(found) != 1 {
				return f.errorf(1, "%s", wrongColumn(names, name, len(found)))
			}
			column, err := newParquetColumn(leaves[found[0]], elements[leaves[found[0]].Index()].LogicalType.Value)
			if err != nil {
				return f.errorf(1, "column %q: %w", name, err)
			}
			g.columns = append(g.columns, column)
		}
		f.describeFields(m, func(field int) (schema.Type, bool) { return g.columns[field].typ, g.columns[field].repeated })
		return g.measure(f, src, file.Metadata())
	})
}

// measure sets the file's PlainSize, in which a value of a dictionary counts for about what it takes as text.
func (g *parquetRows) measure(f *File, src *source, metadata *format.FileMetaData) error {
	const leastValueSize = 6
	for _, group := range metadata.RowGroups {
		for field, column := range g.columns {
			chunk := &group.Columns[column.index].MetaData
			if chunk.TotalUncompressedSize/max(chunk.NumValues, 1) > maxRecordSize {
				return f.errorf(1, "column %q has values longer than the limit of %d MiB", g.mapper.names[field], maxRecordSize>>20)
			}
			if size, err := pageAbove(maxPageSize, src.file, chunk); err != nil {
				return err
			} else if size > 0 {
				return f.errorf(1, "column %q has a page of %d MiB, above the limit of %d MiB; a row may have %d MiB, "+
					"and if all are shorter, write the file with smaller pages", g.mapper.names[field], size>>20, maxPageSize>>20, maxRecordSize>>20)
			}
			if chunk.Codec == format.Lz4 || chunk.Codec == format.LZO {
				return f.errorf(1, "column %q is compressed with Hadoop's %v, which is not read; write the file with snappy, zstd, gzip, brotli or lz4_raw", g.mapper.names[field], chunk.Codec)
			}
			f.PlainSize += max(chunk.TotalUncompressedSize, leastValueSize*chunk.NumValues, 0)
		}
	}
	return nil
}

// eachLeaf names each column by its path, less the levels that only say that it is a list.
func eachLeaf(group *parquet.Column, prefix string, visit func(name string, leaf *parquet.Column)) {
	for _, column := range group.Columns() {
		name := prefix + column.Name()
		for isList(column) {
			if column = column.Columns()[0]; len(column.Columns()) == 1 && column.Name() != "array" && !strings.HasSuffix(column.Name(), "_tuple") && !isList(column) {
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
	_, ok := column.Type().LogicalType().Value.(*format.ListType)
	return ok
}

// withFile blames the row that use has reached for any failure. The library meets some damage with a panic.
func (g *parquetRows) withFile(src *source, row *int64, use func(*parquet.File) error) (err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("%v", failure)
		}
		if _, placed := errors.AsType[*Error](err); err != nil && !placed {
			if !errors.As(err, new(*fs.PathError)) {
				err = &Error{File: g.path, Line: max(*row, 1), Err: fmt.Errorf("the Parquet file cannot be read, and may be truncated, damaged or encrypted: %.300v", err)}
			}
		}
	}()
	if err := g.checkFooter(src); err != nil {
		return err
	}
	buffer := min(max(32<<20/max(len(g.columns), 1), 64<<10), 2<<20)
	file, err := parquet.OpenFile(src.file, g.size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(buffer))
	if err != nil {
		return err
	}
	return use(file)
}

// checkFooter keeps the library from allocating whatever size a damaged file claims.
func (g *parquetRows) checkFooter(src *source) error {
	var end [8]byte
	if g.size < int64(len(end)) {
		return errors.New("it has no footer")
	} else if _, err := src.file.ReadAt(end[:], g.size-int64(len(end))); err != nil && err != io.EOF {
		return err
	}
	if string(end[4:]) != parquetMagic || int64(binary.LittleEndian.Uint32(end[:])) > g.size {
		return errors.New("it does not end with a plain footer")
	}
	return nil
}

func (g *parquetRows) decode(src *source, emit func([]byte) bool) error {
	var row int64
	return g.withFile(src, &row, func(file *parquet.File) error {
		var total int64
		for _, group := range file.RowGroups() {
			total += group.NumRows()
		}
		for _, group := range file.RowGroups() {
			if more, err := g.decodeGroup(src, group, &row, total, emit); !more {
				return err
			}
		}
		src.stored.n.Store(g.size)
		return nil
	})
}

func (g *parquetRows) decodeGroup(src *source, group parquet.RowGroup, row *int64, total int64, emit func([]byte) bool) (more bool, err error) {
	const batchSize = 16 << 10
	cursors := make([]parquetCursor, len(g.columns))
	for i, column := range g.columns {
		cursors[i] = parquetCursor{parquetColumn: column, pages: group.ColumnChunks()[column.index].Pages()}
		defer cursors[i].close()
	}
	var batch []byte
	for left := group.NumRows(); left > 0; left-- {
		*row++
		start := len(batch)
		batch = binary.AppendUvarint(batch, uint64(*row))
		room := maxValues
		for i := range cursors {
			if batch, err = cursors[i].appendField(batch, start+maxRecordSize, &room); err == errLongElement {
				return false, &Error{File: g.path, Line: *row, Err: fmt.Errorf("the row is longer than the limit of %d MiB", maxRecordSize>>20)}
			} else if err == errManyValues {
				return false, &Error{File: g.path, Line: *row, Err: fmt.Errorf("column %q: %w", g.mapper.names[i], err)}
			} else if err != nil {
				return false, err
			}
		}
		if len(batch) >= batchSize || left == 1 {
			src.hash.Write(batch)
			src.stored.n.Store(int64(float64(g.size) * float64(*row) / float64(total)))
			if !emit(batch) {
				return false, nil
			}
			batch = batch[:0]
		}
	}
	for i := range cursors {
		if err := cursors[i].fill(); err != io.EOF {
			return false, cmp.Or(err, errors.New("a column has more values than the row group has rows"))
		}
	}
	return true, nil
}

// parquetCursor reads the values of one column of a row group.
type parquetCursor struct {
	parquetColumn
	pages  parquet.Pages
	page   parquet.Page
	values parquet.ValueReader
	next   []parquet.Value
	buffer [256]parquet.Value
}

// fill makes next hold a value, unless there is none.
func (c *parquetCursor) fill() error {
	for len(c.next) == 0 {
		if c.values == nil {
			parquet.Release(c.page)
			var err error
			if c.page, err = c.pages.ReadPage(); err != nil {
				c.page = nil
				return err
			}
			c.values = c.page.Values()
		}
		n, err := c.values.ReadValues(c.buffer[:])
		if c.next = c.buffer[:n]; err == io.EOF {
			c.values = nil
		} else if err != nil || n == 0 {
			return cmp.Or(err, io.ErrNoProgress)
		}
	}
	return nil
}

// appendField takes the values that it reads from room.
func (c *parquetCursor) appendField(item []byte, limit int, room *int) ([]byte, error) {
	for first := true; first || c.repeated; first = false {
		if len(c.next) == 0 {
			if err := c.fill(); err == io.EOF && !first {
				break
			} else if err == io.EOF {
				return item, errors.New("a column has fewer values than the row group has rows")
			} else if err != nil {
				return item, err
			}
		}
		v := &c.next[0]
		if !first && v.RepetitionLevel() == 0 {
			break
		}
		switch c.next = c.next[1:]; {
		case v.IsNull():
		case c.long:
			item = appendText(append(item, 1), v.ByteArray())
		default:
			item = binary.LittleEndian.AppendUint64(append(item, 1), v.Uint64())
		}
		if len(item) > limit {
			return item, errLongElement
		} else if *room--; *room < 0 {
			return item, errManyValues
		}
	}
	return append(item, 0), nil
}

func (c *parquetCursor) close() {
	parquet.Release(c.page)
	c.pages.Close()
}

func (g *parquetRows) parse(p *parser, text []byte) {
	r := &p.record
	for in := items(text); len(in) > 0; {
		r.Line, p.scratch = int64(in.number()), p.scratch[:0]
		p.row.reset()
		var bad error
		for field := range g.columns {
			for column := &g.columns[field]; in.flag(); {
				var bits uint64
				var long []byte
				if column.long {
					long = in.text()
				} else {
					bits, in = binary.LittleEndian.Uint64(in), in[8:]
				}
				if v := p.row.add(); !column.read(p, v, bits, long) && bad == nil {
					bad = namedError(fmt.Sprintf("column %q", g.mapper.names[field]), long, errors.New("expected text in UTF-8"))
				} else if v.Type == schema.String && p.isNull(v.Bytes) {
					p.row.values = p.row.values[:len(p.row.values)-1]
				}
			}
			if g.columns[field].repeated {
				p.row.markArray()
			}
			p.row.endField()
		}
		if p.describe {
			r.Text = g.describe(p)
		}
		if bad != nil {
			g.mapper.yieldBad(p, bad)
		} else {
			g.mapper.yieldRow(p)
		}
	}
}

// describe writes the row as JSON, with each value as a string.
func (g *parquetRows) describe(p *parser) []byte {
	p.text = append(p.text[:0], '{')
	for field, name := range g.mapper.names {
		var texts []string
		for _, v := range p.row.field(field) {
			quoted, _ := jsontext.AppendQuote(nil, p.textOf(&v)) // it marks what is not UTF-8
			texts = append(texts, string(quoted))
		}
		value := cmp.Or(strings.Join(texts, ","), "null")
		if g.columns[field].repeated && len(texts) > 0 {
			value = "[" + value + "]"
		}
		p.text, _ = jsontext.AppendQuote(p.text, name)
		p.text = append(append(append(p.text, ':'), value...), ',')
	}
	return append(slices.Clip(p.text[:max(len(p.text)-1, 1)]), '}')
}
