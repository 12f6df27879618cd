package loader

import (
	"context"
	"slices"

	"jgload/internal/graph/ledger"
)

// startKeyList decides whether the job leaves a list of keys for the next, which goes on from those of earlier jobs. Only
// SSTables for a single node leave a mark that can prove it complete.
func (w *writer) startKeyList(ctx context.Context) {
	listed := w.found.listed
	if listed == nil || w.route.deliver == nil || len(w.session.Ring.Nodes) > 1 || !w.isUndisturbed(ctx) {
		return
	}
	w.keyList = &ledger.Keys{Property: listed.Property, Lists: slices.Clone(listed.Lists), EdgeLabels: slices.Clone(listed.EdgeLabels)}
	for _, label := range w.mapping.EdgeLabels.List {
		if label.Used() && w.found.hasNoEdges(label.Name) {
			w.keyList.EdgeLabels = append(w.keyList.EdgeLabels, label.Name)
		}
	}
	for range w.space.Workers {
		w.keyBlocks = append(w.keyBlocks, w.space.NewStream())
	}
}

func (w *writer) storeKeyList(ctx context.Context) error {
	if w.keyList == nil {
		return nil
	}
	list := w.ledger.NewKeyList()
	for _, blocks := range w.keyBlocks {
		for block := range blocks.Drain().All {
			if err := list.Write(ctx, block); err != nil {
				return err
			}
		}
	}
	w.keyList.Lists = append(w.keyList.Lists, list.List())
	return w.space.Check(ctx)
}
