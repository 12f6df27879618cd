package binlog

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	protocol "github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/replication"

	"jgload/internal/source/mysql"
)

// layout reads the rows of one definition of a table.
type layout struct {
	Layout
	definition *replication.TableMapEvent
	compressed []int        // the places of such columns
	cells      []cellReader // nil for a column that is not wanted
}

// cellReader gives a value that the library decoded the text that a query would.
type cellReader func(ctx context.Context, value any) ([]byte, error)

func (l *layout) row(ctx context.Context, values []any) (row mysql.Row, err error) {
	if values != nil {
		row = make(mysql.Row, len(values))
	}
	for i, value := range values {
		if value != nil && l.cells[i] != nil && err == nil {
			row[i], err = l.cells[i](ctx, value)
		}
	}
	return row, err
}

// sameDefinition runs for every statement of the binlog.
func sameDefinition(a, b *replication.TableMapEvent) bool {
	sameTexts := func(a, b [][]byte) bool { return slices.EqualFunc(a, b, slices.Equal) }
	return a == b || slices.Equal(a.ColumnType, b.ColumnType) && slices.Equal(a.ColumnMeta, b.ColumnMeta) &&
		sameTexts(a.ColumnName, b.ColumnName) && slices.Equal(a.SignednessBitmap, b.SignednessBitmap) &&
		slices.Equal(a.PrimaryKey, b.PrimaryKey) && slices.Equal(a.PrimaryKeyPrefix, b.PrimaryKeyPrefix) &&
		slices.Equal(a.DefaultCharset, b.DefaultCharset) && slices.Equal(a.ColumnCharset, b.ColumnCharset) &&
		slices.Equal(a.EnumSetDefaultCharset, b.EnumSetDefaultCharset) && slices.Equal(a.EnumSetColumnCharset, b.EnumSetColumnCharset) &&
		slices.EqualFunc(a.EnumStrValue, b.EnumStrValue, sameTexts) && slices.EqualFunc(a.SetStrValue, b.SetStrValue, sameTexts)
}

// layoutOf goes by the names and types in the event, so it holds whatever has become of the table since.
func (r *reader) layoutOf(ctx context.Context, t *Table, m *replication.TableMapEvent) (*layout, error) {
	earlier := r.layouts[t]
	compressed := r.compressed[m.TableID]
	if earlier != nil && sameDefinition(earlier.definition, m) && slices.Equal(earlier.compressed, compressed) {
		earlier.definition = m
		return earlier, nil
	}
	if len(m.ColumnName) == 0 {
		return nil, stopf("the transaction %s has no names for the columns of %s, as it was logged without binlog_row_metadata = FULL",
			r.tx.id, t)
	}
	l := &layout{definition: m, compressed: compressed}
	for _, i := range m.PrimaryKey {
		l.Key = append(l.Key, int(i))
	}
	for i, name := range m.ColumnNameString() {
		column, cell, err := r.column(ctx, t, m, i)
		if err != nil {
			return nil, err
		}
		if !t.All && !slices.Contains(l.Key, i) && !t.uses(name) {
			cell = nil
		} else if slices.Contains(compressed, i) {
			cell = uncompressing(cell, t, name)
		}
		column.Name = name
		l.Columns = append(l.Columns, column)
		l.cells = append(l.cells, cell)
	}
	for _, name := range t.Used {
		if mysql.Find(l.Columns, name) < 0 {
			return nil, stopf("in the transaction %s, %s has no column %q, which the job maps; see that the mapping fits the table",
				r.tx.id, t, name)
		}
	}
	r.layouts[t] = l
	if earlier != nil && r.watch.follows(t) {
		r.notice(fmt.Sprintf("the columns of %s change at %s, and are mapped by name", t, r.tx.id))
	}
	return l, nil
}

func uncompressing(read cellReader, t *Table, column string) cellReader {
	return func(ctx context.Context, value any) ([]byte, error) {
		plain, err := uncompress(text(value))
		if err != nil {
			return nil, stopf("a value in the column %q of %s cannot be read (%v)", column, t, err)
		}
		return read(ctx, plain)
	}
}

// plainTypes are those whose values print as the driver's do, or as the same number.
var plainTypes = map[byte]string{
	protocol.MYSQL_TYPE_TINY:       "TINYINT",
	protocol.MYSQL_TYPE_SHORT:      "SMALLINT",
	protocol.MYSQL_TYPE_INT24:      "MEDIUMINT",
	protocol.MYSQL_TYPE_LONG:       "INT",
	protocol.MYSQL_TYPE_LONGLONG:   "BIGINT",
	protocol.MYSQL_TYPE_YEAR:       "YEAR",
	protocol.MYSQL_TYPE_FLOAT:      "FLOAT",
	protocol.MYSQL_TYPE_DOUBLE:     "DOUBLE",
	protocol.MYSQL_TYPE_NEWDECIMAL: "DECIMAL",
	protocol.MYSQL_TYPE_DATE:       "DATE",
	protocol.MYSQL_TYPE_DATETIME2:  "DATETIME",
	protocol.MYSQL_TYPE_TIMESTAMP2: "TIMESTAMP",
	protocol.MYSQL_TYPE_GEOMETRY:   "GEOMETRY",
	protocol.MYSQL_TYPE_VECTOR:     "VECTOR",
}

func text(value any) []byte {
	switch v := value.(type) {
	case string:
		return append([]byte{}, v...)
	case []byte:
		return append([]byte{}, v...)
	case int32:
		return strconv.AppendInt(nil, int64(v), 10)
	case int64:
		return strconv.AppendInt(nil, v, 10)
	}
	return fmt.Append(nil, value)
}

func bitsOf(value any) []byte { return binary.BigEndian.AppendUint64(nil, uint64(value.(int64))) }

func always(read func(value any) []byte) cellReader {
	return func(_ context.Context, value any) ([]byte, error) { return read(value), nil }
}

func (r *reader) column(ctx context.Context, t *Table, m *replication.TableMapEvent, i int) (mysql.Column, cellReader, error) {
	meta, name := int(m.ColumnMeta[i]), m.ColumnNameString()[i]
	switch kind := m.ColumnType[i]; {
	case plainTypes[kind] != "":
		c := mysql.Column{Type: plainTypes[kind]}
		if strings.HasSuffix(c.Type, "INT") && m.UnsignedMap()[i] {
			c.Type = "UNSIGNED " + c.Type
		} else if strings.Contains(c.Type, "TIME") {
			c.Digits = meta
		}
		return c, always(text), nil
	case kind == protocol.MYSQL_TYPE_BIT:
		return mysql.Column{Type: "BIT"}, always(bitsOf), nil
	case kind == protocol.MYSQL_TYPE_TIME2:
		return mysql.Column{Type: "TIME", Digits: meta}, always(func(v any) []byte {
			if meta > 0 && !strings.Contains(v.(string), ".") {
				v = v.(string) + "." + strings.Repeat("0", meta)
			}
			return text(v)
		}), nil
	case kind == protocol.MYSQL_TYPE_JSON:
		return mysql.Column{Type: "JSON"}, always(func(v any) []byte { return spaced(text(v)) }), nil
	case m.IsEnumOrSetColumn(i):
		cell, err := r.choices(ctx, m, i)
		return mysql.Column{Type: "ENUM"}, cell, err
	case m.IsCharacterColumn(i):
		column, cell := r.characters(m, i, t.detail(name).DataType)
		return column, cell, nil
	}
	// The old forms of times do not say how long their values are, so no part of the row can be trusted.
	return mysql.Column{}, nil, stopf("the column %q of %s has an old or unknown form in the binlog; ALTER TABLE %s FORCE renews an old one",
		name, t, t.Quoted())
}

func (r *reader) choices(ctx context.Context, m *replication.TableMapEvent, i int) (_ cellReader, err error) {
	names := slices.Concat(m.EnumStrValueMap()[i], m.SetStrValueMap()[i])
	for n, name := range names {
		converted, err := r.texts.toUTF8(ctx, []byte(name), r.texts.charsets[m.EnumSetCollationMap()[i]])
		if err != nil {
			return nil, err
		}
		names[n] = string(converted)
	}
	isSet := m.IsSetColumn(i)
	return always(func(v any) []byte {
		var chosen []string
		for n, name := range names {
			if isSet && v.(int64)>>n&1 == 1 || !isSet && v.(int64) == int64(n+1) {
				chosen = append(chosen, name)
			}
		}
		return text(strings.Join(chosen, ","))
	}), nil
}

func (r *reader) characters(m *replication.TableMapEvent, i int, dataType string) (mysql.Column, cellReader) {
	charset := r.texts.charsets[m.CollationMap()[i]]
	if charset != "binary" {
		return mysql.Column{Type: "TEXT"}, func(ctx context.Context, v any) ([]byte, error) { return r.texts.toUTF8(ctx, text(v), charset) }
	}
	if m.ColumnType[i] != protocol.MYSQL_TYPE_STRING {
		return mysql.Column{Type: "BLOB"}, always(text)
	}
	width := int(m.ColumnMeta[i] & 0xff)
	padded := func(v any) []byte { // the binlog drops the zeros at the end
		cell := text(v)
		return append(cell, make([]byte, max(0, width-len(cell)))...)
	}
	if dataType == "uuid" || dataType == "inet6" || dataType == "inet4" { // MariaDB logs these as BINARY
		return mysql.Column{Type: "TEXT"}, func(ctx context.Context, v any) ([]byte, error) {
			return r.texts.cast(ctx, "CAST(UNHEX(?) AS "+dataType+")", padded(v))
		}
	}
	return mysql.Column{Type: "BINARY"}, always(padded)
}

// unescaped takes back the escapes that the library adds for HTML. An escaped backslash starts none.
var unescaped = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&", `\u2028`, "\u2028", `\u2029`, "\u2029")

// spaced writes compact JSON as MySQL does. An empty document, which a lax SQL mode can store, is null to it.
func spaced(compact []byte) (out []byte) {
	if len(compact) == 0 {
		return []byte("null")
	}
	quoted, escaped := false, false
	for _, c := range []byte(unescaped.Replace(string(compact))) {
		out = append(out, c)
		if !quoted && (c == ',' || c == ':') {
			out = append(out, ' ')
		}
		if c == '"' && !escaped {
			quoted = !quoted
		}
		escaped = c == '\\' && !escaped
	}
	return out
}
