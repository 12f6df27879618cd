package sstable

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// The components of a file set.
const (
	dataFile = iota
	indexFile
	compressionFile
	statisticsFile
	filterFile
	summaryFile
	digestFile
	tocFile
	componentCount
)

var componentNames = [componentCount]string{
	"Data.db", "Index.db", "CompressionInfo.db", "Statistics.db", "Filter.db", "Summary.db", "Digest.crc32", "TOC.txt",
}

// Options describe a file set.
type Options struct {
	// Timestamp is the write time of every cell, in whatever unit the table's other writers use.
	Timestamp int64
	// DeletedAt makes it a set of deletions, and of nothing else. Cassandra counts gc_grace_seconds from then. Timestamp is the
	// earliest time that one may have.
	DeletedAt time.Time
	// ExpectedPartitions sizes the bloom filter. Too high a guess wastes 10 bits for each missing
	// partition; one too low makes reads of absent keys slower, but never wrong.
	ExpectedPartitions int
	// WriteBehind is how many writes of a component may be under way, by default one. Each holds about 1 MiB.
	WriteBehind int
	// Lean makes the writer take about 1 MiB in all, and not four, at the price of a copy into the page cache.
	Lean bool
}

// Info describes a finished file set.
type Info struct {
	// Base is the path that the components share, such as "dir/nb-7-big".
	Base       string      `json:"base"`
	Partitions int64       `json:"partitions"`
	Rows       int64       `json:"rows"`
	Bytes      int64       `json:"bytes"`       // of all components
	PlainBytes int64       `json:"plain_bytes"` // of Data.db before compression
	FirstToken int64       `json:"first_token"`
	LastToken  int64       `json:"last_token"`
	Components []Component `json:"components"`
}

// Component is one file of a set, as it was written.
type Component struct {
	Name  string `json:"name"` // such as "Data.db"
	Size  int64  `json:"size"`
	CRC32 uint32 `json:"crc32"`
}

// Create starts the file set nb-<generation>-big in dir, which must exist. Its files are private to
// the user. It never overwrites one, which might be a hard link to a node's live data.
func Create(dir string, generation int, opt Options) (*Writer, error) {
	if generation < 0 {
		return nil, fmt.Errorf("sstable: negative generation %d", generation)
	}
	w := newWriter(opt.Timestamp, filterWords(opt.ExpectedPartitions), opt.Lean)
	if !opt.DeletedAt.IsZero() {
		w.stats.deletedAt = uint32(opt.DeletedAt.Unix())
	}
	w.base = filepath.Join(dir, fmt.Sprintf("nb-%d-big", generation))
	for i, name := range componentNames {
		file, err := os.OpenFile(w.base+"-"+name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			w.Abort()
			return nil, err
		}
		w.outputs[i].file, w.outputs[i].maxPending = file, max(opt.WriteBehind, 1)
	}
	return w, nil
}

// Close finishes the file set, which is durable only after Info.Sync. If it fails, no file is left. Cassandra cannot
// open a set without partitions, so that too leaves no file, and gives the zero Info.
func (w *Writer) Close() (Info, error) {
	defer w.Abort()
	info, err := w.finish()
	if err != nil || info.Partitions == 0 {
		return Info{}, err
	}
	for _, out := range w.outputs {
		if err := out.file.Close(); err != nil {
			return Info{}, err
		}
	}
	w.outputs = [componentCount]output{}
	return info, nil
}

// Sync makes the set, now in dir, outlast a power cut.
func (info Info) Sync(dir string) error {
	var syncs errgroup.Group // at once, so that they share a commit of the file system's journal
	syncs.Go(func() error { return syncPath(dir) })
	for _, component := range info.Components {
		syncs.Go(func() error { return syncPath(info.baseIn(dir) + "-" + component.Name) })
	}
	return syncs.Wait()
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

var errClosed = errors.New("sstable: the writer is closed")

// Abort removes an unfinished file set. After Close it does nothing, so it can be deferred.
func (w *Writer) Abort() {
	w.fail(errClosed)
	for i := range w.outputs {
		if file := w.outputs[i].file; file != nil {
			w.outputs[i].wait()
			file.Close()
			os.Remove(file.Name())
		}
	}
	w.outputs = [componentCount]output{}
}

// finish writes whatever is still owed to each component.
func (w *Writer) finish() (Info, error) {
	w.endPartition()
	if w.err != nil || w.stats.partitions == 0 {
		return Info{}, w.err
	}
	w.writeChunks(len(w.plain))
	data := &w.outputs[dataFile]
	data.flushRest()

	w.outputs[compressionFile].buf = w.compressor.encodeInfo()
	w.outputs[statisticsFile].buf = w.stats.encode(w.compressor.ratio())
	w.outputs[filterFile].buf = w.filter.encode()
	w.outputs[summaryFile].buf = w.summary.encode(w.firstKey, w.key)
	w.outputs[digestFile].buf = strconv.AppendUint(nil, uint64(data.sum.CRC32), 10)
	w.outputs[tocFile].buf = []byte(strings.Join(componentNames[:], "\n") + "\n")

	info := Info{
		Base: w.base, Partitions: w.stats.partitions, Rows: w.stats.rows,
		PlainBytes: w.compressor.plainSize, FirstToken: Token(w.firstKey), LastToken: w.token,
	}
	for i := range w.outputs {
		out := &w.outputs[i]
		out.flushRest()
		w.err = cmp.Or(w.err, out.err)
		out.sum.Name = componentNames[i]
		info.Components = append(info.Components, out.sum)
		info.Bytes += out.sum.Size
	}
	return info, w.err
}
