package server

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/janus"
	"jgload/internal/store"
)

// reader implements store.Reader.
type reader struct{ client *gremlin.Client }

func (s reader) Read(ctx context.Context, table janus.Table, rows [][]byte, slice store.Slice, yield func(int, *store.Cell)) error {
	const requestBytes = 8 << 10 // small enough for any server
	bounds := [][]byte{slice.From, slice.Until}
	if len(slice.Columns) > 0 {
		bounds = nil
		for _, column := range slices.SortedFunc(slices.Values(slice.Columns), slices.Compare) {
			bounds = append(bounds, column, store.Next(column))
		}
	}
	starts := []int{0}
	size := 0
	for i, row := range rows {
		size += len(row) + 16
		if size > requestBytes || i == len(rows)-1 {
			starts = append(starts, i+1)
			size = 0
		}
	}
	var mu sync.Mutex
	return store.AtMost(ctx, 4, len(starts)-1, func(ctx context.Context, request int) error {
		first := starts[request]
		answers, err := submit(ctx, s.client, groovy.Fields+groovy.ReadRows, map[string]any{
			"table": table.String(), "rowKeys": joinFields(rows[first:starts[request+1]]), "bounds": joinFields(bounds),
			"most": int32(slice.Limit),
		}, gremlin.AnySize())
		if err != nil {
			return fmt.Errorf("reading %s through JanusGraph Server: %w", table, err)
		}
		mu.Lock()
		defer mu.Unlock()
		for i, answer := range answers {
			if err := eachCell(answer, func(c *store.Cell) { yield(first+i, c) }); err != nil {
				return err
			}
		}
		return nil
	})
}

// Scan asks for the stretch of each row in which the columns lie, and picks them out.
func (s reader) Scan(ctx context.Context, scan store.Scan, yield func(*store.Cell) bool) error {
	if scan.Table != janus.EdgeStore {
		return fmt.Errorf("JanusGraph Server cannot scan %s", scan.Table)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	more := true
	take := func(c *store.Cell) {
		isThis := func(column []byte) bool { return bytes.Equal(column, c.Column) }
		if more && (len(scan.Columns) == 0 || slices.ContainsFunc(scan.Columns, isThis)) {
			more = yield(c)
		}
	}
	from, until := boundsOf(scan)
	bounds := joinFields([][]byte{from, until, janus.ExistsColumn, store.After(janus.ExistsColumn)})
	err := s.client.Stream(ctx, groovy.Fields+groovy.ScanRows, map[string]any{"bounds": bounds}, func(answer any) error {
		if err := eachCell(answer, take); err != nil || more {
			return err
		}
		return context.Canceled
	}, gremlin.EvaluationTimeout(30*24*time.Hour))
	if err != nil && more {
		return fmt.Errorf("scanning the graph through JanusGraph Server: %w", err)
	}
	return nil
}

func boundsOf(scan store.Scan) (from, until []byte) {
	switch {
	case len(scan.Columns) > 0:
		return slices.MinFunc(scan.Columns, bytes.Compare), store.After(slices.MaxFunc(scan.Columns, bytes.Compare))
	case len(scan.Until) > 0:
		return []byte{0}, scan.Until
	}
	return []byte{0}, []byte{0xff} // no column of edgestore starts with 0xff
}

// Ranges returns one, since the server scans only the whole graph.
func (reader) Ranges(int64) []store.TokenRange { return store.SplitRing(1) }

func (reader) ScansFiles() bool { return false }

// EstimateVertices has nothing to guess from, so it guesses that there are very many.
func (s reader) EstimateVertices(ctx context.Context, layout janus.IDLayout, _ int64) (many int64, err error) {
	err = s.Scan(ctx, store.Scan{Columns: [][]byte{janus.ExistsColumn}}, func(c *store.Cell) bool {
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

var errCutShort = errors.New("JanusGraph Server sent cells that are cut short")

// eachCell reads an answer, which has a row key, a column and a value for each cell, and then its TTL in four bytes.
func eachCell(answer any, yield func(*store.Cell)) error {
	text, _ := answer.(string)
	rest, err := base64.StdEncoding.DecodeString(text)
	var c store.Cell
	for err == nil && len(rest) > 0 {
		for _, field := range []*[]byte{&c.Key, &c.Column, &c.Value} {
			if len(rest) < 4 || int(binary.BigEndian.Uint32(rest)) > len(rest)-4 {
				return errCutShort
			}
			end := 4 + int(binary.BigEndian.Uint32(rest))
			*field = rest[4:end:end]
			rest = rest[end:]
		}
		if len(rest) < 4 {
			return errCutShort
		}
		c.TTL = int(int32(binary.BigEndian.Uint32(rest)))
		rest = rest[4:]
		yield(&c)
	}
	return err
}
