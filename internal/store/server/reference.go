package server

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/internal/work"
)

// readBackBytes keeps a request within Gremlin Server's default limit of 64 KiB.
const readBackBytes = 12 << 10

const maxLeadToWaitOut = 30 * time.Second

// reference implements store.Reference.
type reference struct{ client *gremlin.Client }

func (r reference) ReadBack(ctx context.Context, table janus.Table, cells []store.Sample) error {
	for len(cells) > 0 {
		n := 0
		for size := 0; n < len(cells) && size < readBackBytes; n++ {
			size += len(cells[n].Key) + len(cells[n].Column) + 64
		}
		batch, _ := json.Marshal(cells[:n])
		faults, err := submit(ctx, r.client, groovy.ReadBack, map[string]any{
			"table": table.String(), "cells": string(batch), "now": time.Now().UnixMilli(), "maxLead": maxLeadToWaitOut.Milliseconds(),
		}, gremlin.AnySize())
		if err != nil {
			return fmt.Errorf("reading %s back through JanusGraph: %w", table, err)
		}
		if len(faults) > 0 {
			return store.Unread(fmt.Sprintf("JanusGraph does not read back what was written to %s: %.300v", table, faults[0]))
		}
		cells = cells[n:]
	}
	return nil
}

func (r reference) Probe(ctx context.Context, probes []store.Probe) error {
	const probesPerRequest = 16
	for some := range slices.Chunk(probes, probesPerRequest) {
		if err := r.compare(ctx, some); err != nil {
			return err
		}
	}
	return nil
}

func (r reference) compare(ctx context.Context, probes []store.Probe) error {
	plan, _ := json.Marshal(probes)
	results, err := submit(ctx, r.client, groovy.Probe, map[string]any{"plan": string(plan)})
	if err != nil {
		return fmt.Errorf("having JanusGraph Server encode sample elements: %w", err)
	}
	theirs := map[string]bool{}
	for _, result := range results {
		theirs[fmt.Sprint(result)] = true
	}
	differs := func(who, line string) error {
		return work.Refuse("this JanusGraph encodes its data differently from jgload, so nothing was loaded: "+
			"only %s gives a sample element the cell %.300q", who, line)
	}
	var ours []string
	for _, probe := range probes {
		ours = append(ours, probe.Cells...)
	}
	for _, line := range ours {
		if !theirs[line] {
			return differs("jgload", line)
		}
		delete(theirs, line)
	}
	for line := range theirs {
		return differs("the server", line)
	}
	return nil
}

func (r reference) ReadVertices(ctx context.Context, ids []uint64) (vertices map[uint64]store.VertexText, _ error) {
	asked := []any{}
	for _, id := range ids {
		asked = append(asked, int64(id))
	}
	if err := submitJSON(ctx, r.client, groovy.ReadVertices, map[string]any{"ids": asked}, &vertices); err != nil {
		return nil, fmt.Errorf("reading a sample through JanusGraph: %w", err)
	}
	return vertices, nil
}
