package loader

import (
	"fmt"
	"os"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"jgload/internal/janus"
	"jgload/internal/work"
)

// What the rows of the shuffle take beside their values, and what a cell takes more in an SSTable. They are typical,
// not bounds.
const (
	vertexRowSize  = 12
	relationSize   = 8
	edgeSize       = 42
	indexEntrySize = 22
	fileGrowth     = 1.45
)

// tableSizes estimates the shuffle's rows for each table.
func (j *job) tableSizes() (sizes [janus.Tables]int64) {
	vertices, edges, s := int64(j.keys.Vertices)+j.keys.Updates, j.edges.Counts.Created+j.edges.Updates, j.spool
	copies := 0
	for _, label := range j.mapping.EdgeLabels.List {
		if label.Used() && label.Edge != nil {
			copies = max(copies, len(label.Edge.Copies))
		}
	}
	values := s.VertexBytes * min(vertices, s.VertexRecords) / max(s.VertexRecords, 1)
	sizes[janus.EdgeStore] = vertices*vertexRowSize + int64(j.keys.Relations)*relationSize + values + (edges*edgeSize+2*s.EdgeBytes)*int64(1+copies)

	entrySize := indexEntrySize + s.VertexBytes/max(s.VertexProperties, 1)
	for _, slot := range j.mapping.Slots {
		if slot.Key == nil && slot.Space != nil && slot.Used() {
			sizes[janus.GraphIndex] += vertices * entrySize / int64(len(j.mapping.Keys))
		}
		if slot.Key == nil || !slot.Used() {
			continue
		}
		shares := int64(1)
		if slot.Space != nil {
			shares = int64(len(j.mapping.Keys))
		}
		for _, ix := range slot.Key.Indexes {
			if ix.Fields[0] == slot.Key && ix.On == janus.OnVertex {
				sizes[janus.GraphIndex] += vertices * entrySize / shares
			} else if ix.Fields[0] == slot.Key {
				sizes[janus.GraphIndex] += edges * 2 * entrySize
			}
		}
	}
	return sizes
}

func freeDisk(dir string) (int64, bool) {
	var stat unix.Statfs_t
	err := unix.Statfs(dir, &stat)
	return int64(stat.Bavail) * int64(stat.Bsize), err == nil
}

func formatBytes(n int64) string { return humanize.IBytes(uint64(n)) }

// warnOfDisk guesses from the files' sizes alone, so it can speak before any work is done, but cannot refuse.
func (j *job) warnOfDisk() {
	var need int64
	for _, file := range j.mapping.Files {
		if need += 3 * file.PlainSize; file.Edges {
			need += file.PlainSize
		}
	}
	if free, known := freeDisk(j.opt.TempDir); known && (need > j.opt.Memory || need > free) {
		j.notice(fmt.Sprintf("the job needs roughly %s of disk in %s, which has %s free", formatBytes(need), j.opt.TempDir, formatBytes(free)))
	}
}

// checkDisk refuses a job that would run out of disk halfway through its writes. Files replace the shuffle's rows as they
// are written, and leave the folder when they are delivered.
func (j *job) checkDisk() error {
	sizes := j.tableSizes()
	rows := (sizes[janus.EdgeStore] + sizes[janus.GraphIndex]) / int64(j.opt.Shards)
	spooled, _ := j.space.Disk()
	needs := map[string]int64{j.opt.TempDir: rows - j.opt.Memory/3 - spooled}
	if j.route.engine == engineSSTable && !j.opt.DryRun {
		if err := os.MkdirAll(j.opt.SSTableDir, 0o700); err != nil {
			return work.Refuse("--sstable-dir: %v", err)
		}
		files := int64(fileGrowth * float64(rows))
		if j.route.delivery == deliverStream {
			files = min(files, 2*int64(j.space.Workers)*maxPartSize)
		}
		needs[j.opt.SSTableDir] = max(needs[j.opt.SSTableDir], files-spooled)
	}
	for dir, need := range needs {
		if free, known := freeDisk(dir); known && need > free && j.entry.State == "" {
			return work.Refuse("the job needs about %s more disk in %s, which has %s free; make room, or choose another --temp-dir or --sstable-dir",
				formatBytes(need), dir, formatBytes(free))
		}
	}
	return nil
}
