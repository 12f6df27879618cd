package metis

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"io"

	"github.com/zeebo/xxh3"

	"jgload/internal/format"
)

// Recognise reports whether the head is enough to tell a file of METIS from an ordinary list. A file that breaks the format's
// rules is recognised too if its name or its start gives it away, so that it is refused rather than misread.
func Recognise(h *format.Head) bool {
	header, ok := readHeader(h)
	if !ok {
		return false
	}
	text := h.Text[header.line.End.Offset:]
	if !h.Whole {
		text = text[:bytes.LastIndexAny(text, " \t\r\n")+1]
	}
	s := survey{header: header, pairs: map[[2]int64]bool{}}
	_ = s.read(context.Background(), bytes.NewReader(text), h) // memory cannot fail to be read
	if h.IsNamed(".graph", ".metis") && s.faults <= s.entries/4 {
		return true
	}
	return s.startsSymmetric() || h.Whole && s.isExact()
}

// Examine is Recognise for a file whose head may not be enough. It reads on for as long as the file keeps to the format's rules.
func Examine(ctx context.Context, src *format.Source, h *format.Head) (bool, error) {
	if Recognise(h) {
		return true, nil
	}
	header, ok := readHeader(h)
	if !ok || h.Whole {
		return false, nil
	}
	text, err := src.OpenText(ctx, header.body(h))
	if err != nil {
		return false, err
	}
	defer text.Close()
	s := survey{header: header, stopsAtFault: true}
	if s.read(ctx, text, h) != nil {
		return false, context.Cause(ctx) // damage is reported when the file is parsed
	}
	return s.isExact(), nil
}

// survey is how well a file's lines agree with its first, if that is taken for a header.
type survey struct {
	header
	stopsAtFault bool
	pairs        map[[2]int64]bool // if it is not nil, each vertex with each of its neighbours

	lines, entries int64
	faults         int64  // lines that lack a value or are one too many, and neighbours that are no other vertex
	imbalance      uint64 // the sum of a hash of each edge, which its reverse takes away again
}

func (s *survey) read(ctx context.Context, text io.Reader, h *format.Head) error {
	lines := format.NewLineScanner(text, s.body(h))
	for ctx.Err() == nil && !(s.stopsAtFault && s.faults > 0) && lines.Scan() {
		if s.isVertexLine(lines.Text(), s.lines) {
			s.addLine(lines.Text())
		}
	}
	return cmp.Or(ctx.Err(), lines.Err(h.Path))
}

func (s *survey) addLine(line []byte) {
	s.lines++
	rest, ok := s.neighbours(line)
	if !ok || s.lines > s.vertices {
		s.faults++
	}
	for len(rest) > 0 {
		var word []byte
		word, _, rest = s.cutNeighbour(rest)
		s.entries++
		neighbour := s.vertexNumber(word)
		if neighbour == 0 || neighbour == s.lines {
			s.faults++
			continue
		}
		s.imbalance += hashPair(s.lines, neighbour) - hashPair(neighbour, s.lines)
		if s.pairs != nil && s.lines <= s.vertices {
			s.pairs[[2]int64{s.lines, neighbour}] = true
		}
	}
}

func hashPair(a, b int64) uint64 {
	var pair [16]byte
	binary.LittleEndian.PutUint64(pair[:], uint64(a))
	binary.LittleEndian.PutUint64(pair[8:], uint64(b))
	return xxh3.Hash(pair[:])
}

// isExact reports whether there is a line for each vertex, and each edge stands on the lines of both its ends.
func (s *survey) isExact() bool {
	return s.faults == 0 && s.lines == s.vertices && s.imbalance == 0 && (s.entries > 0 || s.edges == 0)
}

// startsSymmetric reports whether the lines that were read name each other, more often than chance would have it.
func (s *survey) startsSymmetric() bool {
	const enough = 4
	mutual := 0
	for pair := range s.pairs {
		switch {
		case s.pairs[[2]int64{pair[1], pair[0]}]:
			mutual++
		case pair[1] < s.lines: // the last line may be cut short
			return false
		}
	}
	return mutual >= enough && s.faults <= int64(mutual/enough)
}
