package generate

import (
	"fmt"
	"io"
	"reflect"
	"strconv"

	"github.com/parquet-go/parquet-go"
)

// rowsPerGroup and Snappy are what pyarrow writes by default.
const rowsPerGroup = 1 << 20

// parquetEncoder takes the rows of the CSV format, so that each model has one way to give a row.
type parquetEncoder struct {
	writer *parquet.GenericWriter[any]
	kinds  []parquet.Kind
	rows   int // in the open group
}

var goTypes = map[string]reflect.Type{
	"Integer": reflect.TypeFor[int32](), "Long": reflect.TypeFor[int64](),
	"Double": reflect.TypeFor[float64](), "String": reflect.TypeFor[string](),
}

func newParquetEncoder(file io.Writer, columns []column) *parquetEncoder {
	var fields []reflect.StructField // a parquet.Group would sort the columns by name
	for i, c := range columns {
		tag := c.name
		if c == labelColumn {
			tag += ",dict"
		}
		fields = append(fields, reflect.StructField{
			Name: fmt.Sprint("Column", i), Type: goTypes[c.javaType], Tag: reflect.StructTag(fmt.Sprintf("parquet:%q", tag)),
		})
	}
	schema := parquet.SchemaOf(reflect.New(reflect.StructOf(fields)).Interface())
	writer := parquet.NewGenericWriter[any](file, schema, parquet.Compression(&parquet.Snappy), parquet.PageBufferSize(1<<20))
	e := &parquetEncoder{writer: writer}
	for _, field := range schema.Fields() {
		e.kinds = append(e.kinds, field.Type().Kind())
	}
	return e
}

func (e *parquetEncoder) prepare(b *buffer) error {
	for len(b.columns) < len(e.kinds) {
		b.columns = append(b.columns, nil)
	}
	for c := range b.columns {
		b.columns[c] = b.columns[c][:0]
	}
	c, start := 0, 0
	for end, char := range b.text {
		if char != ',' && char != '\n' {
			continue
		}
		value, err := parseValue(e.kinds[c], b.text[start:end])
		if err != nil {
			return err
		}
		b.columns[c] = append(b.columns[c], value)
		start = end + 1
		c++
		if char == '\n' {
			c = 0
		}
	}
	return nil
}

func parseValue(kind parquet.Kind, text []byte) (parquet.Value, error) {
	switch kind {
	case parquet.Int32:
		n, err := strconv.Atoi(string(text))
		return parquet.Int32Value(int32(n)), err
	case parquet.Int64:
		n, err := strconv.ParseInt(string(text), 10, 64)
		return parquet.Int64Value(n), err
	case parquet.Double:
		x, err := strconv.ParseFloat(string(text), 64)
		return parquet.DoubleValue(x), err
	}
	return parquet.ByteArrayValue(text), nil
}

func (e *parquetEncoder) write(b *buffer) error {
	if len(b.text) == 0 {
		return nil
	}
	for c, column := range e.writer.ColumnWriters() {
		if _, err := column.WriteRowValues(b.columns[c]); err != nil {
			return err
		}
	}
	e.rows += len(b.columns[0])
	if e.rows < rowsPerGroup {
		return nil
	}
	e.rows = 0
	return e.writer.Flush()
}

func (e *parquetEncoder) finish() error { return e.writer.Close() }
