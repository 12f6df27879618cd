package owners

import (
	"testing"

	"jgload/internal/graph/ids"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
)

var users = Kind{Key: "k", Label: "User"}

// world is two syncs that give users a name, with their stored marks.
type world struct {
	a, b  *Sync
	marks []ledger.Cell
}

func newWorld() *world {
	maker := func(name string, first uint64) *Sync {
		s := &Sync{Owner: name, Reach: Reach{Uses: []Use{{Kind: users, Values: []string{"name"}}}}, Made: ids.NewSet(janus.IDLayout{})}
		s.Made.Add(janus.RelationIDs, ids.Pool{{Start: first, Count: 10}})
		return s
	}
	return &world{a: maker("a", 10), b: maker("b", 20)}
}

func (w *world) bookOf(s *Sync) *Book {
	book := NewBook(s, []*Sync{map[*Sync]*Sync{w.a: w.b, w.b: w.a}[s]})
	for _, mark := range w.marks {
		book.Add(mark)
	}
	return book
}

func (w *world) set(s *Sync, change func(*Book, Element, bool), e Element, takeOver bool) {
	book := w.bookOf(s)
	change(book, e, takeOver)
	w.marks = append(w.marks, book.Changes()...)
}

func (w *world) check(t *testing.T, when string, e Element, byA, byB bool) {
	t.Helper()
	if a, b := w.bookOf(w.a).MayRemove(e, false), w.bookOf(w.b).MayRemove(e, false); a != byA || b != byB {
		t.Errorf("%s, a may remove it: %v, and b: %v", when, a, b)
	}
}

func nameWithID(id uint64) Element {
	return Element{Vertex: 8, Relation: id, Kind: users, Type: "name"}
}

func TestAValueGoesWithItsLastHolder(t *testing.T) {
	w, ofA := newWorld(), nameWithID(10)
	w.set(w.a, (*Book).Hold, ofA, true)
	if len(w.marks) > 0 {
		t.Errorf("its maker needs no mark, and has %v", w.marks)
	}
	w.check(t, "at first", ofA, true, false)
	w.set(w.b, (*Book).Hold, ofA, false)
	w.check(t, "while both give it", ofA, false, false)
	w.set(w.a, (*Book).Release, ofA, false)
	w.check(t, "once its maker has let go", ofA, false, true)
	w.set(w.a, (*Book).Hold, ofA, false)
	w.check(t, "when that gives it again", ofA, false, false)
}

func TestAnOutsidersValueStaysUnlessItIsTakenOver(t *testing.T) {
	w, others := newWorld(), nameWithID(99)
	w.set(w.a, (*Book).Hold, others, false)
	w.check(t, "though a row gives it", others, false, false)
	w.set(w.b, (*Book).Hold, others, true)
	w.set(w.b, (*Book).Release, others, false)
	w.check(t, "once b has taken it over and let go", others, true, false)
}

func TestASyncHoldsOnlyWhatItsMappingCanGive(t *testing.T) {
	w, ofB := newWorld(), nameWithID(20)
	w.b.Reach.Uses[0].Values = nil
	if book := w.bookOf(w.a); book.HeldByPartner(ofB) || book.MayRemove(ofB, false) || !book.MayRemove(ofB, true) {
		t.Error("it does not count as an outsider's")
	}
}
