package file

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"jgload/internal/format/value"
	"jgload/internal/source/file/location"
)

// decompress sets the stream's plain bytes by what the file starts with.
func (s *stream) decompress() error {
	stored := bufio.NewReader(&s.stored)
	start, err := stored.Peek(10)
	if err != nil && err != io.EOF {
		return err
	}
	plain, err := newDecompressor(stored, string(start))
	if err != nil {
		return err
	}
	if decoder, ok := plain.(*zstd.Decoder); ok {
		s.release = decoder.Close
	}
	s.plain.Reader = plain
	s.compressed = plain != stored
	return nil
}

// newDecompressor returns stored itself if it is not compressed.
func newDecompressor(stored io.Reader, magic string) (io.Reader, error) {
	switch {
	case strings.HasPrefix(magic, "\x1f\x8b"):
		return gzip.NewReader(stored)
	case strings.HasPrefix(magic, "\x28\xb5\x2f\xfd"), strings.HasPrefix(magic, "\x50\x2a\x4d\x18"): // pzstd starts with a skippable frame
		return zstd.NewReader(stored, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(location.MaxZstdWindow))
	case startsBzip2(magic):
		return bzip2.NewReader(stored), nil
	case strings.HasPrefix(magic, "\x04\x22\x4d\x18"), strings.HasPrefix(magic, "\x02\x21\x4c\x18"):
		return lz4.NewReader(stored), nil
	case location.StartsZip(magic):
		return nil, errors.New("found a workbook, or a zip archive that is within another or whose name does not end in .zip; " +
			"save a workbook's sheets as CSV, and unpack an archive")
	case strings.HasPrefix(magic, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"):
		return nil, errors.New("found a workbook, or another file of Microsoft Office, which is not read; save each sheet as CSV")
	case strings.HasPrefix(magic, "\xfd7zXZ"), strings.HasPrefix(magic, "7z\xbc\xaf\x27\x1c"), strings.HasPrefix(magic, "Rar!\x1a\x07"):
		return nil, errors.New("xz, 7z and rar archives are not read; unpack the file")
	}
	return stored, nil
}

// startsBzip2 asks for the mark of a block or of the end too, or for as much of it as a truncated file has.
func startsBzip2(magic string) bool {
	return len(magic) >= 4 && magic[:3] == "BZh" && value.IsDigit(magic[3]) &&
		(strings.HasPrefix("1AY&SY", magic[4:]) || strings.HasPrefix("\x17rE8P\x90", magic[4:]))
}
