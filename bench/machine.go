package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/pierrec/lz4/v4"
	"golang.org/x/sync/errgroup"

	"jgload/bench/internal/cores"
)

const chunkBytes = 64 << 10 // what JanusGraph's tables compress at a time

// setup is what the runs of one invocation have in common.
type setup struct {
	Started   time.Time `json:"started"`
	Hardware  string    `json:"hardware"`
	Binary    string    `json:"binary"` // start of its SHA-256
	Settings  string    `json:"settings"`
	Baselines string    `json:"baselines"`
}

func describeSetup(opt options) (setup, error) {
	binary, err := os.ReadFile(opt.jgload)
	if err != nil {
		return setup{}, fmt.Errorf("%w; run `make bench`, or name the binary with --jgload", err)
	}
	return setup{
		Started: time.Now().UTC(),
		Hardware: fmt.Sprintf("%d cores of %s, %s of memory, %s/%s", runtime.NumCPU(), procField("cpuinfo", "model name"),
			byteSize(float64(kibibytes(procField("meminfo", "MemTotal")))), runtime.GOOS, runtime.GOARCH),
		Binary:   fmt.Sprintf("%.6x", sha256.Sum256(binary)),
		Settings: strings.Join(slices.Concat(tunedSettings, opt.graphSettings), " "),
		Baselines: fmt.Sprintf("embedded with %d threads and %d lines a transaction, Gremlin with %d threads and %d lines a request, `%s`",
			opt.embedded.threads, opt.embedded.linesPerTx, opt.gremlin.threads, opt.gremlin.linesPerTx, opt.jvmFlags),
	}, nil
}

// waitUntilIdle waits until nothing is left to write back or compact and the cores rest. It reports whether that
// came about within the limit.
func waitUntilIdle(ctx context.Context, s *store, limit time.Duration) (bool, error) {
	syscall.Sync()
	for deadline := time.Now().Add(limit); time.Now().Before(deadline); {
		state, err := s.state(ctx)
		if err != nil {
			return false, err
		}
		if resting, err := cores.Rest(); err != nil || resting && state.PendingCompactions == 0 {
			return resting, err
		}
	}
	return false, nil
}

// machineLimit is the time for the work that no loader of this format can avoid.
type machineLimit struct {
	ReadSeconds  float64 `json:"read_seconds"`
	WriteSeconds float64 `json:"write_seconds"` // compressing and writing at once
}

// measureLimit reads the input, then compresses and writes as many bytes as the load did.
func (r *runner) measureLimit(ctx context.Context, s *store, data dataSet, load result) (limit machineLimit, err error) {
	if _, err := waitUntilIdle(ctx, s, r.opt.settle); err != nil {
		return limit, err
	}
	start := time.Now()
	buffer := make([]byte, 64*chunkBytes)
	var heads []byte // text from both files stands in for the cells
	for _, path := range []string{data.files.Points, data.files.Edges} {
		if heads, err = readAll(path, buffer, heads); err != nil {
			return limit, err
		}
	}
	limit.ReadSeconds = time.Since(start).Seconds()

	path := filepath.Join(r.dir, "limit")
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
