package keymap

import (
	"context"
	"encoding/binary"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/stage/claims"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/scan"
	"jgload/internal/work"
)

// uniqueIndexes returns those that the input could break. It cannot break one on a key that names one vertex.
func (j *job) uniqueIndexes() (indexes []*janus.Index) {
	for _, slot := range j.mapping.Slots {
		if !slot.Used() {
			continue
		}
		for _, ix := range rules.UniqueIndexes(slot.Key) {
			if ix.On == janus.OnVertex && !slices.Contains(indexes, ix) && mayRepeat(slot, ix) {
				indexes = append(indexes, ix)
			}
		}
	}
	return indexes
}

func mayRepeat(slot *mapping.Slot, ix *janus.Index) bool {
	return slot.Space == nil || slot.Space.Shared || slot.Space.InLabel && ix.Only == ""
}

// claimant is the payload of a claim on a unique index: line(8) hash(8) index(4) label(4) self(8) key, where self
// is the vertex that an update is for. A vertex that edges create has no record to reject, so it claims at position and line 0, and wins.
type claimant []byte

func (c claimant) line() uint64  { return binary.BigEndian.Uint64(c) }
func (c claimant) hash() uint64  { return binary.BigEndian.Uint64(c[8:]) }
func (c claimant) label() uint32 { return binary.BigEndian.Uint32(c[20:]) }
func (c claimant) index() int    { return int(binary.BigEndian.Uint32(c[16:])) }
func (c claimant) self() uint64  { return binary.BigEndian.Uint64(c[24:]) }
func (c claimant) key() []byte   { return c[32:] }

// checkUniqueIndexes runs a whole pass of its own to find the vertices that repeat a unique value, since they must be
// gone before any edge is told of them.
func (j *job) checkUniqueIndexes(ctx context.Context, workers []*joiner) error {
	indexes := j.uniqueIndexes()
	if len(indexes) == 0 {
		return nil
	}
	set, bins := claims.NewSet(j.space, j.spool.VertexBytes), j.spool.Vertices.Len()
	if err := j.space.Each(ctx, bins, func(ctx context.Context, lane, bin int) error {
		w := workers[lane]
		return w.eachRange(ctx, bin, false, func(hashRange) error { return w.claim(ctx, set, indexes) })
	}); err != nil {
		return err
	}

	j.vetoes = j.space.NewBins(j.space.Workers, bins)
	defer j.vetoes.Finish()
	return set.Settle(ctx, func(lane int) claims.Judge {
		veto := func(c claims.Claim, holder string) {
			loser := claimant(c.Payload)
			record := append(janus.AppendField(nil, loser), rules.SharedValue(indexes[loser.index()], holder)...)
			j.vetoes.Lane(lane).For(loser.hash()).Append(record)
		}
		taken := j.space.NewStream()
		j.taken = append(j.taken, taken)
		return claims.Judge{
			Repeat: func(first, repeat claims.Claim) []byte {
				if claimant(first.Payload).line() == 0 {
					veto(repeat, "one that an edge creates")
				} else if repeat.Position != first.Position { // a LIST may hold one value twice
					veto(repeat, j.place(first.Position, claimant(first.Payload).line()))
				}
				return nil
			},
			Firsts: func(ctx context.Context, firsts []claims.Claim) error {
				if j.Graph == nil {
					return nil
				}
				var rows [][]byte
				for _, first := range firsts {
					rows = append(rows, first.Subject)
				}
				holders, err := j.Graph.Holders(ctx, rows)
				for i, holder := range holders {
					if rules.IsTaken(holder, claimant(firsts[i].Payload).self()) {
						veto(firsts[i], "one "+rules.InGraph)
						taken.Append(rows[i])
					}
				}
				return err
			},
		}
	})
}

func (w *joiner) claim(ctx context.Context, set *claims.Set, indexes []*janus.Index) error {
	claim := func(e *entry, v *vertex, self uint64, ix *janus.Index, row []byte) {
		var record scan.Vertex
		if v.record.size > 0 {
			record.Parse(w.bytes(v.record))
		}
		if number := slices.Index(indexes, ix); number >= 0 {
			out := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(w.buffer[:0], record.Line), e.hash)
			out = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(out, uint32(number)), v.label)
			w.buffer = append(binary.BigEndian.AppendUint64(out, self), w.key(e)...)
			set.Add(w.lane, claims.Claim{Subject: row, Position: record.Position, Payload: w.buffer})
		}
	}
	var rows rules.UniqueRows
	var properties []janus.Property
	var record scan.Vertex
	for i := range w.entries {
		e := &w.entries[i]
		for v := range w.each(e) {
			switch v.origin {
			case declared:
				record.Parse(w.bytes(v.record))
			case wished:
				record.Properties = w.appendKey(nil, e)
			default:
				continue
			}
			properties = w.mapping.Unpack(properties[:0], record.Properties)
			label := w.mapping.VertexLabels.List[v.label].Name
			rows.Each(label, properties, func(ix *janus.Index, row []byte) { claim(e, v, 0, ix, row) })
		}
	}
	if w.OnExisting != rules.Update && len(w.Earlier) == 0 { // the same job again puts back dropped values
		return nil
	}
	return w.claimForUpdates(ctx, claim)
}

// applyVetoes rejects the table's vertices that lost a claim. Of several reasons the least is given, so that the report
// does not depend on the workers.
func (w *joiner) applyVetoes(bin int) {
	reasons := map[work.Position]string{}
	for _, stream := range w.vetoes.Bin(bin) {
		for record := range stream.Read().All {
			field, reason := janus.NextField(record)
			loser := claimant(field)
			e, _ := w.find(loser.hash(), loser.key())
			if e == nil {
				continue
			}
			for link := e.first; link != 0; link = w.vertices[link-1].next {
				if v := &w.vertices[link-1]; v.record.size > 0 && (v.label == loser.label() || !w.inLabel(e)) && (v.origin == declared || string(reason) < reasons[v.position]) {
					v.origin, reasons[v.position] = dropped, string(reason)
				}
			}
		}
	}
	for at, reason := range reasons {
		w.reject(at, rules.Violation(reason))
	}
}
