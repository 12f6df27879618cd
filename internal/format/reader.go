package format

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"

	"jgload/schema"
)

// Reader cuts a file into chunks. Only Offset may be called concurrently with its other methods.
type Reader struct {
	path      string
	source    *source
	layout    *layout
	chunkSize int
	line      int64  // of the start of carry
	carry     []byte // text that was read beyond the last cut
	resumed   bool   // the last cut was inside a record
	err       error  // from the source; reported once the text before it is used up

	// These run a decoder, if the grammar is one.
	nextItem func() ([]byte, bool)
	stop     func()
}

// layout is all that parsing needs, fixed at Open so that later changes to the File do not reach a running Reader.
type layout struct {
	dialect
	notation
	grammar    grammar
	keyType    schema.Type
	types      []schema.Type // by column
	keyTypes   []schema.Type // by KeyColumn
	edgeLabel  []byte
	undirected bool
}

// Open starts reading the records. It may be called again, and gives the same chunks each time.
func (f *File) Open(ctx context.Context) (*Reader, error) {
	l := &layout{dialect: f.dialect, notation: f.notation, grammar: f.grammar, keyType: orString(f.KeyType)}
	if f.options.EdgeLabel != "" {
		l.edgeLabel = []byte(f.options.EdgeLabel)
	}
	l.undirected = f.options.Undirected && (f.Format == EdgeList || f.Format == Adjacency)
	l.keyTypes = []schema.Type{l.keyType}
	for _, column := range f.Columns {
		l.keyTypes = append(l.keyTypes, orString(column.Type))
	}
	l.types = l.keyTypes[1:]
	open := f.openText
	if _, ok := f.grammar.(*parquetRows); ok {
		open = f.openStored
	}
	src, err := open(ctx)
	if err != nil {
		return nil, err
	}
	r := &Reader{path: f.Path, source: src, layout: l, chunkSize: chunkSize(f.options), line: f.start.line, stop: func() {}}
	if d, ok := f.grammar.(decoder); ok {
		r.nextItem, r.stop = iter.Pull(func(emit func([]byte) bool) { r.err = cmp.Or(d.decode(src, emit), io.EOF) })
	}
	return r, nil
}

func orString(t schema.Type) schema.Type {
	if t == schema.Untyped {
		return schema.String
	}
	return t
}

// Next fills c with the next records' text, reusing its buffer. It returns io.EOF after the last chunk.
func (r *Reader) Next(c *Chunk) error {
	if r.nextItem != nil {
		return r.nextItems(c)
	}
	text := append(c.text[:0], r.carry...)
	c.text = text[:0]
	grammar := r.layout.grammar.(cutter)
	for size := min(max(r.chunkSize, 2*len(text)), maxRecordSize); ; size = min(2*size, maxRecordSize) {
		if r.err == nil {
			text, r.err = r.source.fill(text, size)
		}
		n, resume := grammar.cut(text)
		if n == 0 {
			if r.err == nil && len(text) < maxRecordSize {
				continue
			}
			if err := r.checkLast(text); err != nil {
				r.carry = append(r.carry[:0], text...) // so that another call fails alike
				return err
			}
			n = len(text)
		}
		c.text, c.line, c.resumed, c.layout = text[:n], r.line, r.resumed, r.layout
		r.carry = append(append(r.carry[:0], resume...), text[n:]...)
		r.line += r.layout.countLines(c.text)
		r.resumed = resume != nil
		return nil
	}
}

func (r *Reader) nextItems(c *Chunk) error {
	for c.text, c.layout = c.text[:0], r.layout; len(c.text) < r.chunkSize; {
		item, more := r.nextItem()
		if !more {
			break
		}
		c.text = append(c.text, item...)
	}
	if len(c.text) == 0 {
		return r.err
	}
	return nil
}

// checkLast judges text that holds no whole record and cannot grow. It returns nil for a last line without a line end.
func (r *Reader) checkLast(text []byte) error {
	if r.err != nil && r.err != io.EOF {
		return readError(r.path, r.line, r.err)
	}
	if r.err == io.EOF {
		if err := r.source.pipe.check(r.layout.grammar, text); err != nil {
			return &Error{File: r.path, Line: r.line, Err: err}
		}
	}
	if len(text) == 0 {
		return io.EOF
	}
	err := r.layout.grammar.(cutter).checkEnd(text)
	if len(text) >= maxRecordSize {
		if err != nil {
			err = fmt.Errorf("%w within %d MiB, the limit for a record", err, maxRecordSize>>20)
		} else {
			err = fmt.Errorf("the record is longer than the limit of %d MiB", maxRecordSize>>20)
		}
	}
	if err != nil {
		return &Error{File: r.path, Line: r.line, Err: err}
	}
	return nil
}

// Offset returns how many of the File's Size bytes have been read.
func (r *Reader) Offset() int64 { return r.source.stored.n.Load() }

// Digest returns the XXH3-128 hash of the file's decompressed content, once Next has returned io.EOF.
// Of Parquet it covers the mapped columns.
func (r *Reader) Digest() [16]byte { return r.source.hash.Sum128().Bytes() }

// Close closes the file. Chunks that were read stay valid.
func (r *Reader) Close() error {
	r.stop()
	return r.source.close()
}
