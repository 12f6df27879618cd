package load

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/pierrec/lz4/v4"
	"golang.org/x/sync/errgroup"
)

const chunkBytes = 64 << 10 // what JanusGraph's tables compress at a time

// machineLimit is the time for the work that no loader of this format can avoid.
type machineLimit struct {
	ReadSeconds  float64 `json:"read_seconds"`
	WriteSeconds float64 `json:"write_seconds"` // compressing and writing at once
}

// measureLimit reads the input, then compresses and writes as many bytes as the load did.
func (on trial) measureLimit(ctx context.Context, load result) (limit machineLimit, err error) {
	if _, err := on.AwaitIdle(ctx); err != nil {
		return limit, err
	}
	start := time.Now()
	buffer := make([]byte, 64*chunkBytes)
	var heads []byte // text from both files stands in for the cells
	for _, path := range []string{on.data.files.Points, on.data.files.Edges} {
		heads, err = readAll(path, buffer, heads)
		if err != nil {
			return limit, err
		}
	}
	limit.ReadSeconds = time.Since(start).Seconds()

	path := filepath.Join(on.dir, "limit")
	defer os.Remove(path)
	start = time.Now()
	var group errgroup.Group
	group.Go(func() error { return writeDurably(path, heads, load.BytesWritten) })
	for range runtime.NumCPU() {
		group.Go(func() error { return compress(heads, load.PlainBytes/int64(runtime.NumCPU())) })
	}
	err = group.Wait()
	limit.WriteSeconds = time.Since(start).Seconds()
	return limit, err
}

// readAll reads a file to its end through buffer, and appends the first bufferful to heads.
func readAll(path string, buffer, heads []byte) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	n, err := file.Read(buffer)
	heads = append(heads, buffer[:n]...)
	for err == nil {
		_, err = file.Read(buffer)
	}
	if err != io.EOF {
		return nil, err
	}
	return heads, nil
}

func compress(text []byte, total int64) error {
	var compressor lz4.Compressor
	out := make([]byte, lz4.CompressBlockBound(chunkBytes))
	for total > 0 {
		for chunk := range slices.Chunk(text[:min(total, int64(len(text)))], chunkBytes) {
			if _, err := compressor.CompressBlock(chunk, out); err != nil {
				return err
			}
			total -= int64(len(chunk))
		}
	}
	return nil
}

func writeDurably(path string, text []byte, total int64) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	for n := 0; total > 0 && err == nil; total -= int64(n) {
		n, err = file.Write(text[:min(total, int64(len(text)))])
	}
	return errors.Join(err, file.Sync(), file.Close())
}
