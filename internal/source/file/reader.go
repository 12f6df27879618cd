package file

import (
	"context"

	"io"

	"jgload/internal/format"
)

const defaultChunkSize = 1 << 20

// Reader cuts a file into chunks. Only Offset may be called concurrently with its other methods.
type Reader struct {
	stream *stream
	plan   *format.Plan
	chunks interface{ next(c *format.Chunk) error }
	stop   func()
	notes  format.Notes
}

// Open starts reading the records. It may be called again, and gives the same chunks each time.
func (f *File) Open(ctx context.Context) (*Reader, error) {
	s, err := f.openStream(ctx)
	if err != nil {
		return nil, err
	}
	size := defaultChunkSize
	if f.options.ChunkSize > 0 {
		size = min(f.options.ChunkSize, format.MaxRecordSize)
	}
	r := &Reader{stream: s, plan: f.plan(), stop: func() {}, notes: format.Notes{Path: f.Path}}
	switch grammar := f.layout.Grammar.(type) {
	case format.Cutter:
		body := f.layout.Body
		text := &textChunks{path: f.Path, stream: s, cutter: grammar, size: size, lineEnd: body.LineEnd, line: body.Start.Line}
		r.chunks = text
		if grammar, ok := grammar.(format.Tallied); ok {
			tallied := &talliedChunks{text: text, tally: grammar.NewTally(), notes: &r.notes}
			r.chunks, r.stop = tallied, tallied.close
		}
	case format.Decoder:
		r.chunks, r.stop = newItemChunks(size, func(emit func([]byte) bool) error { return grammar.Decode(s.text, emit) })
	case format.StoredDecoder:
		r.chunks, r.stop = newItemChunks(size, func(emit func([]byte) bool) error { return decodeStored(grammar, s, emit) })
	}
	return r, nil
}

// EachRecord yields all records in order, on the caller's goroutine.
func (f *File) EachRecord(ctx context.Context, yield func(*format.Record)) error {
	reader, err := f.Open(ctx)
	if err != nil {
		return err
	}
	defer reader.Close()
	var chunk format.Chunk
	for ctx.Err() == nil {
		err := reader.Next(&chunk)
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		chunk.Parse(yield)
	}
	return context.Cause(ctx)
}

func (f *File) openStream(ctx context.Context) (*stream, error) {
	if _, ok := f.layout.Grammar.(format.StoredDecoder); ok {
		return openStored(ctx, f.object)
	}
	return openText(ctx, f.object, f.layout.Body, f.needsLineEnd)
}

// Next fills c with the next records' text, reusing its buffer. It returns io.EOF after the last chunk.
func (r *Reader) Next(c *format.Chunk) error {
	c.Plan = r.plan
	return r.chunks.next(c)
}

// Offset returns how many of the File's Size bytes have been read.
func (r *Reader) Offset() int64 { return r.stream.stored.n.Load() }

// Digest returns the XXH3-128 hash of the file's decompressed content, once Next has returned io.EOF.
// Of Parquet it covers the mapped columns.
func (r *Reader) Digest() [16]byte { return r.stream.hash.Sum128().Bytes() }

// Notices returns what only the whole file could show, once Next has returned io.EOF.
func (r *Reader) Notices() []string { return r.notes.Notices }

// Close closes the file. Chunks that were read stay valid.
func (r *Reader) Close() error {
	r.stop()
	return r.stream.Close()
}
