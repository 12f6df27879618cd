package generate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/errgroup"
)

// MaxParts keeps part numbers at five digits, so that they sort by name.
const MaxParts = 100_000

// Work is cut into pieces of about a megabyte. The cuts depend on the graph alone, so the bytes do too.
const (
	pointsPerPiece = 4096
	itemsPerPiece  = 32768 // lines and edges of an adjacency list
)

// Layout is how a graph is stored. The zero value is two plain files, written by all cores.
type Layout struct {
	Parts    int  // above 1, point.v and edge.e are folders of this many files
	Compress bool // gzip; the names of files end in .gz
	Workers  int
}

// Files holds the paths that a load takes as --schema, --points and --adjacency.
type Files struct{ Schema, Points, Edges string }

// Find returns the files of a folder that holds what Write stores, and nothing else.
func Find(dir string) (files Files, found bool) {
	entries, _ := os.ReadDir(dir) // a path that cannot be read is reported by whoever loads it
	var names []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	for _, suffix := range []string{"", ".gz"} {
		if slices.Equal(names, []string{"edge.e" + suffix, "point.v" + suffix, "schema.yaml"}) {
			return Files{filepath.Join(dir, names[2]), filepath.Join(dir, names[1]), filepath.Join(dir, names[0])}, true
		}
	}
	return Files{}, false
}

// A piece appends its share of a file to a buffer.
type piece func([]byte) []byte

// Write stores the graph in dir, replacing one of the same names.
func (g *Graph) Write(ctx context.Context, dir string, layout Layout) (Files, error) {
	files := Files{filepath.Join(dir, "schema.yaml"), filepath.Join(dir, "point.v"), filepath.Join(dir, "edge.e")}
	if layout.Compress && layout.Parts <= 1 {
		files.Points += ".gz"
		files.Edges += ".gz"
	}
	if layout.Workers < 1 {
		layout.Workers = runtime.GOMAXPROCS(0)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return Files{}, err
	}
	if err := g.writeParts(ctx, files.Points, layout, g.pointPieces); err != nil {
		return Files{}, err
	}
	if err := g.writeParts(ctx, files.Edges, layout, g.edgePieces); err != nil {
		return Files{}, err
	}
	return files, os.WriteFile(files.Schema, g.schemaFile(), 0o666)
}

func (g *Graph) writeParts(ctx context.Context, path string, layout Layout, pieces func(from, to int64) iter.Seq[piece]) error {
	if err := removeEarlier(path); err != nil {
		return fmt.Errorf("%w; move it, or choose another --out", err)
	}
	if layout.Parts <= 1 {
		return writeFile(ctx, path, layout, pieces(0, g.opt.Vertices))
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
		if err := writeFile(ctx, name, layout, pieces(g.opt.Vertices*p/parts, g.opt.Vertices*(p+1)/parts)); err != nil {
			return err
		}
	}
	return nil
}

var partName = regexp.MustCompile(`^part-\d{5}(\.gz)?$`)

// removeEarlier clears path, since a part left from a larger run would be loaded with the new ones. It refuses a
// folder that holds anything but parts.
func removeEarlier(path string) error {
	entries, _ := os.ReadDir(path) // a file or a missing path has none
	for _, entry := range entries {
		if entry.IsDir() || !partName.MatchString(entry.Name()) {
			return &fs.PathError{Op: "replace", Path: path, Err: fmt.Errorf("%q is not a generated part", entry.Name())}
		}
	}
	return os.RemoveAll(path)
}

func (g *Graph) pointPieces(from, to int64) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for first := from; first < to; first += pointsPerPiece {
			lines := func(b []byte) []byte {
				for i := first; i < min(first+pointsPerPiece, to); i++ {
					b = append(g.appendPoint(b, i), '\n')
				}
				return b
			}
			if !yield(lines) {
				return
			}
		}
	}
}

// position is a place in an adjacency list: before the given edge of a vertex, or before its line if that is 0.
type position struct{ vertex, edge int64 }

// edgePieces cuts inside lines too, so that a vertex with millions of edges needs no more memory than any other.
func (g *Graph) edgePieces(from, to int64) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for start := (position{vertex: from}); start.vertex < to; {
			end := start
			for room := int64(itemsPerPiece); room > 0 && end.vertex < to; {
				left := g.OutDegree(end.vertex) - end.edge
				if left > room {
					end.edge += room
					break
				}
				room -= left + 1
				end = position{vertex: end.vertex + 1}
			}
			if !yield(g.edgePiece(start, end)) {
				return
			}
			start = end
		}
	}
}

func (g *Graph) edgePiece(start, end position) piece {
	return func(b []byte) []byte {
		at := start
		for ; at.vertex < end.vertex; at = (position{vertex: at.vertex + 1}) {
			b = append(g.appendAdjacency(b, at.vertex, at.edge, g.OutDegree(at.vertex)), '\n')
		}
		if at.edge < end.edge {
			b = g.appendAdjacency(b, at.vertex, at.edge, end.edge)
		}
		return b
	}
}

// writeFile renders pieces in parallel. Each waits for the one before it to be written, then writes itself.
func writeFile(ctx context.Context, path string, layout Layout, pieces iter.Seq[piece]) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(layout.Workers + 1) // one is usually writing
	previous := make(chan struct{})
	close(previous)
	for render := range pieces {
		if groupCtx.Err() != nil {
			break
		}
		turn, written := previous, make(chan struct{})
		previous = written
		group.Go(func() error {
			r := renderers.Get().(*renderer)
			defer renderers.Put(r)
			data, err := r.render(render, layout.Compress)
			if err != nil {
				return err
			}
			select {
			case <-turn:
			case <-groupCtx.Done():
				return groupCtx.Err()
			}
			if _, err := file.Write(data); err != nil {
				return err
			}
			close(written)
			return nil
		})
	}
	err = group.Wait()
	if err == nil {
		err = ctx.Err()
	}
	err = errors.Join(err, file.Close())
	if err != nil {
		os.Remove(path) // half a file would load as a smaller graph
	}
	return err
}

// renderer holds the buffers for one piece.
type renderer struct {
	text   []byte
	packed bytes.Buffer
	gzip   *gzip.Writer
}

var renderers = sync.Pool{New: func() any {
	w, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // fails only for a bad level
	return &renderer{gzip: w}
}}

// render returns a piece's bytes. Compressed, each is a gzip member, and readers join them.
func (r *renderer) render(p piece, compress bool) ([]byte, error) {
	r.text = p(r.text[:0])
	if !compress {
		return r.text, nil
	}
	r.packed.Reset()
	r.gzip.Reset(&r.packed)
	_, err := r.gzip.Write(r.text)
	err = errors.Join(err, r.gzip.Close())
	return r.packed.Bytes(), err
}
