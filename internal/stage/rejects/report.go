package rejects

import (
	"context"
	"encoding/binary"
	"fmt"
	"iter"

	"jgload/internal/format"
	"jgload/internal/janus"
	"jgload/internal/stage/mapping"
	"jgload/internal/work"
	"jgload/schema"
)

// Reject is one line of a rejects file.
type Reject struct {
	File   string `json:"file"`
	Line   int64  `json:"line"` // 0 in an export
	Reason string `json:"reason"`
	Text   string `json:"text"`
}

// Place is FILE:LINE, or the file alone if it has no lines.
func (r Reject) Place() string {
	if r.Line == 0 {
		return r.File
	}
	return fmt.Sprintf("%s:%d", r.File, r.Line)
}

// Report yields the bad records in the order of the input, until yield returns false. It empties the log.
func (l *Log) Report(ctx context.Context, files []*mapping.File, yield func(Reject) bool) error {
	return describe(ctx, files, l.sorter.Sorted, yield)
}

// Each is Report for a caller that wants the records themselves, each with its Reason.
func (l *Log) Each(ctx context.Context, files []*mapping.File, yield func(*mapping.File, *format.Record, string) bool) error {
	return Locate(ctx, files, l.sorter.Sorted, func(file *mapping.File, record *format.Record, entry []byte) bool {
		return yield(file, record, reasonFor(record, entry))
	})
}

// describe yields sorted entries as rejects.
func describe(ctx context.Context, files []*mapping.File, entries iter.Seq[[]byte], yield func(Reject) bool) error {
	if isExport(files) {
		return describeExported(ctx, files, entries, yield)
	}
	return Locate(ctx, files, entries, func(file *mapping.File, record *format.Record, entry []byte) bool {
		return yield(Reject{file.Path, record.Line, reasonFor(record, entry), string(record.Text)})
	})
}

func reasonFor(record *format.Record, entry []byte) string {
	return subject(Cause(entry[0]), record) + string(entry[1:])
}

func positionOf(entry []byte) work.Position { return work.Position(binary.BigEndian.Uint64(entry)) }

// Locate reads the records of sorted entries again. An entry starts with a position in 8 bytes; yield gets the rest.
func Locate(
	ctx context.Context, files []*mapping.File, entries iter.Seq[[]byte], yield func(*mapping.File, *format.Record, []byte) bool,
) error {
	next, stop := iter.Pull(entries)
	defer stop()
	entry, more := next()
	position := func() work.Position { return positionOf(entry) }

	locateIn := func(number int) error {
		file := files[number]
		reader, err := file.Open(ctx)
		if err != nil {
			return err
		}
		defer reader.Close()
		chunk := format.Chunk{Describe: true}
		for i := 0; more && position().File() == number && ctx.Err() == nil; i++ {
			if err := reader.Next(&chunk); err != nil {
				return fmt.Errorf("%s changed while it was being read: %w", file.Path, err)
			}
			if position().Chunk() != i {
				continue
			}
			at := work.ChunkAt(number, i)
			chunk.Parse(func(record *format.Record) {
				for more && position() == at {
					more = yield(file, record, entry[8:])
					if more {
						entry, more = next()
					}
				}
				at++
			})
		}
		return context.Cause(ctx)
	}
	for more {
		if err := locateIn(position().File()); err != nil {
			return err
		}
	}
	return nil
}

// subject quotes a part of a record, to start a sentence.
func subject(cause Cause, record *format.Record) string {
	switch cause {
	case Key:
		return "the key " + quote(&record.Key) + " "
	case Source:
		return "the source " + endpoint(&record.From) + " "
	case Target:
		return "the target " + endpoint(&record.To) + " "
	case Ends:
		return "the edge from " + quote(&record.From.Key) + " to " + quote(&record.To.Key) + " "
	}
	return ""
}

func endpoint(end *format.Endpoint) string {
	if len(end.Label) == 0 {
		return quote(&end.Key)
	}
	return fmt.Sprintf("%s, given as %q,", quote(&end.Key), end.Label)
}

// QuotedLength is how many characters of a key a message shows.
const QuotedLength = 200

func quote(key *janus.Value) string {
	if key.Type == schema.Untyped { // the file has changed since it was parsed
		return `""`
	}
	return janus.TextUpTo(QuotedLength, key.Type, janus.AppendValue(nil, key))
}
