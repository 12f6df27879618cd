package stored

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"jgload/internal/client/cassandra"
	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/janus"
)

// ServerCells reads through JanusGraph Server, past its cache. Its cells have no time, and their TTL is
// unknown unless the graph has storage.meta.edgestore.ttl=true.
type ServerCells struct{ Server *gremlin.Client }

// Read implements Cells.
func (s ServerCells) Read(ctx context.Context, table janus.Table, rows [][]byte, slice Slice, yield func(int, *cassandra.Cell)) error {
	const requestBytes = 8 << 10 // small enough for any server
	bounds := [][]byte{slice.From, slice.Until}
	if len(slice.Columns) > 0 {
		bounds = nil
		for _, column := range slices.SortedFunc(slices.Values(slice.Columns), slices.Compare) {
			bounds = append(bounds, column, append(slices.Clip(column), 0))
		}
	}
	starts := []int{0}
	for i, size := 0, 0; i < len(rows); i++ {
		if size += len(rows[i]) + 16; size > requestBytes || i == len(rows)-1 {
			starts, size = append(starts, i+1), 0
		}
	}
	var mu sync.Mutex
	return atMost(ctx, 4, len(starts)-1, func(ctx context.Context, request int) error {
		first := starts[request]
		ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
		defer cancel()
		answers, err := s.Server.Submit(ctx, groovy.Fields+groovy.ReadRows, map[string]any{
			"table": table.String(), "rowKeys": joinFields(rows[first:starts[request+1]]), "bounds": joinFields(bounds), "most": int32(slice.Limit),
		}, gremlin.AnySize())
		if err != nil {
			return fmt.Errorf("reading %s through JanusGraph Server: %w", table, err)
		}
		mu.Lock()
		defer mu.Unlock()
		for i, answer := range answers {
			if err := eachCell(answer, func(c *cassandra.Cell) { yield(first+i, c) }); err != nil {
				return err
			}
		}
		return nil
	})
}

// Scan implements Cells.
func (s ServerCells) Scan(ctx context.Context, _ cassandra.TokenRange, slice Slice, yield func(*cassandra.Cell) bool) error {
	if len(slice.Columns) > 0 {
		slice.From, slice.Until = slices.MinFunc(slice.Columns, bytes.Compare), cassandra.After(slices.MaxFunc(slice.Columns, bytes.Compare))
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	more := true
	bounds := joinFields([][]byte{slice.From, slice.Until, janus.ExistsColumn, cassandra.After(janus.ExistsColumn)})
	err := s.Server.Stream(ctx, groovy.Fields+groovy.ScanRows, map[string]any{"bounds": bounds}, func(answer any) error {
		if err := eachCell(answer, func(c *cassandra.Cell) { more = more && yield(c) }); err != nil || more {
			return err
		}
		return context.Canceled
	}, gremlin.EvaluationTimeout(30*24*time.Hour))
	if err != nil && more {
		return fmt.Errorf("scanning the graph through JanusGraph Server: %w", err)
	}
	return nil
}

// Ranges implements Cells. The server scans only the whole graph.
func (ServerCells) Ranges(int64) []cassandra.TokenRange { return cassandra.SplitRing(1) }

// EstimateVertices implements Cells. The server gives nothing to guess from, so the guess is that there are very many.
func (s ServerCells) EstimateVertices(ctx context.Context, layout janus.IDLayout, _ int64) (many int64, err error) {
	err = s.Scan(ctx, cassandra.TokenRange{}, Slice{Columns: [][]byte{janus.ExistsColumn}}, func(c *cassandra.Cell) bool {
		if _, ok := layout.VertexOf(c.Key); ok {
			many = math.MaxInt64
		}
		return many == 0
	})
	return many, err
}

// joinFields puts each field after its length in four bytes, all in Base64, as the scripts read and write them.
func joinFields(fields [][]byte) string {
	var joined []byte
	for _, field := range fields {
		joined = append(binary.BigEndian.AppendUint32(joined, uint32(len(field))), field...)
	}
	return base64.StdEncoding.EncodeToString(joined)
}

// eachCell reads an answer, which has a row key, a column and a value for each cell, and then its TTL in four bytes.
func eachCell(answer any, yield func(*cassandra.Cell)) error {
	text, _ := answer.(string)
	rest, err := base64.StdEncoding.DecodeString(text)
	var c cassandra.Cell
	for err == nil && len(rest) > 0 {
		for _, field := range []*[]byte{&c.Key, &c.Column, &c.Value} {
			if len(rest) < 4 || int(binary.BigEndian.Uint32(rest)) > len(rest)-4 {
				return fmt.Errorf("JanusGraph Server sent cells that are cut short")
			}
			end := 4 + int(binary.BigEndian.Uint32(rest))
			*field, rest = rest[4:end:end], rest[end:]
		}
		if len(rest) < 4 {
			return fmt.Errorf("JanusGraph Server sent cells that are cut short")
		}
		c.TTL, rest = int(int32(binary.BigEndian.Uint32(rest))), rest[4:]
		yield(&c)
	}
	return err
}
