package generate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math/bits"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"
)

// MaxParts keeps part numbers at five digits, so that they sort by name.
const MaxParts = 100_000

// Work is cut into pieces of about a megabyte. The cuts depend on the graph alone, so the bytes do too.
const (
	pointsPerPiece = 4096
	itemsPerPiece  = 32768 // edges, and the lines of an adjacency list
)

// Layout is how a graph is stored. The zero value is two plain lists, written by all cores.
type Layout struct {
	Format   Format
	Parts    int  // above 1, the vertices and the edges are each a folder of this many files
	Compress bool // gzip; the names of files end in .gz
	Workers  int
}

// Check fills in the defaults, or says which choice is wrong.
func (l *Layout) Check() error {
	if l.Workers < 1 {
		l.Workers = runtime.GOMAXPROCS(0)
	}
	if l.Format == Parquet && l.Compress {
		return errors.New("--compress is for text, and --format parquet is compressed already")
	}
	return choose("--format", &l.Format, Lists, CSV, Parquet, Neo4j, Neptune)
}

// contents is what a model gives to be stored.
type contents struct {
	lists           Files // the names in the format Lists
	schema          []byte
	vertices, edges table
}

// A table is the vertices or the edges. Its parts are ranges of the numbers up to size, and are asked for in order.
type table struct {
	columns []column
	size    int64
	pieces  func(from, to int64) iter.Seq[piece]
	err     func() error // if set, it tells whether the pieces so far were right
}

// A piece appends its share of a file's text to a buffer.
type piece func([]byte) []byte

// filesIn returns the paths in a folder of a model whose lists have these names.
func (l Layout) filesIn(dir string, lists Files) Files {
	names := csvNames
	switch l.Format {
	case "", Lists:
		names = lists
	case Parquet:
		names = parquetNames
	}
	if l.Compress && l.Parts <= 1 {
		return names.in(dir, ".gz")
	}
	return names.in(dir, "")
}

func store(ctx context.Context, dir string, layout Layout, graph contents) (Files, error) {
	if err := layout.Check(); err != nil {
		return Files{}, err
	}
	files := layout.filesIn(dir, graph.lists)
	if err := makeRoom(dir, files); err != nil {
		return Files{}, err
	}
	receipt, err := os.Create(filepath.Join(dir, receiptName))
	if err != nil {
		return Files{}, err
	}
	err = writeGraph(ctx, receipt, files, layout, graph)
	err = errors.Join(err, receipt.Close())
	if err != nil {
		// Half a graph would load as a smaller one.
		if written, unknown := findEarlier(dir); unknown == nil {
			err = errors.Join(err, remove(dir, written))
		}
		return Files{}, err
	}
	return files, nil
}

// writeGraph writes the schema last, so that a folder with one is whole.
func writeGraph(ctx context.Context, receipt *os.File, files Files, layout Layout, graph contents) error {
	err := withReceipt(receipt, files.Points, func() error { return writeParts(ctx, files.Points, layout, graph.vertices) })
	if err != nil {
		return err
	}
	err = withReceipt(receipt, files.Edges, func() error { return writeParts(ctx, files.Edges, layout, graph.edges) })
	if err != nil {
		return err
	}
	return withReceipt(receipt, files.Schema, func() error { return os.WriteFile(files.Schema, graph.schema, 0o666) })
}

func writeParts(ctx context.Context, path string, layout Layout, t table) error {
	if layout.Parts <= 1 {
		return writeFile(ctx, path, layout, t, 0, t.size)
	}
	if err := os.Mkdir(path, 0o777); err != nil {
		return err
	}
	parts := int64(layout.Parts)
	for p := range parts {
		name := filepath.Join(path, fmt.Sprintf("part-%05d", p))
		if layout.Compress {
			name += ".gz"
		}
		if err := writeFile(ctx, name, layout, t, share(t.size, p, parts), share(t.size, p+1, parts)); err != nil {
			return err
		}
	}
	return nil
}

// share is total * n / of, without overflow.
func share(total, n, of int64) int64 {
	high, low := bits.Mul64(uint64(total), uint64(n))
	quotient, _ := bits.Div64(high, low, uint64(of))
	return int64(quotient)
}

// linePieces gives a line to each vertex of a range.
func linePieces(from, to int64, appendLine func(b []byte, i int64) []byte) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for first := from; first < to; first += pointsPerPiece {
			lines := func(b []byte) []byte {
				for i := first; i < min(first+pointsPerPiece, to); i++ {
					b = append(appendLine(b, i), '\n')
				}
				return b
			}
			if !yield(lines) {
				return
			}
		}
	}
}

func writeFile(ctx context.Context, path string, layout Layout, t table, from, to int64) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	e, err := newEncoder(file, layout, t.columns)
	if err == nil {
		err = encode(ctx, e, layout.Workers, t.pieces(from, to))
	}
	if err == nil && t.err != nil {
		err = t.err()
	}
	return errors.Join(err, file.Close())
}

// buffer holds one piece, as text and in the form that its encoder gives it.
type buffer struct {
	text    []byte
	gzip    *gzip.Writer
	packed  []byte
	columns [][]parquet.Value
}

var buffers = sync.Pool{New: func() any { return new(buffer) }}

// encode prepares pieces in parallel. Each waits for the one before it to be written, then writes itself.
func encode(ctx context.Context, e encoder, workers int, pieces iter.Seq[piece]) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(workers + 1) // one is usually writing
	previous := make(chan struct{})
	close(previous)
	for render := range pieces {
		if groupCtx.Err() != nil {
			break
		}
		turn, written := previous, make(chan struct{})
		previous = written
		group.Go(func() error {
			b := buffers.Get().(*buffer)
			defer buffers.Put(b)
			b.text = render(b.text[:0])
			if err := e.prepare(b); err != nil {
				return err
			}
			select {
			case <-turn:
			case <-groupCtx.Done():
				return groupCtx.Err()
			}
			if err := e.write(b); err != nil {
				return err
			}
			close(written)
			return nil
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return err
	}
	return e.finish()
}
