package compare

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/stage/exchange"
	"jgload/internal/work"
)

// side says who states a fact. Stored facts sort first.
type side byte

const (
	unaccounted side = iota // stored, and written by no job
	accounted
	wanted
	wantedOnce // an equal one wants the same cell, not another
)

// fact is a statement on some subject. Two agree if their contents are equal.
type fact struct {
	side             side
	content, payload []byte
}

func (f fact) clone() fact { return fact{f.side, slices.Clone(f.content), slices.Clone(f.payload)} }

// judge hears what is left of a subject's facts. It belongs to one goroutine.
type judge interface {
	// differ gets facts that found no equal. One of them may be nil.
	differ(subject []byte, want, got *fact)
	// place gets a note, with a wanted fact on its subject if there is one.
	place(note []byte, want *fact)
}

// facts holds records of these forms, which sort by subject:
//
//	hash(8) subject-field 0 note
//	hash(8) subject-field 1 content-field side payload
type facts struct {
	space   *work.Space
	bins    *spill.Bins
	buffers []laneBuffer
}

type laneBuffer struct {
	record []byte
	_      [40]byte // fills a cache line
}

func newFacts(space *work.Space, size int64) *facts {
	bins := min(space.BinsFor(size), space.MaxBins/2)
	return &facts{space, space.NewBins(space.Workers, bins), make([]laneBuffer, space.Workers)}
}

func (f *facts) start(lane int, subject []byte) []byte {
	return janus.AppendField(binary.BigEndian.AppendUint64(f.buffers[lane].record[:0], xxh3.Hash(subject)), subject)
}

func (f *facts) send(lane int, record []byte) {
	f.buffers[lane].record = record
	f.bins.Lane(lane).For(binary.BigEndian.Uint64(record)).Append(record)
}

func (f *facts) add(lane int, subject []byte, s side, content, payload []byte) {
	record := append(f.start(lane, subject), 1)
	record = append(janus.AppendField(record, content), byte(s))
	f.send(lane, append(record, payload...))
}

func (f *facts) addNote(lane int, subject, note []byte) {
	f.send(lane, append(append(f.start(lane, subject), 0), note...))
}

// match drains the facts, counting bins as progress.
func (f *facts) match(ctx context.Context, judgeFor func(lane int) judge) error {
	f.bins.Finish()
	sorters := make([]*spill.Sorter, f.space.Workers)
	matchers := make([]*matcher, f.space.Workers)
	for lane := range sorters {
		sorters[lane] = f.space.NewSorter(spill.ByBytes, f.space.Area/2)
		matchers[lane] = &matcher{judge: judgeFor(lane)}
	}
	return f.space.Each(ctx, f.bins.Len(), func(_ context.Context, lane, bin int) error {
		for record := range exchange.Bin(f.bins, bin).Drain {
			sorters[lane].Add(record)
		}
		for record := range sorters[lane].Sorted {
			matchers[lane].take(record[8:])
		}
		matchers[lane].endSubject()
		f.space.Done.Add(1)
		return nil
	})
}

// maxHeld bounds the facts and notes of one subject that wait for a counterpart. Any more are judged alone.
const maxHeld = 16

// matcher cancels out sorted facts.
type matcher struct {
	judge            judge
	subject, content []byte
	// stored has the facts with the open content, by side. One payload stands for all.
	stored [wanted]struct {
		count   int
		payload []byte
	}
	satisfied   bool // a fact with the open content was wanted
	wants, gots []fact
	notes       [][]byte
}

func (m *matcher) take(record []byte) {
	subject, rest := janus.NextField(record)
	if !bytes.Equal(subject, m.subject) {
		m.endSubject()
		m.subject = append(m.subject[:0], subject...)
	}
	if rest[0] == 0 {
		if len(m.notes) == maxHeld {
			m.placeNotes(nil)
		}
		m.notes = append(m.notes, slices.Clone(rest[1:]))
		return
	}
	content, rest := janus.NextField(rest[1:])
	if !bytes.Equal(content, m.content) {
		m.endContent()
		m.content = append(m.content[:0], content...)
	}
	f := fact{side(rest[0]), content, rest[1:]}
	if f.side >= wanted {
		m.want(f)
		return
	}
	s := &m.stored[f.side]
	s.count++
	s.payload = append(s.payload[:0], f.payload...)
}

func (m *matcher) want(f fact) {
	if len(m.notes) > 0 {
		m.placeNotes(new(f))
	}
	switch {
	case f.side == wantedOnce && m.satisfied:
	case m.stored[unaccounted].count > 0:
		m.stored[unaccounted].count--
	case m.stored[accounted].count > 0:
		m.stored[accounted].count--
	case len(m.wants) < maxHeld:
		m.wants = append(m.wants, f.clone())
	default:
		m.judge.differ(m.subject, new(f), nil)
	}
	m.satisfied = true
}

func (m *matcher) endContent() {
	m.satisfied = false
	for i := range m.stored {
		for s := &m.stored[i]; s.count > 0; s.count-- {
			f := fact{side(i), m.content, s.payload}
			if len(m.gots) < maxHeld {
				m.gots = append(m.gots, f.clone())
			} else {
				m.judge.differ(m.subject, nil, new(f))
			}
		}
	}
}

func (m *matcher) placeNotes(want *fact) {
	for _, note := range m.notes {
		m.judge.place(note, want)
	}
	m.notes = m.notes[:0]
}

func (m *matcher) endSubject() {
	m.endContent()
	m.placeNotes(nil)
	for i := range max(len(m.wants), len(m.gots)) {
		var want, got *fact
		if i < len(m.wants) {
			want = &m.wants[i]
		}
		if i < len(m.gots) {
			got = &m.gots[i]
		}
		m.judge.differ(m.subject, want, got)
	}
	m.wants = m.wants[:0]
	m.gots = m.gots[:0]
}
