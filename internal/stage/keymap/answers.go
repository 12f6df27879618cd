package keymap

import (
	"jgload/internal/spill"
	"jgload/internal/stage/exchange"
)

// answerAll writes one answer for each of a bin's mentions, once the table's vertices have their numbers. Mentions outside
// the range keep what an earlier round wrote. It returns how many in the range found no vertex.
func answerAll(plan *Plan, t *table, hashes hashRange, mentions exchange.In, answers exchange.Out) (unresolved int64) {
	for task, stream := range mentions {
		out := &answers[task]
		hasEarlier := out.Size() > 0
		earlier := out.Drain()
		t.eachBatch(stream, plan.mentionLabels[task], func(batch []mention) bool {
			for i := range batch {
				var ref Ref
				if hasEarlier {
					ref = Ref(earlier.Uint64())
				}
				if m := &batch[i]; hashes.has(m.hash) {
					ref = answer(plan, t, m)
					if !ref.IsVertex() {
						unresolved++
					}
				}
				out.AppendUint64(uint64(ref))
			}
			return true
		})
		earlier.Close()
		out.Finish()
	}
	return unresolved
}

func answer(plan *Plan, t *table, m *mention) Ref {
	e, _ := t.find(m.hash, m.Key)
	switch {
	case e == nil:
		return Missing
	case !m.Labelled && m.Creates && e.clashes:
		return newRef(OtherKind, uint64(t.storedAs(e, e.answer).label))
	case !m.Labelled:
		return e.answer
	}
	ref := Missing
	for v := range t.each(e) {
		if v.label == m.Label {
			return v.ref
		}
		// Of several labels the least is named, so that the report does not depend on the workers.
		if ref == Missing || plan.labelName(v.label) < plan.labelName(uint32(ref.Number())) {
			ref = newRef(WrongLabel, uint64(v.label))
		}
	}
	return ref
}

// Answers are the blocks that answer the mentions of one parse task.
type Answers struct {
	Streams       exchange.In // from each bin of keys
	FirstVertices []uint64    // of each bin, whose answers number its new vertices from 0
}

// AnswerReader gives answers in the order of the mentions.
type AnswerReader struct{ bins []binAnswers }

// binAnswers takes answers from a stream in batches, since one at a time from many streams would miss the cache.
type binAnswers struct {
	batch  []uint64
	offset Ref // from the bin's numbers to the job's
	reader *spill.Reader
	buffer [128]uint64
}

// Drain returns a reader that frees the answers. Close it.
func (a Answers) Drain() *AnswerReader {
	r := &AnswerReader{bins: make([]binAnswers, len(a.Streams))}
	for bin, stream := range a.Streams {
		r.bins[bin].offset = Ref(a.FirstVertices[bin] << kindBits)
		r.bins[bin].reader = stream.Drain().Window(2)
	}
	return r
}

// Next answers the task's next mention that went to a bin.
func (r *AnswerReader) Next(bin int) Ref {
	b := &r.bins[bin]
	if len(b.batch) == 0 {
		b.batch = b.reader.Uint64s(b.buffer[:])
		if len(b.batch) == 0 {
			return Missing // the store has failed, which the caller will find
		}
	}
	ref := Ref(b.batch[0])
	b.batch = b.batch[1:]
	if ref.Kind() == New {
		ref += b.offset
	}
	return ref
}

// Close frees the answers that are left.
func (r *AnswerReader) Close() {
	for i := range r.bins {
		r.bins[i].reader.Close()
	}
}
