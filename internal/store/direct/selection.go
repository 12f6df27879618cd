package direct

import (
	"bytes"
	"math/big"
	"slices"
	"strings"

	"jgload/internal/sstable"
	"jgload/internal/store"
)

// splitWays is into how many parts a selection is cut. A read that fails costs far more than one that finds nothing.
const splitWays = 16

// selection is the cells that one query asks for.
type selection struct {
	table string

	keys   [][]byte // the rows, or else
	tokens store.TokenRange

	columns     [][]byte // of each row, or else
	from, until []byte   // an empty bound is none
	perRow      int      // a limit, or 0

	detail   store.Detail
	pageSize int // 0 for the usual one
	most     int // a limit on all cells, or 0
}

// statement returns the query, for the table as it must be written.
func (q selection) statement(table string) (text string, values []any) {
	var conditions []string
	where := func(condition string, value any) {
		conditions = append(conditions, condition)
		values = append(values, value)
	}
	switch len(q.keys) {
	case 0:
		where(`token(key) >= ?`, q.tokens.First)
		where(`token(key) <= ?`, q.tokens.Last)
	case 1:
		where(`key = ?`, q.keys[0]) // which lets the driver go straight to a replica
	default:
		where(`key IN ?`, q.keys)
	}
	if len(q.columns) > 0 {
		where(`column1 IN ?`, q.columns)
	}
	if len(q.columns) == 0 && len(q.from) > 0 {
		where(`column1 >= ?`, q.from)
	}
	if len(q.columns) == 0 && len(q.until) > 0 {
		where(`column1 < ?`, q.until)
	}

	text = `SELECT key, column1, value`
	if q.detail >= store.WithTimes {
		text += `, writetime(value)`
	}
	if q.detail == store.WithTTLs {
		text += `, ttl(value)`
	}
	text += ` FROM ` + table + ` WHERE ` + strings.Join(conditions, ` AND `)
	if q.perRow > 0 {
		text += ` PER PARTITION LIMIT ?`
		values = append(values, q.perRow)
	}
	if q.most > 0 {
		text += ` LIMIT ?`
		values = append(values, q.most)
	}
	if len(q.keys) == 0 && len(conditions) > 2 {
		text += ` ALLOW FILTERING`
	}
	return text, values
}

// restOfRow selects what follows a cell in its row, of which so many cells have been read. It returns nothing if nothing can.
func (q selection) restOfRow(last *store.Cell, read int) []selection {
	if q.perRow > 0 && read >= q.perRow {
		return nil
	}
	q.keys = [][]byte{slices.Clone(last.Key)}
	q.perRow = max(q.perRow-read, 0)
	if len(q.columns) > 0 {
		q.columns = slices.DeleteFunc(slices.Clone(q.columns), func(column []byte) bool { return bytes.Compare(column, last.Column) <= 0 })
		if len(q.columns) == 0 {
			return nil
		}
		return []selection{q}
	}
	q.from = store.Next(last.Column)
	return []selection{q}
}

// laterRows selects the rows of a scan that follow one, in parts.
func (q selection) laterRows(key []byte) []selection {
	token := sstable.Token(key)
	if token >= q.tokens.Last {
		return nil
	}
	q.tokens.First = token + 1
	return q.byTokens()
}

// byTokens cuts a scan into narrower ones, in order.
func (q selection) byTokens() (parts []selection) {
	for _, q.tokens = range q.tokens.Split(splitWays) {
		parts = append(parts, q)
	}
	return parts
}

// byKeys selects each row by itself, but for those that are done.
func (q selection) byKeys(done [][]byte) (parts []selection) {
	for _, key := range q.keys {
		if !slices.ContainsFunc(done, func(other []byte) bool { return bytes.Equal(key, other) }) {
			part := q
			part.keys = [][]byte{key}
			parts = append(parts, part)
		}
	}
	return parts
}

func (q selection) isOneRow() bool {
	return len(q.keys) == 1 || len(q.keys) == 0 && q.tokens.First == q.tokens.Last
}

// byColumns cuts the read of one row into narrower ones, in order. It returns nothing if there is only one column to read.
func (q selection) byColumns() (parts []selection) {
	if len(q.columns) > 1 {
		for _, column := range slices.SortedFunc(slices.Values(q.columns), bytes.Compare) {
			q.columns = [][]byte{column}
			parts = append(parts, q)
		}
		return parts
	}
	cuts := columnsBetween(q.from, q.until)
	if len(q.columns) == 1 || len(cuts) == 0 {
		return nil
	}
	from := q.from
	for _, cut := range append(cuts, q.until) {
		part := q
		part.from, part.until = from, cut
		parts = append(parts, part)
		from = cut
	}
	return parts
}

// columnsBetween spreads columns evenly between two others, by reading all as fractions in base 256. An empty until is 1.
func columnsBetween(from, until []byte) (cuts [][]byte) {
	digits := max(len(from), len(until)) + 1
	number := func(column []byte) *big.Int {
		n := new(big.Int).SetBytes(column)
		return n.Lsh(n, 8*uint(digits-len(column)))
	}
	cut, end := number(from), number(until)
	if len(until) == 0 {
		end.SetBit(end, 8*digits, 1)
	}
	step := new(big.Int).Sub(end, cut)
	step.Div(step, big.NewInt(splitWays))
	if step.Sign() <= 0 {
		return nil
	}
	for range splitWays - 1 {
		cut.Add(cut, step)
		cuts = append(cuts, bytes.TrimRight(cut.FillBytes(make([]byte, digits)), "\x00"))
	}
	return cuts
}
