package scan

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"jgload/internal/format"
	"jgload/internal/source/file"
	"jgload/internal/spill"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/rejects"
	"jgload/internal/work"
	"jgload/parsers"
)

// source hands out the chunks of one file.
type source struct {
	mu      sync.Mutex
	reader  *file.Reader
	offset  int64
	ended   bool
	digest  [16]byte
	records []int64 // of each chunk
}

type scanner struct {
	space   *work.Space
	mapping *mapping.Mapping
	log     *rejects.Log
	sources []source
	// doomedAt is the first file in which the bad records became too many. Earlier files are still read, so that the
	// error names the first bad record whichever worker was quickest.
	doomedAt atomic.Int64
}

// Run reads all files, counting bytes on disk as progress. If that leaves too many bad records in the log, it stops
// early, and the spool is of no use. With create, edges create the vertices that they miss.
func Run(ctx context.Context, space *work.Space, m *mapping.Mapping, log *rejects.Log, create bool) (*Spool, error) {
	var size int64
	for _, file := range m.Files {
		size += file.PlainSize
	}
	bins := min(space.BinsFor(size), space.MaxBins/2)
	spool := &Spool{Vertices: space.NewBins(space.Workers, bins), Mentions: space.NewBins(space.Workers, bins)}
	s := &scanner{space: space, mapping: m, log: log, sources: make([]source, len(m.Files))}
	s.doomedAt.Store(int64(len(m.Files)))
	defer s.close()

	edgeIDs := space.NewBins(space.Workers, max(bins/2, 1))
	lanes := make([]*lane, space.Workers)
	for i := range lanes {
		spool.Chunks = append(spool.Chunks, space.NewStream())
		lanes[i] = newLane(m, log, spool, i, create)
		lanes[i].edgeIDs = edgeIDs.Lane(i)
	}
	if err := space.Lanes(ctx, func(ctx context.Context, i int) error { return s.work(ctx, lanes[i]) }); err != nil {
		return nil, err
	}
	for _, l := range lanes {
		spool.add(l.totals)
	}
	for i := range s.sources {
		summary := FileSummary{Digest: s.sources[i].digest}
		for _, records := range s.sources[i].records {
			summary.Records += records
			if m.Files[i].Edges {
				summary.firstEdges = append(summary.firstEdges, spool.EdgeRecords)
				spool.EdgeRecords += records
			}
		}
		spool.Files = append(spool.Files, summary)
	}
	var err error
	spool.EdgeIDsMayRepeat, err = anyRepeat(ctx, space, edgeIDs)
	return spool, err
}

func (t *Totals) add(other Totals) {
	t.VertexRecords += other.VertexRecords
	t.VertexProperties += other.VertexProperties
	t.VertexBytes += other.VertexBytes
	t.Edges += other.Edges
	t.EdgeBytes += other.EdgeBytes
	t.MayCreate = t.MayCreate || other.MayCreate
}

func (s *scanner) work(ctx context.Context, l *lane) error {
	defer l.finish()
	var chunk format.Chunk
	for file := 0; int64(file) < s.doomedAt.Load() && s.space.Check(ctx) == nil; {
		src := &s.sources[file]
		if !src.mu.TryLock() {
			// Reading is sequential, and slow if the file is compressed. While there are files enough, the worker
			// that holds this one can have it.
			if len(s.sources)-file > s.space.Workers {
				file++
				continue
			}
			src.mu.Lock()
		}
		number, err := s.next(ctx, src, s.mapping.Files[file], &chunk)
		src.mu.Unlock()
		if err == io.EOF {
			file++
			continue
		} else if err != nil {
			return err
		}
		records, err := l.parse(&chunk, s.mapping.Files[file], work.ChunkAt(file, number))
		if err != nil {
			return err
		}
		src.mu.Lock()
		src.records[number] = records
		src.mu.Unlock()
		if l.rejected && s.log.Doomed() {
			s.doom(int64(file))
		}
	}
	return nil
}

func (s *scanner) doom(file int64) {
	for at := s.doomedAt.Load(); file < at && !s.doomedAt.CompareAndSwap(at, file); {
		at = s.doomedAt.Load()
	}
}

// next reads a file's next chunk and returns its number.
func (s *scanner) next(ctx context.Context, src *source, file *mapping.File, chunk *format.Chunk) (number int, err error) {
	if src.ended {
		return 0, io.EOF
	}
	if src.reader == nil {
		if src.reader, err = file.Open(ctx); err != nil {
			return 0, err
		}
	}
	err = src.reader.Next(chunk)
	offset := src.reader.Offset()
	s.space.Done.Add(offset - src.offset)
	src.offset = offset
	if err != nil {
		src.ended, src.digest = true, src.reader.Digest()
		src.reader.Close()
		src.reader = nil
		return 0, err
	}
	if len(src.records) == work.MaxChunks {
		return 0, &parsers.Error{File: file.Path, Line: 1, Err: errors.New("the file is larger than 4 TiB; split it")}
	}
	src.records = append(src.records, 0)
	return len(src.records) - 1, nil
}

func (s *scanner) close() {
	for i := range s.sources {
		if reader := s.sources[i].reader; reader != nil {
			reader.Close()
		}
	}
}

func (l *lane) finish() {
	for _, streams := range []spill.Lane{l.vertices, l.mentions, l.edgeIDs} {
		streams.Finish()
	}
	l.chunks.Finish()
}
