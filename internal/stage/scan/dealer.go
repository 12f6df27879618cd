package scan

import (
	"context"
	"errors"
	"io"
	"iter"
	"sync"
	"sync/atomic"

	"jgload/internal/format"
	"jgload/internal/source/file"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/rejects"
	"jgload/internal/work"
	"jgload/parsers"
)

// dealer hands the chunks of all files to the workers of one machine.
type dealer struct {
	space   *work.Space
	sources []source
	// stopAt is the first file in which the bad records became too many. Earlier files are still read, so that the
	// error names the first bad record whichever worker was quickest.
	stopAt atomic.Int64
}

// source reads the chunks of one file, for one worker at a time.
type source struct {
	mu      sync.Mutex
	file    *mapping.File
	reader  *file.Reader
	offset  int64
	chunks  int
	ended   bool
	digest  [16]byte
	notices []string
}

func newDealer(space *work.Space, files []*mapping.File) *dealer {
	d := &dealer{space: space, sources: make([]source, len(files))}
	for i, f := range files {
		d.sources[i].file = f
	}
	d.stopAt.Store(int64(len(files)))
	return d
}

// next reads a chunk of the first file, from a given one on, that has more. It returns io.EOF if none has.
func (d *dealer) next(ctx context.Context, from int, chunk *format.Chunk) (work.Position, error) {
	for i := from; int64(i) < d.stopAt.Load() && d.space.Check(ctx) == nil; i++ {
		src := &d.sources[i]
		if !src.mu.TryLock() {
			// Reading is sequential, and slow if the file is compressed. While there are files enough, the worker
			// that holds this one can have it.
			if len(d.sources)-i > d.space.Workers {
				continue
			}
			src.mu.Lock()
		}
		number, err := src.next(ctx, chunk, &d.space.Done)
		src.mu.Unlock()
		if err != io.EOF {
			return work.ChunkAt(i, number), err
		}
	}
	return 0, io.EOF
}

// stopFrom has the workers leave a file and all later ones.
func (d *dealer) stopFrom(file int64) {
	for {
		at := d.stopAt.Load()
		if file >= at || d.stopAt.CompareAndSwap(at, file) {
			return
		}
	}
}

func (d *dealer) close() {
	for i := range d.sources {
		if reader := d.sources[i].reader; reader != nil {
			reader.Close()
		}
	}
}

// next reads the file's next chunk and returns its number.
func (s *source) next(ctx context.Context, chunk *format.Chunk, progress *atomic.Int64) (int, error) {
	if s.ended {
		return 0, io.EOF
	}
	if s.reader == nil {
		reader, err := s.file.Open(ctx)
		if err != nil {
			return 0, err
		}
		s.reader = reader
	}
	err := s.reader.Next(chunk)
	offset := s.reader.Offset()
	progress.Add(offset - s.offset)
	s.offset = offset
	if err != nil {
		s.ended = true
		s.digest = s.reader.Digest()
		s.notices = s.reader.Notices()
		s.reader.Close()
		s.reader = nil
		return 0, err
	}
	if s.chunks == work.MaxChunks {
		return 0, &parsers.Error{File: s.file.Path, Line: 1, Err: errors.New("the file is larger than 4 TiB; split it")}
	}
	s.chunks++
	return s.chunks - 1, nil
}

// share is the chunks that one worker gets.
type share struct {
	dealer   *dealer
	log      *rejects.Log
	rejected bool  // the current chunk has a bad record
	err      error // why the chunks ended early
}

func (s *share) reject(at work.Position, kind rejects.Kind, cause rejects.Cause, reason string) {
	s.rejected = true
	s.log.Add(at, kind, cause, reason)
}

func (s *share) chunks(ctx context.Context) iter.Seq2[work.Position, *format.Chunk] {
	return func(yield func(work.Position, *format.Chunk) bool) {
		var chunk format.Chunk
		for file := 0; ; {
			start, err := s.dealer.next(ctx, file, &chunk)
			if err != nil {
				if err != io.EOF {
					s.err = err
				}
				return
			}
			file = start.File()
			s.rejected = false
			if !yield(start, &chunk) {
				return
			}
			if s.rejected && s.log.Doomed() {
				s.dealer.stopFrom(int64(file))
			}
		}
	}
}
