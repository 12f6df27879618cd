package export

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"

	"jgload/internal/archive"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/store"
)

// Output is where a graph goes.
type Output struct {
	Folder *archive.Folder
	Server store.Reference // spells shapes
	// Notice hears once of each kind of thing that the format cannot hold.
	Notice func(string)
}

// Formats are the ways to write a Graph, by name. Each uses it up, and counts records as progress.
var Formats = map[string]func(context.Context, *Graph, Output) error{
	archive.Native: format((*writer).native),
	"graphson":     format((*writer).graphSON),
	"neo4j":        format((*writer).neo4j),
	"neptune":      format((*writer).neptune),
}

type writer struct {
	*Graph
	Output
	said sync.Map
}

func format(write func(*writer, context.Context) error) func(context.Context, *Graph, Output) error {
	return func(ctx context.Context, g *Graph, out Output) error {
		return write(&writer{Graph: g, Output: out}, ctx)
	}
}

func (w *writer) noticeOnce(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if _, said := w.said.LoadOrStore(text, true); !said {
		w.Notice(text)
	}
}

// parts writes a file for each stream that has records, and at least one of each kind.
func (w *writer) parts(ctx context.Context, extension string, write func(context.Context, *bufio.Writer, *elements, *spill.Reader) error) error {
	return w.space.Each(ctx, 2*w.space.Workers, func(ctx context.Context, _, i int) error {
		e, name, lane := &w.edges, "edges", i%w.space.Workers
		if i >= w.space.Workers {
			e, name = &w.vertices, "vertices"
		}
		if lane > 0 && e.streams[lane].Records() == 0 {
			return nil
		}
		return w.Folder.Add(fmt.Sprintf("%s/%s-%03d%s", archive.DataDir, name, lane, extension), func(out *bufio.Writer) error {
			return write(ctx, out, e, e.streams[lane].Drain())
		})
	})
}

func (w *writer) native(ctx context.Context) error {
	return w.parts(ctx, ".zst", func(ctx context.Context, file *bufio.Writer, e *elements, in *spill.Reader) error {
		out, err := zstd.NewWriter(file, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
		if err != nil {
			return err
		}
		var field []byte
		return cmp.Or(json.NewEncoder(out).Encode(e.Header), w.each(ctx, e, in, func(_ *archive.Record, record []byte) error {
			field = janus.AppendField(field[:0], record)
			_, err := out.Write(field)
			return err
		}), out.Close())
	})
}
