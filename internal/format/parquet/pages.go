package parquet

import (
	"bufio"
	"cmp"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"
)

// maxPageSize bounds what the library decompresses at once. DuckDB's pages have up to about 100 MiB.
const maxPageSize = 256 << 20

var errNegativeSize = errors.New("a page has a negative size")

// pageAbove returns the declared size of a column chunk's first page that is larger than limit, or 0. It reads only
// the pages' headers, and none if the whole chunk is within the limit.
func pageAbove(limit int64, file io.ReaderAt, chunk *meta.ColumnMetaData) (int64, error) {
	if chunk.TotalUncompressedSize <= limit {
		return 0, nil
	}
	section := io.NewSectionReader(file, cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset), chunk.TotalCompressedSize)
	for in, at := bufio.NewReader(section), int64(0); at < chunk.TotalCompressedSize; in.Reset(section) {
		var header meta.PageHeader
		err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(in)).Decode(&header)
		switch {
		case err != nil:
			return 0, err
		case int64(header.UncompressedPageSize) > limit:
			return int64(header.UncompressedPageSize), nil
		case header.CompressedPageSize < 0:
			return 0, errNegativeSize
		}
		at, err = section.Seek(int64(header.CompressedPageSize)-int64(in.Buffered()), io.SeekCurrent)
		if err != nil {
			return 0, err
		}
	}
	return 0, nil
}

// openPages returns those of a column chunk. Only its pages say which version they have: Arrow's metadata does not.
func openPages(file io.ReaderAt, column parquet.ColumnChunk, chunk *meta.ColumnMetaData, bufferSize int) parquet.Pages {
	if chunk.Codec == meta.Uncompressed {
		return column.Pages()
	}
	start, size := cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset), chunk.TotalCompressedSize
	bufferSize = int(min(max(size, 0), int64(bufferSize)))
	m := &pageMender{in: bufio.NewReaderSize(io.NewSectionReader(file, start, size), bufferSize), offset: start}
	chunk.TotalCompressedSize *= 2 // the library reads no further, and a header may grow
	defer func() { chunk.TotalCompressedSize = size }()
	return column.(*parquet.FileColumnChunk).PagesFrom(m)
}

// pageMender passes on the pages of a column chunk, from first to last. Spark marks a page of version 2 as compressed
// even if it has only nulls, and so no data. The library fails on that, so the mender takes the mark away.
type pageMender struct {
	in     *bufio.Reader
	offset int64 // that the library has reached
	header []byte
	left   int // of the page after its header
}

func (m *pageMender) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset != m.offset {
		return 0, errors.New("a column's pages are out of order")
	}
	if len(m.header) == 0 && m.left == 0 {
		if err := m.nextPage(); err != nil {
			return 0, err
		}
	}
	if len(m.header) > 0 {
		n = copy(p, m.header)
		m.header = m.header[n:]
	} else {
		n, err = m.in.Read(p[:min(len(p), m.left)])
		m.left -= n
	}
	m.offset += int64(n)
	return n, err
}

func (m *pageMender) nextPage() (err error) {
	if _, err := m.in.Peek(1); err != nil {
		return err
	}
	var protocol thrift.CompactProtocol
	var header meta.PageHeader
	if err := thrift.NewDecoder(protocol.NewReader(m.in)).Decode(&header); err != nil {
		return err
	}
	if header.CompressedPageSize < 0 {
		return errNegativeSize
	}
	v2 := &header.DataPageHeaderV2.V
	if header.DataPageHeaderV2.Valid && header.CompressedPageSize == v2.DefinitionLevelsByteLength+v2.RepetitionLevelsByteLength {
		v2.IsCompressed = thrift.New(false)
	}
	m.left = int(header.CompressedPageSize)
	m.header, err = thrift.Marshal(&protocol, &header)
	return err
}
