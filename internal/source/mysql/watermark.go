package mysql

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/zeebo/xxh3"

	"jgload/internal/rules"
	"jgload/internal/work"
)

// The highest value of a watermark cannot say which rows were taken: a row may commit after a higher one was read, or have no
// value. So each job leaves a receipt for each row that it takes, and the next one compares the whole source with them.

// Increment says which rows of a source with a watermark are wanted, and where they go.
type Increment struct {
	// After is the last job's Mark, or nil. OldReceipts opens those of all jobs up to it, which are OldSize bytes.
	After       *Mark
	OldReceipts func() io.Reader
	OldSize     int64
	// Memory bounds the old receipts that are held at once. If there are more, the source is read several times.
	Memory int64

	// EdgeColumns are those of the source's Columns that decide its edges, and OnExistingEdge is the job's policy.
	EdgeColumns    []string
	OnExistingEdge rules.Policy

	// Rows gets the new rows, as Parquet. Updated gets those whose edges an earlier version gave, and Receipts one for each row.
	Rows, Updated, Receipts io.Writer
}

// mayDouble reports whether a row that is taken again would be given its edges again, with nothing to stop it.
func (in *Increment) mayDouble() bool {
	return len(in.EdgeColumns) > 0 && in.OnExistingEdge == rules.Add
}

// Taken is the outcome of CopyNew.
type Taken struct {
	Copied
	Updated int64 // how many of the rows went there
	Mark    Mark
	// Anew says that the receipts are those of all the source's rows, and replace the old ones.
	Anew bool
}

// rowSorter sorts the rows of a source into old, updated and new. A row has the mapped columns, the watermark, then the primary key.
type rowSorter struct {
	Increment
	source     Source
	primaryKey []string
	edgePlaces []int
	lastTop    rank

	old  receiptSet
	bare *bareMark // stands in for the old receipts if they are of no use

	taken         Taken
	next          marker
	rows, updated *ParquetWriter
	receipts      *bufio.Writer
	buffer        []byte
}

// CopyNew streams the rows that earlier jobs have not taken.
func (s *Session) CopyNew(ctx context.Context, source Source, in Increment) (Taken, error) {
	v := &rowSorter{Increment: in, source: source, receipts: bufio.NewWriter(in.Receipts)}
	err := v.prepare(ctx, s)
	if err == nil {
		err = v.read(ctx, s)
	}
	if err != nil {
		return Taken{}, source.explain(err)
	}
	v.taken.Mark = v.next.Mark
	v.taken.BadDates = v.rows.badDates + v.updated.badDates
	return v.taken, source.explain(errors.Join(v.rows.Close(), v.updated.Close(), v.receipts.Flush()))
}

func (v *rowSorter) statement() string {
	return v.source.selects(slices.Concat(v.source.Columns, []string{v.source.Watermark}, v.primaryKey))
}

func (v *rowSorter) prepare(ctx context.Context, s *Session) error {
	if v.source.Table != "" {
		const columnName = 4
		parts, err := s.Texts(ctx, "SHOW KEYS FROM "+v.source.relation()+" WHERE Key_name = 'PRIMARY'")
		if err != nil {
			return err
		}
		for _, part := range parts {
			v.primaryKey = append(v.primaryKey, part[columnName])
		}
	}
	for _, name := range v.EdgeColumns {
		v.edgePlaces = append(v.edgePlaces, slices.Index(v.source.Columns, name))
	}
	if err := s.Rows(ctx, v.statement()+" LIMIT 0", nil, v.takeColumns, nil); err != nil {
		return err
	}
	v.taken.Anew = v.After == nil || v.After.Layout != v.next.Layout
	if v.After == nil {
		return nil
	}
	v.lastTop = rankOf([]byte(v.After.Value))
	if v.taken.Anew {
		return v.trustMark(ctx, s)
	}
	return nil
}

func (v *rowSorter) takeColumns(columns []Column) error {
	if watermark := columns[len(v.source.Columns)]; !watermark.conversion().ordered {
		return work.Refuse("the watermark %s is a %s; expected an integer, DATE, DATETIME or TIMESTAMP", v.source.Watermark, watermark.Type)
	}
	v.rows = NewParquetWriter(v.Rows, v.source.Columns, columns)
	v.updated = NewParquetWriter(v.Updated, v.source.Columns, columns)
	v.next.Layout = fmt.Sprintf("%x", xxh3.HashString(fmt.Sprint(columns)))
	return nil
}

// trustMark takes the rows up to the last Mark for loaded. Of those at it, only hashes can tell which.
func (v *rowSorter) trustMark(ctx context.Context, s *Session) error {
	v.bare = newBareMark(v.After)
	if len(v.After.Hashes) > 0 || v.After.Value == "" {
		return nil
	}
	var now int64
	query := "SELECT COUNT(*) FROM " + v.source.relation() + " WHERE " + Quote(v.source.Watermark) + " = ?"
	if err := s.conn.QueryRowContext(ctx, query, v.After.argument()).Scan(&now); err != nil {
		return err
	}
	v.bare.allTaken = now <= v.After.Rows
	if !v.bare.allTaken && v.mayDouble() {
		return work.Refuse("the last job took %d rows whose %s is %s, which cannot be told from the %d that have come since; "+
			"give --on-existing-edge keep to read them all again", v.After.Rows, v.source.Watermark, v.After.Value, now-v.After.Rows)
	}
	return nil
}

func (v *rowSorter) read(ctx context.Context, s *Session) error {
	if v.taken.Anew {
		return v.scan(ctx, s, share{0, 1})
	}
	count := v.OldSize / receiptSize
	passes := count*heldSize/v.Memory + 1
	v.old = make(receiptSet, 0, count/passes*21/20)
	for pass := range passes {
		wanted := share{uint64(pass), uint64(passes)}
		old, err := readReceipts(v.old, v.OldReceipts(), wanted)
		if err != nil {
			return fmt.Errorf("reading which rows earlier jobs took: %w", err)
		}
		v.old = old
		if err := v.scan(ctx, s, wanted); err != nil {
			return err
		}
		if v.old.anyEdited() {
			return work.Refuse("loaded rows have changed below the watermark, so --on-existing-edge add would double their edges; "+
				"give keep or update, with --edge-key if edges are parallel, or make %s rise with each change", v.source.Watermark)
		}
	}
	return nil
}

func (v *rowSorter) scan(ctx context.Context, s *Session, wanted share) error {
	return s.Rows(ctx, v.statement(), nil, func([]Column) error { return nil }, func(row Row) error {
		if r := v.receiptOf(row); wanted.has(r) {
			return v.sort(row, r)
		}
		return nil
	})
}

func (v *rowSorter) sort(row Row, r receipt) error {
	mapped := len(v.source.Columns)
	at := rankOf(row[mapped])
	v.next.add(row[mapped], at)
	if v.old.claim(r) {
		return nil
	}
	if _, err := v.receipts.Write(r.appendTo(v.receipts.AvailableBuffer())); err != nil {
		return err
	}
	if v.bare != nil && v.bare.took(at, v.hash(row[:mapped])) {
		return nil
	}

	v.taken.Rows++
	if len(v.primaryKey) > 0 && len(v.EdgeColumns) > 0 && !v.OnExistingEdge.MergesEdges() && v.old.hasEdges(r) {
		v.taken.Updated++
		return v.updated.Add(row)
	}
	if v.mayDouble() && at.compare(v.lastTop) < 0 {
		v.old.noteOtherVersion(r)
	}
	return v.rows.Add(row)
}

func (v *rowSorter) receiptOf(row Row) (r receipt) {
	mapped := len(v.source.Columns)
	if len(v.primaryKey) > 0 {
		r.id = v.hash(row[mapped+1:])
	} else {
		r.id = v.hash(row[mapped:])
	}
	r.version = v.hash(row[:mapped+1])
	v.buffer = v.buffer[:0]
	for _, place := range v.edgePlaces {
		v.buffer = appendCell(v.buffer, row[place])
	}
	r.edges = uint32(xxh3.Hash(v.buffer))
	return r
}

func (v *rowSorter) hash(cells Row) uint64 {
	v.buffer = v.buffer[:0]
	for _, cell := range cells {
		v.buffer = appendCell(v.buffer, cell)
	}
	return xxh3.Hash(v.buffer)
}

func appendCell(dst, cell []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(cell))), cell...)
}
