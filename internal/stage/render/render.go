// Package render writes the elements that package extract took out of a graph as the files of an export, in any of its formats.
package render

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"

	"github.com/klauspost/compress/zstd"

	"jgload/internal/archive"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/stage/extract"
	"jgload/internal/work"
)

// blockSize is how many bytes a worker gathers before it writes them.
const blockSize = 256 << 10

// Graph is what is written.
type Graph struct {
	Vertices, Edges *extract.Elements
	// Keys are the properties that hold the users' keys, the best first. DefaultKey is where a load stores keys unless it is told.
	Keys       []string
	DefaultKey string
}

// Output is where it goes.
type Output struct {
	Folder *archive.Folder
	// Manifest gets the Layout of a format that has one.
	Manifest *archive.Manifest
	// BeginWriting is called by such a format once it has found the ids.
	BeginWriting func()
	// Notice hears once of each kind of thing that the format cannot hold.
	Notice func(string)
}

// Format writes a graph, which it uses up. It counts records as progress.
type Format func(context.Context, *work.Space, Graph, Output) error

// Formats has each by its name.
var Formats = map[string]Format{
	archive.Native: writeNative,
	"graphml":      writeGraphML,
	"csv":          writePlainCSV,
	"parquet":      writeParquet,
	"graphson":     writeGraphSON,
	"neo4j":        writeNeo4j,
	"neptune":      writeNeptune,
}

// HasKeysAsIDs reports whether a format calls vertices by the users' keys, rather than by JanusGraph's ids.
func HasKeysAsIDs(format string) bool {
	return format == "graphml" || format == "csv" || format == "parquet"
}

// keysInUse returns the keys that have a value on some vertex, edge or property.
func (g Graph) keysInUse() (keys []archive.Key) {
	for i, key := range g.Vertices.Keys {
		if key.Used || key.Meta || g.Edges.Keys[i].Used {
			keys = append(keys, key)
		}
	}
	return keys
}

// partWriter writes one stream of some elements.
type partWriter func(ctx context.Context, out *bufio.Writer, of *extract.Elements, in *spill.Reader) error

// writeParts writes a file for each stream that has records, and at least one of each kind.
func writeParts(ctx context.Context, space *work.Space, g Graph, folder *archive.Folder, extension string, write partWriter) error {
	kinds := []struct {
		name string
		*extract.Elements
	}{{"edges", g.Edges}, {"vertices", g.Vertices}}
	return space.Each(ctx, len(kinds)*space.Workers, func(ctx context.Context, _, i int) error {
		kind := kinds[i/space.Workers]
		lane := i % space.Workers
		if lane > 0 && kind.Streams[lane].Records() == 0 {
			return nil
		}
		return folder.Add(fmt.Sprintf("%s/%s-%03d%s", archive.DataDir, kind.name, lane, extension), func(out *bufio.Writer) error {
			return write(ctx, out, kind.Elements, kind.Streams[lane].Drain())
		})
	})
}

func writeNative(ctx context.Context, space *work.Space, g Graph, to Output) error {
	write := func(ctx context.Context, file *bufio.Writer, of *extract.Elements, in *spill.Reader) error {
		out, err := zstd.NewWriter(file,
			zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
		if err != nil {
			return err
		}
		if err := writeRecords(ctx, space, out, of, in); err != nil {
			return err
		}
		return out.Close()
	}
	return writeParts(ctx, space, g, to.Folder, ".zst", write)
}

func writeRecords(ctx context.Context, space *work.Space, out *zstd.Encoder, of *extract.Elements, in *spill.Reader) error {
	if err := json.NewEncoder(out).Encode(of.Header); err != nil {
		return err
	}
	block := make([]byte, 0, 2*blockSize)
	err := of.Records(ctx, space, in, func(record []byte) error {
		block = janus.AppendField(block, record)
		if len(block) < blockSize {
			return nil
		}
		_, err := out.Write(block)
		block = block[:0]
		return err
	})
	if err != nil {
		return err
	}
	_, err = out.Write(block)
	return err
}
