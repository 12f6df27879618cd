package compare

import (
	"bytes"
	"slices"

	"jgload/internal/janus"
)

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
