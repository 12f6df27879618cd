package keymap

import "jgload/internal/spill"

// Answers gives one lane of the spool the answers to its mentions.
type Answers struct{ bins []binAnswers }

// binAnswers takes answers from a stream in batches, since one at a time from many streams would miss the cache.
type binAnswers struct {
	batch  []uint64
	offset Ref // from the bin's numbers to the job's
	reader *spill.Reader
	buffer [128]uint64
}

// Answers drains a lane's answers. Close it.
func (m *Map) Answers(lane int) *Answers {
	a := &Answers{bins: make([]binAnswers, len(m.Bins))}
	for bin := range a.bins {
		a.bins[bin].offset = Ref(m.Bins[bin].FirstVertex << kindBits)
		a.bins[bin].reader = m.answers.Lane(lane)[bin].Drain().Window(2)
	}
	return a
}

// Next answers the lane's next mention that went to a bin.
func (a *Answers) Next(bin int) Ref {
	b := &a.bins[bin]
	if len(b.batch) == 0 {
		if b.batch = b.reader.Uint64s(b.buffer[:]); len(b.batch) == 0 {
			return Missing // the store has failed, which the caller will find
		}
	}
	ref := Ref(b.batch[0])
	if b.batch = b.batch[1:]; ref.Kind() == New {
		ref += b.offset
	}
	return ref
}

// Close frees the answers.
func (a *Answers) Close() {
	for i := range a.bins {
		a.bins[i].reader.Close()
	}
}
