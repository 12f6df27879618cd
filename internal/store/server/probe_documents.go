package server

import (
	"context"

	"jgload/internal/document"
	"jgload/internal/store"
)

func (r reference) ProbeDocuments(ctx context.Context, format *document.Format) error {
	return store.RefuseUncovered("jgload cannot compare its documents with JanusGraph's")
}
