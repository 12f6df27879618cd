package documents

import (
	"context"

	"jgload/internal/graph"
	"jgload/internal/spill"
	"jgload/internal/store"
	"jgload/internal/work"
)

// Remove drains the set on all workers, counting documents as progress. It returns once searches no longer find them.
func (s *Set) Remove(ctx context.Context, g *graph.Graph) error {
	opened, err := s.open(ctx, g)
	if err != nil {
		return err
	}
	err = s.space.Lanes(ctx, func(ctx context.Context, lane int) error {
		for i, ix := range opened {
			remove := func(batch []store.Element) error { return removeBatch(ctx, g, ix, batch) }
			if err := Drain(s.space, &s.entries.Lane(lane)[i], remove); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return publish(ctx, g, opened)
}

func removeBatch(ctx context.Context, g *graph.Graph, ix *graph.MixedIndex, elements []store.Element) error {
	if !ix.IsDirect() {
		return g.Mixed.Remove(ctx, ix.Name, elements)
	}
	empty := make([]store.Document, len(elements))
	for i, e := range elements {
		empty[i].Element = e
	}
	return ix.Search.Write(ctx, empty)
}

// Drain gives a stream of elements to a request in batches, and counts them as progress.
func Drain(space *work.Space, elements *spill.Stream, request func([]store.Element) error) error {
	batch := work.Batch[store.Element]{Flush: func(some []store.Element) error {
		defer space.Done.Add(int64(len(some)))
		return request(some)
	}}
	for record := range elements.Drain().All {
		e, _ := store.NextElement(record)
		if err := batch.Add(e); err != nil {
			return err
		}
	}
	return batch.Finish()
}
