package documents

import (
	"context"

	"jgload/internal/graph"
	"jgload/internal/store"
)

// State is how a direct index has an element, in the fields that answer queries.
type State struct {
	IsHeld bool
	// Differs is set if the index has other values than the element, or none. It may be set where only JanusGraph could tell.
	Differs bool
}

// Inspect looks up some distinct elements and their documents.
func Inspect(ctx context.Context, g *graph.Graph, ix *graph.MixedIndex, elements []store.Element) (map[store.Element]State, error) {
	enabled := *ix
	enabled.Format = ix.Format.Enabled()
	held, err := readHeld(ctx, ix.Search, enabled.Format, elements)
	if err != nil {
		return nil, err
	}
	entries := make([]entry, len(elements))
	for i, e := range elements {
		entries[i].Element = e
	}
	states := make(map[store.Element]State, len(elements))
	return states, newSpeller(g).lookUp(ctx, &enabled, entries, func(e entry, want wanted) error {
		digest, isHeld := held[e.Element]
		states[e.Element] = State{IsHeld: isHeld, Differs: digest != want.digest}
		return nil
	})
}
