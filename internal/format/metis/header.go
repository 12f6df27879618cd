package metis

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"

	"jgload/internal/format"
	"jgload/internal/format/value"
)

// header is the line "vertices edges [fmt [ncon]]".
type header struct {
	line            format.Line
	vertices, edges int64
	hasSize         bool // each line starts with the vertex's size
	weights         int  // of each vertex, after its size
	hasEdgeWeights  bool // each neighbour is followed by one
}

var headerLine = regexp.MustCompile(`^\s*(\d{1,18})\s+(\d{1,18})(?:\s+0*([01]{1,3})(?:\s+(\d{1,4}))?)?\s*$`)

// readHeader fails unless the first line that is no comment could be the header of a graph.
func readHeader(h *format.Head) (header, bool) {
	for line := range h.AllLines {
		if text := value.TrimSpace(line.Text); len(text) > 0 && !isComment(text) {
			return parseHeader(line)
		}
	}
	return header{}, false
}

func parseHeader(line format.Line) (header, bool) {
	parts := headerLine.FindSubmatch(line.Text)
	if parts == nil {
		return header{}, false
	}
	flags := fmt.Sprintf("%03s", parts[3])
	h := header{line: line, hasSize: flags[0] == '1', hasEdgeWeights: flags[2] == '1'}
	h.vertices, _ = value.LeadingDigits(parts[1])
	h.edges, _ = value.LeadingDigits(parts[2])
	h.weights, _ = strconv.Atoi(string(parts[4]))
	hasWeights := flags[1] == '1'
	if hasWeights {
		h.weights = max(h.weights, 1)
	}
	return h, h.vertices > 0 && (hasWeights || h.weights == 0)
}

// vertexValues is how many numbers a line has before its neighbours.
func (h *header) vertexValues() int {
	if h.hasSize {
		return h.weights + 1
	}
	return h.weights
}

// columns has those of the vertex in the order of a line, and then that of the edges.
func (h *header) columns() (columns []format.Column) {
	if h.hasSize {
		columns = append(columns, format.Column{Name: "size", Detect: true})
	}
	for i := range h.weights {
		name := "weight"
		if h.weights > 1 {
			name += strconv.Itoa(i + 1)
		}
		columns = append(columns, format.Column{Name: name, Detect: true})
	}
	if h.hasEdgeWeights {
		columns = append(columns, format.Column{Name: "weight", On: format.OnEdge, Detect: true})
	}
	return columns
}

// neighbours returns what a line has after the vertex's own values, and whether it has all of those.
func (h *header) neighbours(line []byte) (rest []byte, ok bool) {
	for range h.vertexValues() {
		var word []byte
		word, line = cutWord(line)
		if len(word) == 0 {
			return nil, false
		}
	}
	return value.TrimSpace(line), true
}

// cutNeighbour takes the next neighbour and its weight, if the file has such.
func (h *header) cutNeighbour(text []byte) (neighbour, weight, rest []byte) {
	neighbour, rest = cutWord(text)
	if h.hasEdgeWeights {
		weight, rest = cutWord(rest)
	}
	return neighbour, weight, rest
}

// vertexNumber returns 0 for a word that is no number of a vertex.
func (h *header) vertexNumber(word []byte) int64 {
	if n, size := value.LeadingDigits(word); size == len(word) && n <= h.vertices {
		return n
	}
	return 0
}

func cutWord(text []byte) (word, rest []byte) {
	start := 0
	for start < len(text) && value.IsSpace(text[start]) {
		start++
	}
	end := start
	for end < len(text) && !value.IsSpace(text[end]) {
		end++
	}
	return text[start:end], text[end:]
}

func isComment(line []byte) bool { return bytes.HasPrefix(value.TrimSpace(line), []byte{'%'}) }
