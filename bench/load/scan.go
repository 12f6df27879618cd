package load

import (
	"context"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"jgload/bench/harness"
	"jgload/internal/local"
)

// scannedCells is the line that sstablemetadata prints of its own scan. Its totalColumnsSet only repeats what the file's writer said.
var scannedCells = regexp.MustCompile(`(?m)^Cells: (\d+)$`)

// fileCounter has Cassandra's `sstablemetadata --scan` decode every cell of the node's files, which is far quicker than CQL.
// It does not merge them, so it is for graphs whose cells were each written once. A streamed load writes the schema's again.
func fileCounter(node harness.Node) counter {
	return func(ctx context.Context) (counts cellCounts, err error) {
		err = node.WithSnapshot(ctx, func(filesOf func(string) []string) (err error) {
			counts.edgestore, err = scanFiles(ctx, filesOf("edgestore"))
			if err != nil {
				return err
			}
			counts.graphindex, err = scanFiles(ctx, filesOf("graphindex"))
			return err
		})
		return counts, err
	}
}

// scanFiles deals the files out to a JVM for each core, and returns the number of their cells.
func scanFiles(ctx context.Context, files []string) (int64, error) {
	home, err := local.DefaultHome()
	if err != nil {
		return 0, err
	}
	java, flags, err := local.CassandraTool(ctx, home)
	if err != nil {
		return 0, err
	}
	args := append(flags, "-XX:+UseSerialGC", "-Xmx2g", "org.apache.cassandra.tools.SSTableMetadataViewer", "--scan")
	shares := make([][]string, min(len(files), runtime.NumCPU()))
	for i, file := range files {
		shares[i%len(shares)] = append(shares[i%len(shares)], file)
	}
	var total atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for _, share := range shares {
		group.Go(func() error {
			scan := harness.NewCommand(ctx, java, slices.Concat(args, share)...)
			if err := scan.Run(); err != nil {
				return err
			}
			lines := scannedCells.FindAllStringSubmatch(scan.Output(), -1)
			if len(lines) != len(share) {
				return fmt.Errorf("sstablemetadata counted %d of the files %q", len(lines), share)
			}
			for _, line := range lines {
				cells, _ := strconv.ParseInt(line[1], 10, 64) // they are digits
				total.Add(cells)
			}
			return nil
		})
	}
	err = group.Wait()
	return total.Load(), err
}
