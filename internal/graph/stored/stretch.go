package stored

import (
	"context"
	"encoding/base64"
	"fmt"
	"strconv"
	"time"

	"jgload/internal/client/cassandra"
	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
)

// ServerRows tells of a Cassandra's tombstones through JanusGraph Server. Its methods are those of a cassandra.Session.
type ServerRows struct{ Server *gremlin.Client }

// TombstoneLimit returns how many tombstones a page of a read may pass.
func (s ServerRows) TombstoneLimit(ctx context.Context) (int, error) {
	var text string
	err := s.ask(ctx, map[string]any{"table": nil, "limitQuery": cassandra.TombstoneLimitQuery}, &text)
	if limit, _ := strconv.Atoi(text); limit > 0 {
		return limit, nil
	}
	return cassandra.DefaultTombstoneLimit, err
}

// ReadStretch reads up to n cells of a row, without their times. One that is unreadable has none.
func (s ServerRows) ReadStretch(ctx context.Context, table string, key, from []byte, n int) (stretch cassandra.Stretch, err error) {
	var answer struct {
		Columns  [][]byte
		Warnings []string
	}
	encode := base64.StdEncoding.EncodeToString
	err = s.ask(ctx, map[string]any{"table": table, "rowKey": encode(key), "start": encode(from), "most": int32(n)}, &answer)
	if cassandra.TooManyTombstones(err) {
		return cassandra.Stretch{Unreadable: true}, nil
	}
	for _, column := range answer.Columns {
		stretch.Cells = append(stretch.Cells, cassandra.Cell{Key: key, Column: column})
	}
	for _, warning := range answer.Warnings {
		stretch.Tombstones += cassandra.TombstonesIn(warning)
	}
	return stretch, err
}

func (s ServerRows) ask(ctx context.Context, bindings map[string]any, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	if err := s.Server.SubmitJSON(ctx, groovy.Store+groovy.ReadStretch, bindings, answer); err != nil {
		return fmt.Errorf("reading Cassandra through JanusGraph Server: %w", err)
	}
	return nil
}
