package shuffle

import (
	"math/bits"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/sstable"
	"jgload/internal/stage/exchange"
	"jgload/internal/store"
)

// Plan says which bin a row goes to, and which bins make up each part.
type Plan struct{ tables [janus.Tables]table }

type table struct {
	shift  uint   // from a rank to its bin
	wanted []bool // for each bin
}

// NewPlan returns the plan for writing some parts. Each table has at least so many bins, a power of two.
func NewPlan(parts []store.Part, minBins [janus.Tables]int) *Plan {
	p := &Plan{}
	for t, bins := range minBins {
		for _, part := range parts {
			bins = max(bins, part.Of)
		}
		p.tables[t] = table{shift: 64 - uint(bits.TrailingZeros(uint(bins))), wanted: make([]bool, bins)}
	}
	for _, part := range parts {
		first, end := p.BinsOf(part)
		for bin := first; bin < end; bin++ {
			p.tables[part.Table].wanted[bin] = true
		}
	}
	return p
}

// Bins is the number of a table's bins.
func (p *Plan) Bins(t janus.Table) int { return len(p.tables[t].wanted) }

// BinsOf returns the range of a part's bins.
func (p *Plan) BinsOf(part store.Part) (first, end int) {
	each := p.Bins(part.Table) / part.Of
	return part.Index * each, (part.Index + 1) * each
}

// Filter returns a test of whether a row of edgestore is in one of the parts, or nil if all are.
func (p *Plan) Filter() func(rowKey uint64) bool {
	table := &p.tables[janus.EdgeStore]
	if !slices.Contains(table.wanted, false) {
		return nil
	}
	return func(rowKey uint64) bool { return table.wanted[rankOfNumber(rowKey)>>table.shift] }
}

// rank is a row key's token, moved so that it sorts as an unsigned number.
func rank(key []byte) uint64 { return uint64(sstable.Token(key)) ^ 1<<63 }

func rankOfNumber(key uint64) uint64 { return uint64(sstable.TokenOfNumber(key)) ^ 1<<63 }

func token(rank uint64) int64 { return int64(rank ^ 1<<63) }

// Writer scatters rows over the bins of a plan, and drops those of other parts. It belongs to one goroutine.
type Writer struct {
	Plan *Plan
	Out  [janus.Tables]exchange.Out
	// CellBytes is the size of the cells in the rows that it has written.
	CellBytes int64
	_         [64]byte // keeps the writers of two workers out of one cache line
}

// Add adds a row as janus.Encoder emits it.
func (w *Writer) Add(t janus.Table, row []byte) {
	key, cells := janus.NextField(row)
	table := &w.Plan.tables[t]
	if bin := rank(key) >> table.shift; table.wanted[bin] {
		w.Out[t][bin].Append(row)
		w.CellBytes += int64(len(cells))
	}
}

// AddCompact adds a record that an Expander will turn into a row of edgestore.
func (w *Writer) AddCompact(rowKey uint64, record []byte) {
	table := &w.Plan.tables[janus.EdgeStore]
	if bin := rankOfNumber(rowKey) >> table.shift; table.wanted[bin] {
		w.Out[janus.EdgeStore][bin].Append(record)
	}
}
