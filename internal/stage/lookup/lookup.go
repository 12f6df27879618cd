// Package lookup joins an export's elements by the ids of vertices, in bounded memory, and leaves them in their order.
//
// Entries and questions are scattered into bins by the hash of their id. Each bin is answered from a table that fits a
// core's cache, in the order of its questions. So a lane that goes through its ids a second time finds the answer to each
// at the front of that id's bin.
package lookup

import (
	"context"

	"jgload/internal/archive"
	"jgload/internal/spill"
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/extract"
	"jgload/internal/work"
)

// Table gives ids their values. Call Put and Ask, then Answer, and then read each lane's Answers.
type Table struct {
	space                       *work.Space
	entries, questions, answers *spill.Bins
}

// New returns a table for about so many entries.
func New(space *work.Space, entries int64) *Table {
	bins := binsFor(space, entries)
	return &Table{space, space.NewBins(space.Workers, bins), space.NewBins(space.Workers, bins), space.NewBins(space.Workers, bins)}
}

func binsFor(space *work.Space, entries int64) int {
	const entriesPerBin = 1 << 16
	return min(work.PowerOfTwo(entries/entriesPerBin), max(space.MaxBins/2, 1))
}

// Put gives an id, which is not 0, a value, which is not empty. Of several, any one stands.
func (t *Table) Put(lane int, id uint64, value []byte) {
	var room [64]byte
	t.entries.Lane(lane).For(spread(id)).Append(appendEntry(room[:0], id, value))
}

// Mark is Put where only the id matters.
func (t *Table) Mark(lane int, id uint64) { t.Put(lane, id, []byte{1}) }

// Ask asks for each vertex, or for the ends of each edge. Ask for the vertices first.
func (t *Table) Ask(ctx context.Context, of *extract.Elements) error {
	return t.space.Lanes(ctx, func(ctx context.Context, lane int) error {
		out := t.questions.Lane(lane)
		ask := func(id uint64) { out.For(spread(id)).AppendUint64(id) }
		var r archive.Record
		var source uint64
		return of.Records(ctx, t.space, of.Streams[lane].Read(), func(record []byte) error {
			of.ParseStart(&r, record)
			if !of.Edges {
				ask(r.ID)
				return nil
			}
			if r.From != source { // the edges of a vertex come together
				source = r.From
				ask(source)
			}
			ask(r.To)
			return nil
		})
	})
}

// Answer uses up the entries and the questions.
func (t *Table) Answer(ctx context.Context) error {
	t.entries.Finish()
	t.questions.Finish()
	indexes := make([]index, t.space.Workers)
	return t.space.Each(ctx, t.entries.Len(), func(_ context.Context, worker, bin int) error {
		ix := &indexes[worker]
		ix.reset()
		for entry := range exchange.Bin(t.entries, bin).Drain {
			ix.add(splitEntry(entry))
			if ix.size() > t.space.Area {
				return work.Refuse("the graph has too many vertices for this --memory; give more, or fewer --workers")
			}
		}
		for lane, questions := range t.questions.Bin(bin) {
			out := &t.answers.Lane(lane)[bin]
			for id := range (exchange.In{questions}).DrainUint64s {
				out.Append(ix.find(id))
			}
			out.Finish()
		}
		return nil
	})
}

// Discard frees a table that is not to be answered.
func (t *Table) Discard() {
	t.entries.Discard()
	t.questions.Discard()
}

// Answers are those of one lane. Each is empty if its id has no value, and valid until the next call.
type Answers struct {
	bins   []*spill.Reader
	source uint64
	from   []byte
}

// Answers starts on those of a lane, which must go through the same records as Ask did. Close them.
func (t *Table) Answers(lane int) *Answers {
	a := &Answers{}
	for bin := range t.answers.Len() {
		a.bins = append(a.bins, t.answers.Lane(lane)[bin].Drain().Window(2))
	}
	return a
}

func (a *Answers) next(id uint64) []byte {
	value, _ := a.bins[spill.BinOf(spread(id), len(a.bins))].Next()
	return value
}

// Vertex returns the value of the next vertex.
func (a *Answers) Vertex(r *archive.Record) []byte { return a.next(r.ID) }

// Ends returns the values of the next edge's ends.
func (a *Answers) Ends(r *archive.Record) (from, to []byte) {
	if r.From != a.source {
		a.source = r.From
		a.from = append(a.from[:0], a.next(r.From)...)
	}
	return a.from, a.next(r.To)
}

// Close frees the answers that are left.
func (a *Answers) Close() {
	for _, bin := range a.bins {
		bin.Close()
	}
}
