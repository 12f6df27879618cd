package load

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"jgload/internal/directio"
)

// machineLimit is what the machine allows a load, whatever the loader does.
type machineLimit struct {
	Cores        int     `json:"cores"`
	WriteSeconds float64 `json:"write_seconds"` // for as many bytes as the SSTables take, with no other work
	Way          string  `json:"way"`           // the fastest of waysToWrite, or of the ways to post documents
}

type wayToWrite struct {
	title  string
	files  int64
	direct bool
}

var waysToWrite = []wayToWrite{
	{"one file, through the page cache", 1, false},
	{"one file, past the page cache", 1, true},
	{"four files at once, past the page cache", 4, true},
}

// measureLimit writes and syncs a number of bytes in each way, and keeps the fastest.
func (on trial) measureLimit(ctx context.Context, size int64) (machineLimit, error) {
	limit := machineLimit{Cores: runtime.NumCPU()}
	block := directio.Buffer(4 * mebibyte)[:4*mebibyte]
	rand.Read(block) // a disk may take a short cut with zeros
	for _, way := range waysToWrite {
		if _, err := on.AwaitIdle(ctx); err != nil {
			return limit, err
		}
		seconds, err := way.time(filepath.Join(on.dir, "limit"), block, size)
		if err != nil {
			return limit, err
		}
		if limit.Way == "" || seconds < limit.WriteSeconds {
			limit.WriteSeconds, limit.Way = seconds, way.title
		}
	}
	return limit, nil
}

func (w wayToWrite) time(dir string, block []byte, size int64) (seconds float64, err error) {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	start := time.Now()
	var group errgroup.Group
	for i := range w.files {
		group.Go(func() error {
			return w.write(filepath.Join(dir, fmt.Sprint(i)), block, size/w.files&^(directio.Alignment-1))
		})
	}
	err = group.Wait()
	return time.Since(start).Seconds(), err
}

func (w wayToWrite) write(path string, block []byte, size int64) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	directio.Set(file, w.direct)
	for n := 0; size > 0 && err == nil; size -= int64(n) {
		n, err = file.Write(block[:min(size, int64(len(block)))])
	}
	return errors.Join(err, file.Sync(), file.Close())
}
