package cql

import (
	"encoding/binary"
	"sync"

	"github.com/gocql/gocql"
)

// batch holds statements with their values. Its memory is reused, and the values are in their form on the wire, since
// allocating and reflecting on each would take more CPU than sending it.
type batch struct {
	statements []gocql.BatchEntry
	values     []wireValue
	args       []any // pointers into values
	data       []byte
}

type wireValue []byte

// MarshalCQL implements gocql.Marshaler.
func (v *wireValue) MarshalCQL(gocql.TypeInfo) ([]byte, error) { return *v, nil }

var batches = sync.Pool{New: func() any { return new(batch) }}

func newBatch() *batch {
	b := batches.Get().(*batch)
	*b = batch{statements: b.statements[:0], values: b.values[:0], args: b.args[:0], data: b.data[:0]}
	return b
}

// add adds a statement with a copy of its values. A slice that grows leaves earlier ones whole in its old memory.
func (b *batch) add(statement string, values ...[]byte) {
	first := len(b.args)
	for _, value := range values {
		b.data = append(b.data, value...)
		b.values = append(b.values, b.data[len(b.data)-len(value):])
		b.args = append(b.args, &b.values[len(b.values)-1])
	}
	b.statements = append(b.statements, gocql.BatchEntry{Stmt: statement, Args: b.args[first:], Idempotent: true})
}

// blobList is a CQL list of blobs: their count, then each with its length, all numbers of four bytes.
type blobList []byte

func (l blobList) len() int {
	if len(l) == 0 {
		return 0
	}
	return int(binary.BigEndian.Uint32(l))
}

func (l blobList) halves() (halves [2]blobList) {
	rest := l[4:]
	for i := range l.len() {
		end := 4 + binary.BigEndian.Uint32(rest)
		half := &halves[2*i/l.len()]
		*half = half.add(rest[4:end])
		rest = rest[end:]
	}
	return halves
}

func (l blobList) add(blob []byte) blobList {
	if len(l) == 0 {
		l = append(l, 0, 0, 0, 0)
	}
	binary.BigEndian.PutUint32(l, binary.BigEndian.Uint32(l)+1)
	return append(binary.BigEndian.AppendUint32(l, uint32(len(blob))), blob...)
}

// withShorterLists returns the statements with each list of more than limit columns cut into some that are within it.
func withShorterLists(statements []gocql.BatchEntry, limit int) (shorter []gocql.BatchEntry) {
	for _, statement := range statements {
		columns := listIn(statement)
		if columns.len() <= limit {
			shorter = append(shorter, statement)
			continue
		}
		for _, half := range columns.halves() {
			statement.Args = []any{statement.Args[0], (*wireValue)(&half)}
			shorter = append(shorter, withShorterLists([]gocql.BatchEntry{statement}, limit)...)
		}
	}
	return shorter
}

// listIn returns the columns of a statement that sets several, which has only them and the key as its values.
func listIn(statement gocql.BatchEntry) blobList {
	if len(statement.Args) != 2 {
		return nil
	}
	return blobList(*statement.Args[1].(*wireValue))
}
