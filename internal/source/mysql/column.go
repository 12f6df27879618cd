package mysql

import (
	"bytes"
	"database/sql"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
)

// Column is a column of a table or a result.
type Column struct {
	Name   string
	Type   string // as the driver names it
	Digits int    // of a time's fraction
}

// Row has the driver's text for each column, or nil for NULL.
type Row = []sql.RawBytes

// Find returns the place of a column, or -1. MySQL ignores the case of their names.
func Find(columns []Column, name string) int {
	return slices.IndexFunc(columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
}

// IsBinary reports whether the values are bytes, which the graph gets in hexadecimal.
func (c Column) IsBinary() bool {
	return slices.Contains([]string{"BINARY", "VARBINARY", "TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB", "GEOMETRY", "VECTOR"}, c.Type)
}

// Argument returns a cell of this column as a parameter that equals it.
func (c Column) Argument(cell []byte) any {
	switch {
	case c.Type == "BIT":
		return uint64(bits(cell))
	case c.IsBinary():
		return []byte(cell)
	case c.Type == "FLOAT":
		f, _ := strconv.ParseFloat(string(cell), 32)
		return f
	case c.Type == "YEAR" || strings.HasSuffix(c.Type, "INT"):
		return (&Mark{Value: string(cell)}).argument()
	}
	return string(cell)
}

// conversion gives a type of MySQL its type in Parquet.
type conversion struct {
	node parquet.Node
	// value converts the driver's text. It is null for a date that does not exist.
	value   func(text []byte) parquet.Value
	ordered bool // it can be a watermark
}

func (c Column) conversion() conversion {
	if c.IsBinary() {
		inHex := func(cell []byte) parquet.Value { return parquet.ByteArrayValue(hex.AppendEncode(nil, cell)) }
		return conversion{node: parquet.String(), value: inHex}
	}
	switch c.Type {
	case "TINYINT", "SMALLINT", "MEDIUMINT", "INT", "YEAR", "UNSIGNED TINYINT", "UNSIGNED SMALLINT", "UNSIGNED MEDIUMINT":
		return conversion{parquet.Int(32), func(text []byte) parquet.Value { return parquet.Int32Value(int32(integer(text))) }, true}
	case "BIGINT", "UNSIGNED INT":
		return conversion{parquet.Int(64), func(text []byte) parquet.Value { return parquet.Int64Value(integer(text)) }, true}
	case "UNSIGNED BIGINT":
		return conversion{parquet.Uint(64), func(text []byte) parquet.Value { return parquet.Int64Value(integer(text)) }, true}
	case "BIT":
		return conversion{node: parquet.Uint(64), value: func(cell []byte) parquet.Value { return parquet.Int64Value(bits(cell)) }}
	case "FLOAT":
		return conversion{node: parquet.Leaf(parquet.FloatType), value: func(text []byte) parquet.Value {
			f, _ := strconv.ParseFloat(string(text), 32)
			return parquet.FloatValue(float32(f))
		}}
	case "DOUBLE":
		return conversion{node: parquet.Leaf(parquet.DoubleType), value: func(text []byte) parquet.Value {
			f, _ := strconv.ParseFloat(string(text), 64)
			return parquet.DoubleValue(f)
		}}
	case "DATE", "DATETIME", "TIMESTAMP":
		unit, count := parquet.Millisecond, time.Time.UnixMilli
		if c.Digits > 3 {
			unit, count = parquet.Microsecond, time.Time.UnixMicro
		}
		return conversion{parquet.TimestampAdjusted(unit, c.Type == "TIMESTAMP"), func(text []byte) parquet.Value {
			if at, ok := moment(text); ok {
				return parquet.Int64Value(count(at))
			}
			return parquet.NullValue()
		}, true}
	case "DECIMAL":
		return conversion{node: parquet.String(), value: func(text []byte) parquet.Value {
			for len(text) > 1 && text[0] == '0' && !bytes.HasPrefix(text, []byte("0.")) { // ZEROFILL, which the binlog does not show
				text = text[1:]
			}
			return parquet.ByteArrayValue(text)
		}}
	}
	return conversion{node: parquet.String(), value: parquet.ByteArrayValue}
}

// integer returns the bits of a signed or unsigned number.
func integer(text []byte) int64 {
	n, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil {
		large, _ := strconv.ParseUint(string(text), 10, 64)
		return int64(large)
	}
	return n
}

func moment(text []byte) (time.Time, bool) {
	at, err := time.Parse(time.DateTime[:min(len(text), len(time.DateTime))], string(text))
	return at, err == nil
}

func bits(cell []byte) (n int64) {
	for _, b := range cell {
		n = n<<8 | int64(b)
	}
	return n
}
