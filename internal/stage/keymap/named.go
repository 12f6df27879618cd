package keymap

import (
	"context"
	"iter"
	"slices"

	"jgload/internal/graph/stored"
	"jgload/internal/stage/bloom"
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/scan"
	"jgload/internal/work"
)

// InputKeys tells a scan which stored vertices to keep. It may take any key for one of the input's.
type InputKeys struct{ declared, mentioned *bloom.Filter }

// NoteKeys reads the keys of a spool, for a scan of a graph with about so many vertices.
func NoteKeys(ctx context.Context, space *work.Space, spool *scan.Spool, vertices int64) (*InputKeys, error) {
	keys := &InputKeys{
		declared:  bloom.New(spool.VertexRecords, space.Area/4),
		mentioned: bloom.New(min(spool.Mentions.Records(), spool.VertexRecords+2*vertices), space.Area/4), // most are repeats
	}
	return keys, space.Each(ctx, spool.Vertices.Len(), func(_ context.Context, _, bin int) error {
		for slot, key := range declaredKeys(exchange.Bin(spool.Vertices, bin)) {
			keys.declared.Add(scan.Hash(slot, key))
		}
		for slot, key := range mentionedKeys(exchange.Bin(spool.Mentions, bin)) {
			keys.mentioned.Add(scan.Hash(slot, key))
		}
		return nil
	})
}

// Has reports whether a vertex record may have a key, and whether an edge may.
func (k *InputKeys) Has(slot int, key []byte) (declared, mentioned bool) {
	hash := scan.Hash(slot, key)
	return k.declared.MayHave(hash), k.mentioned.MayHave(hash)
}

func declaredKeys(in exchange.In) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		var v scan.Vertex
		in.Read(func(record []byte) bool {
			v.Parse(record)
			return yield(v.Slot, v.Key)
		})
	}
}

func mentionedKeys(in exchange.In) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		var m scan.Mention
		in.Read(func(record []byte) bool {
			m.Parse(record)
			return yield(m.Slot, m.Key)
		})
	}
}

// Overlap is the share of a spool's vertex records, and of its mentions, whose keys the graph has.
type Overlap struct{ Declared, Mentioned float64 }

// EstimateOverlap looks up a sample of the keys. It takes those that have no index for stored.
func EstimateOverlap(ctx context.Context, m *mapping.Mapping, spool *scan.Spool, graph *stored.Graph) (o Overlap, err error) {
	vertices, mentions := exchange.Bin(spool.Vertices, 0), exchange.Bin(spool.Mentions, 0)
	o.Declared, err = storedShare(ctx, m, graph, declaredKeys(vertices), vertices.Records())
	if err != nil {
		return o, err
	}
	o.Mentioned, err = storedShare(ctx, m, graph, mentionedKeys(mentions), mentions.Records())
	return o, err
}

// storedShare is 1 if there are no keys to judge by.
func storedShare(ctx context.Context, m *mapping.Mapping, graph *stored.Graph, keys iter.Seq2[int, []byte], count int64) (float64, error) {
	const sampleSize = 128
	sample := map[int][][]byte{} // by slot
	var passed int64
	for slot, key := range keys {
		isSame := func(other []byte) bool { return slices.Equal(key, other) }
		if passed%(count/sampleSize+1) == 0 && !slices.ContainsFunc(sample[slot], isSame) {
			sample[slot] = append(sample[slot], slices.Clone(key))
		}
		passed++
	}
	asked, found := 0, 0
	for slot, keys := range sample {
		asked += len(keys)
		if s := m.Slots[slot]; s.Key != nil && !s.CanLookUp() {
			found += len(keys)
			continue
		}
		for _, index := range m.Slots[slot].KeyIndexes() {
			if err := graph.FindVertices(ctx, index, keys, func(int, stored.Vertex) { found++ }); err != nil {
				return 0, err
			}
		}
	}
	if asked == 0 {
		return 1, nil
	}
	return min(float64(found)/float64(asked), 1), nil
}
