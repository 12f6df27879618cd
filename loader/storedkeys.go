package loader

import (
	"context"
	"errors"
	"slices"

	"jgload/internal/format"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/stage/keymap"
	"jgload/internal/stage/mapping"
	"jgload/schema"
)

// scannedPerLookup is how many vertices a scan passes in the time that one look-up by the key index takes.
const scannedPerLookup = 20

// storedKeys is a job's way to the vertices that the graph holds.
type storedKeys struct {
	graph *stored.Graph // nil if it holds none
	all   *spill.Bins   // nil if keys are looked up one by one
	// listed is set if the ledger's key lists are known to cover the graph, as no lists cover an empty one.
	listed *ledger.Keys
}

// findStoredKeys takes the cheapest way: nothing for an empty graph, the index for a few keys, the ledger's key lists if
// they still hold, and otherwise a scan.
func (j *job) findStoredKeys(ctx context.Context) (found storedKeys, err error) {
	graph := j.before(j.entry)
	var vertices int64
	if !j.isAloneInGraph(ctx) {
		if vertices, err = graph.EstimateVertices(ctx); err != nil {
			return found, err
		}
	}
	if vertices == 0 {
		if j.entry.State != ledger.Writing && len(j.mapping.Keys) == 1 {
			found.listed = &ledger.Keys{Property: j.mapping.Slots[j.mapping.Keys[0]].Name}
		}
		return found, nil
	}
	found.graph = graph
	slots := slices.DeleteFunc(slices.Clone(j.mapping.Keys), func(slot int) bool { return j.mapping.Slots[slot].Key == nil })
	if len(slots) == 0 {
		return found, nil
	}
	found.listed = j.validKeyLists(ctx)

	lookups := j.spool.VertexRecords + j.spool.Mentions.Records()
	if found.listed != nil {
		lookups *= 25 // a list is read that much faster than the graph
	}
	needsAll := j.opt.Rescan || j.matchesRows() || slices.ContainsFunc(slots, j.lacksIndex)
	if !needsAll && lookups*scannedPerLookup < vertices {
		return found, nil
	}
	if found.listed != nil {
		if found.all, err = j.readKeyLists(ctx, found.listed); !errors.Is(err, ledger.ErrKeyListGone) {
			return found, err
		}
		found.listed = nil
	}
	found.all, err = j.scanKeys(ctx, graph, vertices, slots)
	return found, err
}

// rowSlot returns the slot of the keys that are made up for vertices with no id, or -1 if the input or the graph has none.
func (j *job) rowSlot() int {
	return slices.IndexFunc(j.mapping.Slots, func(s *mapping.Slot) bool {
		return s.Name == format.RowKeyProperty && s.Space != nil && s.Key != nil && s.Type == schema.String
	})
}

// matchesRows reports whether vertices with no id are known by their content. A policy that is given goes by the whole key.
func (j *job) matchesRows() bool {
	return j.rowSlot() >= 0 && (j.opt.OnExistingVertex == "" || j.earlier.last != nil)
}

// matchRows takes all stored vertices, or nil if the graph has none.
func (j *job) matchRows(ctx context.Context, all *spill.Bins) error {
	if all == nil || !j.matchesRows() {
		return nil
	}
	return keymap.MatchRows(ctx, j.space, j.spool, all, j.rowSlot())
}

func (j *job) lacksIndex(slot int) bool {
	indexes := j.mapping.Slots[slot].KeyIndexes()
	return indexes == nil || slices.ContainsFunc(indexes, func(ix *janus.Index) bool { return ix.Status != janus.Enabled })
}

// isAloneInGraph reports whether a resumed job is known to have written all that the graph holds. A restore has no keys
// by which it could meet anything else.
func (j *job) isAloneInGraph(ctx context.Context) bool {
	return j.entry.State == ledger.Writing && j.entry.StartedEmpty && (j.restoring != "" || j.isUndisturbed(ctx))
}

// validKeyLists returns the lists of the last job that wrote, if the graph has not changed since.
func (j *job) validKeyLists(ctx context.Context) *ledger.Keys {
	last := j.ledger.Latest(func(e *ledger.Job) bool { return e.State != ledger.Planned && e.ID != j.entry.ID })
	if j.opt.Rescan || last == nil || last.State != ledger.Done || last.Keys == nil || len(j.mapping.Keys) != 1 {
		return nil
	}
	if last.Keys.Property != j.mapping.Slots[j.mapping.Keys[0]].Name || last.EndMark == "" || last.EndMark != j.tableMark(ctx) {
		return nil
	}
	return last.Keys
}

// hasNoEdges reports whether the graph is known to have none with a label.
func (found storedKeys) hasNoEdges(label string) bool {
	return found.listed != nil && !slices.Contains(found.listed.EdgeLabels, label)
}

// collectKeys runs n tasks that each yield stored vertices.
func (j *job) collectKeys(ctx context.Context, n int, task func(ctx context.Context, i int, yield func(slot int, v stored.Vertex)) error) (*spill.Bins, error) {
	bins := j.space.NewBins(j.space.Workers, j.spool.Vertices.Len())
	defer bins.Finish()
	return bins, j.space.Each(ctx, n, func(ctx context.Context, lane, i int) error {
		var buffer []byte
		defer j.space.Done.Add(1)
		return task(ctx, i, func(slot int, v stored.Vertex) { buffer = keymap.AddStored(bins.Lane(lane), buffer, slot, v) })
	})
}

func (j *job) readKeyLists(ctx context.Context, keys *ledger.Keys) (*spill.Bins, error) {
	type block struct {
		list   ledger.KeyList
		number int64
	}
	var blocks []block
	for _, list := range keys.Lists {
		for number := range list.Blocks {
			blocks = append(blocks, block{list, number})
		}
	}
	j.begin(Progress{Phase: "read key list", Total: int64(len(blocks))})
	return j.collectKeys(ctx, len(blocks), func(ctx context.Context, i int, yield func(slot int, v stored.Vertex)) error {
		return j.ledger.ReadKeyBlock(ctx, blocks[i].list, blocks[i].number, func(v stored.Vertex) { yield(j.mapping.Keys[0], v) })
	})
}

func (j *job) scanKeys(ctx context.Context, graph *stored.Graph, vertices int64, slots []int) (*spill.Bins, error) {
	var keys []*janus.RelationType
	for _, slot := range slots {
		keys = append(keys, j.mapping.Slots[slot].Key)
	}
	ranges := graph.Ranges(vertices)
	j.begin(Progress{Phase: "scan keys", Total: int64(len(ranges))})
	return j.collectKeys(ctx, len(ranges), func(ctx context.Context, i int, yield func(slot int, v stored.Vertex)) error {
		return graph.ScanVertices(ctx, ranges[i], keys, func(key int, v stored.Vertex) { yield(slots[key], v) })
	})
}
