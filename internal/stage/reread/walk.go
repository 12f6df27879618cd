package reread

import (
	"bytes"
	"errors"

	"jgload/internal/graph/stored"
	"jgload/internal/sstable"
	"jgload/internal/store"
)

// walk joins sorted questions with the cells of a scan.
type walk struct {
	next   func() ([]byte, bool)
	answer func(note []byte, cells stored.Cells) error
	err    error

	open    question // the first that has no answer yet
	hasMore bool
	cells   stored.Packer // for that one
	closed  []byte        // the row and slice of the one before

	at      place // of the latest cell
	isAsked bool  // the open question is about its row
}

func (w *walk) isOpen() bool { return w.hasMore && w.err == nil }

func (w *walk) advance() {
	var record []byte
	record, w.hasMore = w.next()
	if w.hasMore {
		w.open = parse(record)
	}
}

// close answers the open question, and those that repeat it.
func (w *walk) close() {
	w.closed = append(append(w.closed[:0], w.open.row...), w.open.from...)
	row, from := w.closed[:len(w.open.row)], w.closed[len(w.open.row):]
	for w.isOpen() && bytes.Equal(w.open.row, row) && bytes.Equal(w.open.from, from) {
		w.err = w.answer(w.open.note, w.cells.Cells)
		w.advance()
	}
	w.cells.Reset()
}

func (w *walk) take(c *store.Cell) bool {
	if !bytes.Equal(c.Key, w.at.row) {
		w.startRow(c.Key)
	}
	for w.isAsked && bytes.Compare(c.Column, w.open.until) >= 0 {
		w.close()
		w.noteIfAsked()
	}
	if w.isAsked && bytes.Compare(c.Column, w.open.from) >= 0 {
		w.cells.Add(c)
	}
	return w.isOpen()
}

func (w *walk) startRow(key []byte) {
	next := place{sstable.Token(key), key}
	if w.at.row != nil && next.compare(&w.at) < 0 {
		w.err = errors.New("internal error: a scan gave its rows out of order") // and so a row would seem to be gone
	}
	w.at = place{next.token, append(w.at.row[:0], key...)}
	for w.isOpen() && w.open.compare(&w.at) < 0 {
		w.close()
	}
	w.noteIfAsked()
}

func (w *walk) noteIfAsked() { w.isAsked = w.isOpen() && w.open.compare(&w.at) == 0 }
