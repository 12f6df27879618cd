package render

import (
	"bufio"
	"context"
	"strconv"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"jgload/internal/archive"
	"jgload/internal/format/value"
	"jgload/internal/janus"
	"jgload/internal/stage/extract"
	"jgload/internal/work"
	"jgload/schema"
)

const (
	// A batch of rows goes to the library once it has so many values, or blockSize bytes of text.
	valuesPerBatch = 4096
	// A row group ends at so many rows, as pyarrow's do, or so many bytes.
	maxGroupRows, maxGroupSize = 1 << 20, 64 << 20
)

// writeParquet writes a table of vertices and one of edges. Each lane fills row groups of its own.
func writeParquet(ctx context.Context, space *work.Space, g Graph, to Output) error {
	return writeKeyed(ctx, space, g, to, "Parquet", anyText, func(k *keyed) error {
		if err := k.writeParquetTable(ctx, g.Vertices); err != nil {
			return err
		}
		return k.writeParquetTable(ctx, g.Edges)
	})
}

// quickSnappy searches less for repeats than the library's own encoder, which would lead the profile.
type quickSnappy struct{ compress.Codec }

func (quickSnappy) Encode(dst, src []byte) ([]byte, error) { return s2.EncodeSnappy(dst, src), nil }

// parquetTable is a file that is being written.
type parquetTable struct {
	*speller
	of         *extract.Elements
	columns    []parquetColumn
	labels     [][]byte
	numericIDs bool
	groupSize  int64

	mu     sync.Mutex
	writer *parquet.GenericWriter[any]
}

func (k *keyed) writeParquetTable(ctx context.Context, of *extract.Elements) (err error) {
	name, own, columns := k.tableOf(of)
	t := &parquetTable{
		speller: k.speller, of: of, groupSize: min(k.space.Area/4, maxGroupSize),
		numericIDs: k.ids.key >= 0 && value.IsInteger(k.Vertices.Keys[k.ids.key].Type),
	}
	t.columns, err = k.parquetColumns(ctx, of, columns)
	if err != nil {
		return err
	}
	for _, label := range of.Labels {
		t.labels = append(t.labels, []byte(label))
	}
	pageSize := min(max(t.groupSize/4/int64(len(own)+len(columns)), 4<<10), blockSize)
	return k.to.Folder.Add(name+".parquet", func(out *bufio.Writer) error {
		t.writer = parquet.NewGenericWriter[any](out, parquetSchema(own, t.numericIDs, t.columns), parquet.Compression(quickSnappy{&parquet.Snappy}),
			parquet.PageBufferSize(int(pageSize)), parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain))
		err := k.space.Lanes(ctx, func(ctx context.Context, lane int) error {
			rows := t.newRows()
			if err := k.ids.each(ctx, of, lane, rows.add); err != nil {
				return err
			}
			return rows.flush(true)
		})
		if err != nil {
			return err
		}
		return t.writer.Close()
	})
}

// parquetRows gathers those of one lane, column by column.
type parquetRows struct {
	*parquetTable
	group  *parquet.ConcurrentRowGroupWriter
	record *byKey

	batch            [][]parquet.Value
	text             []byte // of the batch's values. If it grows, the earlier ones stay whole in its old memory.
	inBatch, inGroup int
}

func (t *parquetTable) newRows() *parquetRows {
	t.mu.Lock()
	defer t.mu.Unlock()
	group := t.writer.BeginRowGroup()
	batch := make([][]parquet.Value, len(group.ColumnWriters()))
	return &parquetRows{parquetTable: t, group: group, record: newByKey(&t.of.Header), batch: batch}
}

func (p *parquetRows) add(r *archive.Record, id, target []byte) error {
	at := 0
	p.addID(at, id)
	if target != nil {
		at++
		p.addID(at, target)
	}
	at++
	p.batch[at] = append(p.batch[at], parquet.ByteArrayValue(p.labels[r.Label]).Level(0, 0, at))
	p.record.fill(r)
	for i := range p.columns {
		at++
		if err := p.addValues(at, &p.columns[i], p.record.values[p.columns[i].place]); err != nil {
			return err
		}
	}
	p.inGroup++
	p.inBatch += len(p.batch) + len(r.Values)
	if p.inBatch < valuesPerBatch && len(p.text) < blockSize {
		return nil
	}
	return p.flush(false)
}

func (p *parquetRows) addID(at int, id []byte) {
	var v parquet.Value
	if p.numericIDs {
		v = parquet.Int64Value(parseID(id))
	} else {
		p.text = append(p.text, id...)
		v = parquet.ByteArrayValue(p.text[len(p.text)-len(id):])
	}
	p.batch[at] = append(p.batch[at], v.Level(0, 0, at))
}

// parseID takes the text of an integer.
func parseID(id []byte) int64 {
	n, size := value.LeadingDigits(id)
	if size < len(id) {
		n, _ = strconv.ParseInt(value.Borrow(id), 10, 64)
	}
	return n
}

// addValues adds a row's cell of one column, which is null if there are none.
func (p *parquetRows) addValues(at int, c *parquetColumn, values [][]byte) error {
	if len(values) == 0 {
		p.batch[at] = append(p.batch[at], parquet.NullValue().Level(0, 0, at))
	}
	definition := 1
	if c.isList {
		definition = 3 // the list is there, has an element, and that is no null
	}
	for i, bare := range values {
		v, err := p.valueOf(c, bare)
		if err != nil {
			return err
		}
		p.batch[at] = append(p.batch[at], v.Level(min(i, 1), definition, at))
	}
	return nil
}

func (p *parquetRows) valueOf(c *parquetColumn, bare []byte) (_ parquet.Value, err error) {
	start := len(p.text)
	switch c.written {
	case schema.String:
		p.text, err = p.appendText(p.text, c.Key, bare)
		return parquet.ByteArrayValue(p.text[start:]), err
	case schema.UUID:
		p.text = append(p.text, bare...)
		return parquet.FixedLenByteArrayValue(p.text[start:]), nil
	}
	v, _ := janus.ReadValue(c.Type, bare)
	switch c.written {
	case schema.Boolean:
		return parquet.BooleanValue(v.Int != 0), nil
	case schema.Byte, schema.Short, schema.Integer:
		return parquet.Int32Value(int32(v.Int)), nil
	case schema.Float:
		return parquet.FloatValue(float32(v.Float)), nil
	case schema.Double:
		return parquet.DoubleValue(v.Float), nil
	case schema.Instant:
		return parquet.Int64Value(v.Int*1e9 + int64(v.Nanos)), nil
	}
	return parquet.Int64Value(v.Int), nil
}

// flush empties the batch, and adds the row group to the file if that is full or the last.
func (p *parquetRows) flush(isLast bool) error {
	if p.inGroup == 0 {
		return nil
	}
	for at, column := range p.group.ColumnWriters() {
		if len(p.batch[at]) == 0 {
			continue
		}
		if _, err := column.WriteRowValues(p.batch[at]); err != nil {
			return err
		}
		p.batch[at] = p.batch[at][:0]
	}
	p.text = p.text[:0]
	p.inBatch = 0
	isFull := p.inGroup >= maxGroupRows || p.group.Size() >= p.groupSize
	if !isFull && !isLast {
		return nil
	}
	p.inGroup = 0
	if err := p.group.Flush(); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	_, err := p.group.Commit()
	return err
}
