package preflight

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/janus"
	"jgload/internal/store/sample"
)

// readBackBytes keeps a request within Gremlin Server's default limit of 64 KiB.
const readBackBytes = 12 << 10

const maxLeadToWaitOut = 30 * time.Second

// Unread is the error for a cell that JanusGraph does not find as it was written.
type Unread string

func (u Unread) Error() string { return string(u) }

// ReadBack fails unless JanusGraph finds the cells, and can decode them. Once it returns, the server's clock is past
// their timestamp.
func ReadBack(ctx context.Context, server *gremlin.Client, table janus.Table, cells []sample.Cell) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for len(cells) > 0 {
		n := 0
		for size := 0; n < len(cells) && size < readBackBytes; n++ {
			size += len(cells[n].Key) + len(cells[n].Column) + 64
		}
		batch, _ := json.Marshal(cells[:n])
		faults, err := server.Submit(ctx, groovy.ReadBack, map[string]any{
			"table": table.String(), "cells": string(batch), "now": time.Now().UnixMilli(), "maxLead": maxLeadToWaitOut.Milliseconds(),
		}, gremlin.AnySize())
		if err != nil {
			return fmt.Errorf("reading %s back through JanusGraph: %w", table, err)
		}
		if len(faults) > 0 {
			return Unread(fmt.Sprintf("JanusGraph does not read back what was written to %s: %.300v", table, faults[0]))
		}
		cells = cells[n:]
	}
	return nil
}
