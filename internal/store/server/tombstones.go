package server

import (
	"context"
	"encoding/base64"
	"fmt"
	"strconv"

	"jgload/internal/client/cassandra"
	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/janus"
	"jgload/internal/store"
)

// tombstones implements store.Tombstones, for a graph on Cassandra.
type tombstones struct{ client *gremlin.Client }

func (s tombstones) TombstoneLimit(ctx context.Context) (int, error) {
	var text string
	err := s.ask(ctx, map[string]any{"table": nil, "limitQuery": cassandra.TombstoneLimitQuery}, &text)
	if limit, _ := strconv.Atoi(text); limit > 0 {
		return limit, nil
	}
	return cassandra.DefaultTombstoneLimit, err
}

// ReadStretch reads up to n cells of a row, without their times. One that is unreadable has none.
func (s tombstones) ReadStretch(ctx context.Context, table janus.Table, key, from []byte, n int) (stretch store.Stretch, err error) {
	var answer struct {
		Columns  [][]byte
		Warnings []string
	}
	encode := base64.StdEncoding.EncodeToString
	err = s.ask(ctx, map[string]any{"table": table.String(), "rowKey": encode(key), "start": encode(from), "most": int32(n)}, &answer)
	if cassandra.TooManyTombstones(err) {
		return store.Stretch{Unreadable: true}, nil
	}
	for _, column := range answer.Columns {
		stretch.Cells = append(stretch.Cells, store.Cell{Key: key, Column: column})
	}
	for _, warning := range answer.Warnings {
		stretch.Tombstones += cassandra.TombstonesIn(warning)
	}
	return stretch, err
}

// ColumnBefore cannot tell.
func (tombstones) ColumnBefore(context.Context, janus.Table, []byte, []byte, int) ([]byte, error) {
	return nil, nil
}

func (s tombstones) ask(ctx context.Context, bindings map[string]any, answer any) error {
	if err := submitJSON(ctx, s.client, groovy.Store+groovy.ReadStretch, bindings, answer); err != nil {
		return fmt.Errorf("reading Cassandra through JanusGraph Server: %w", err)
	}
	return nil
}
