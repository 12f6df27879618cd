package keymap

import (
	"cmp"
	"encoding/binary"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/stage/scan"
)

// number gives the table's new vertices the bin's next numbers, and writes them to it.
func (w *joiner) number(bin *Bin) {
	var fresh []*vertex
	var record scan.Vertex
	w.order = w.inOrder(w.order[:0])
	for n, i := range w.order {
		if n%batchSize == 0 {
			w.prefetchRecords(w.order[n:min(n+batchSize, len(w.order))])
		}
		e := &w.entries[i]
		fresh = fresh[:0]
		for v := range w.each(e) {
			if v.origin == inGraph {
				w.storedDigest += e.hash * (uint64(v.ref)<<1 | 1)
				w.matched++
				if v.ref.Kind() == Stored {
					w.matches.AppendUint64(v.ref.ID())
				}
				w.partitioned = w.partitioned || v.ref.IsPartitioned()
				if w.Matched != nil {
					w.Matched(w.lane, v.ref, v.label, int(e.slot), w.key(e))
				}
			}
			if v.origin != inGraph || w.updateOf(v) != nil {
				fresh = append(fresh, v)
			}
		}
		if len(fresh) > 1 {
			slices.SortFunc(fresh, func(a, b *vertex) int { return cmp.Or(cmp.Compare(a.position, b.position), cmp.Compare(a.ref, b.ref)) })
		}
		for _, v := range fresh {
			if v.origin == inGraph {
				w.addUpdate(bin, v)
				continue
			}
			out := binary.AppendUvarint(w.buffer[:0], uint64(v.label)<<1)
			start := len(out)
			if v.origin == declared {
				record.Parse(w.bytes(v.record))
				out = append(out, record.Properties...)
			} else {
				out = w.appendKey(out, e)
			}
			bin.Records.Append(out)
			w.buffer, v.ref = out, newRef(New, bin.vertices)
			bin.vertices++
			bin.relations += Vertex{Properties: out[start:]}.Relations()
			label := w.mapping.VertexLabels.List[v.label]
			label.Use()
			v.ref = w.newIn(v.ref, label.Vertex.Namespace())
			w.counts.Created++
		}
		if e.answer.Kind() == New {
			e.answer = w.vertices[e.answer.Number()-1].ref
		}
	}
}

// in adapts the Ref of a vertex to the kind of its label.
func (r Ref) in(space janus.Namespace) Ref {
	switch space {
	case janus.StaticIDs:
		return newRef(Unwritable, r.Number())
	case janus.PartitionedIDs:
		return r | partitioned
	}
	return r
}

// appendKey appends the entry's key as a packed property.
func (t *table) appendKey(packed []byte, e *entry) []byte {
	return janus.AppendField(binary.AppendUvarint(packed, uint64(e.slot)), t.key(e))
}

// answer writes one answer for each of a bin's mentions. Those outside the range keep what an earlier pass wrote.
func (w *joiner) answer(bin int, hashes hashRange, answers *spill.Bins) {
	for lane, mentions := range w.spool.Mentions.Bin(bin) {
		out := &answers.Lane(lane)[bin]
		hasEarlier := out.Size() > 0
		earlier := out.Drain()
		w.eachBatch(mentions, func(batch []mention) bool {
			for i := range batch {
				var ref Ref
				if hasEarlier {
					ref = Ref(earlier.Uint64())
				}
				if m := &batch[i]; hashes.has(m.hash) {
					if ref = w.resolve(m); !ref.IsVertex() {
						w.unresolved++
					}
				}
				out.AppendUint64(uint64(ref))
			}
			return true
		})
		earlier.Close()
		out.Finish()
	}
}

func (w *joiner) resolve(m *mention) Ref {
	e, _ := w.find(m.hash, m.Key)
	switch {
	case e == nil:
		return Missing
	case !m.Labelled && m.Creates && e.clashes:
		return newRef(OtherKind, uint64(w.storedAs(e, e.answer).label))
	case !m.Labelled:
		return e.answer
	}
	answer, labels := Missing, w.mapping.VertexLabels.List
	for v := range w.each(e) {
		if v.label == m.Label {
			return v.ref
		}
		// Of several labels the least is named, so that the report does not depend on the workers.
		if answer == Missing || labels[v.label].Name < labels[answer.Number()].Name {
			answer = newRef(WrongLabel, uint64(v.label))
		}
	}
	return answer
}
