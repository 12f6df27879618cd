package parquet

import (
	"bufio"
	"cmp"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"
)

// maxPageSize bounds what the library decompresses at once. DuckDB's pages have up to about 100 MiB.
const maxPageSize = 256 << 20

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
			return 0, errors.New("a page has a negative size")
		}
		at, err = section.Seek(int64(header.CompressedPageSize)-int64(in.Buffered()), io.SeekCurrent)
		if err != nil {
			return 0, err
		}
	}
	return 0, nil
}
