package generate

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// Format is the kind of the data files.
type Format string

// The formats. All but Lists have a table of vertices, and one with an edge in each row.
const (
	Lists   Format = "lists" // no header: points and an adjacency list, or for RMAT a vertex list and an edge list
	CSV     Format = "csv"
	Parquet Format = "parquet"
	Neo4j   Format = "neo4j"   // CSV with the headers of neo4j-admin
	Neptune Format = "neptune" // CSV with Neptune's headers, and an id for each edge
)

// needsLabel reports whether the format's own loader wants a label on each edge.
func (f Format) needsLabel() bool { return f == Neo4j || f == Neptune }

// header returns the first line of a table in text.
func (f Format) header(columns []column) []byte {
	if f == Lists {
		return nil
	}
	roles := map[Format]map[string]string{
		Neo4j:   {"id": ":ID", "label": ":LABEL", "source": ":START_ID", "target": ":END_ID"},
		Neptune: {"id": "~id", "label": "~label", "source": "~id,~from", "target": "~to"},
	}[f]
	if f == Neo4j && columns[0].name == "source" {
		roles["label"] = ":TYPE"
	}
	types := map[string]string{"Integer": ":int", "Long": ":long", "Double": ":double"}
	var names []string
	for _, c := range columns {
		switch {
		case f == CSV:
			names = append(names, c.name)
		case roles[c.name] != "":
			names = append(names, roles[c.name])
		default:
			names = append(names, c.name+types[c.javaType])
		}
	}
	return []byte(strings.Join(names, ",") + "\n")
}

// An encoder turns the text of pieces into a file. Any number of goroutines may prepare buffers, but one at a time writes.
type encoder interface {
	prepare(*buffer) error
	write(*buffer) error
	finish() error
}

func newEncoder(file io.Writer, layout Layout, columns []column) (encoder, error) {
	if layout.Format == Parquet {
		return newParquetEncoder(file, columns), nil
	}
	e := textEncoder{file, layout.Compress}
	header := &buffer{text: layout.Format.header(columns)}
	if header.text == nil {
		return e, nil
	}
	if err := e.prepare(header); err != nil {
		return nil, err
	}
	return e, e.write(header)
}

// textEncoder compresses each piece to a gzip member of its own, if at all. Readers join them.
type textEncoder struct {
	file     io.Writer
	compress bool
}

func (e textEncoder) prepare(b *buffer) error {
	if !e.compress {
		return nil
	}
	if b.gzip == nil {
		b.gzip, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed) // fails only for a bad level
	}
	packed := bytes.NewBuffer(b.packed[:0])
	b.gzip.Reset(packed)
	_, err := b.gzip.Write(b.text)
	err = errors.Join(err, b.gzip.Close())
	b.packed = packed.Bytes()
	return err
}

func (e textEncoder) write(b *buffer) error {
	data := b.text
	if e.compress {
		data = b.packed
	}
	_, err := e.file.Write(data)
	return err
}

func (textEncoder) finish() error { return nil }
