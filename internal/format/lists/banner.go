package lists

import (
	"bytes"
	"regexp"

	"jgload/internal/format"
)

var (
	matrixSize      = regexp.MustCompile(`^\s*(\d+)\s+(\d+)\s+\d+\s*$`)
	bipartiteBanner = regexp.MustCompile(`^%\s*bip\b`)
)

// IsMatrixMarket reports whether a line is the first of such a file.
func IsMatrixMarket(line []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(bytes.ToLower(line), "% "), []byte("matrixmarket"))
}

// readBanner acts on the first comment of KONECT's and Matrix Market's edge lists. It refuses two id spaces, and says
// where the graph asks for --undirected.
func readBanner(h *format.Head, undirected bool) error {
	if len(h.Comments) == 0 || len(h.Lines) == 0 {
		return nil
	}
	banner := bytes.ToLower(h.Comments[0].Text)
	if bipartiteBanner.Match(banner) {
		return twoIDSpaces(h, h.Comments[0], "a bipartite graph")
	}
	if IsMatrixMarket(banner) {
		if line, size := skipMatrixSize(h); size != nil && !bytes.Equal(size[1], size[2]) {
			return twoIDSpaces(h, line, "the size of a matrix that is not square")
		}
	}
	if banner[0] == '%' && bytes.Contains(banner, []byte(" sym")) && !undirected {
		h.Noticef(h.Comments[0].Start.Line, "the graph is undirected, and each edge is loaded once; --undirected loads it in both directions")
	}
	return nil
}

// skipMatrixSize keeps the line "rows columns entries" from being read as an edge. It returns the match of matrixSize, if any.
func skipMatrixSize(h *format.Head) (line format.Line, size [][]byte) {
	line = h.Comments[len(h.Comments)-1] // some copies have made the size a comment
	if size := matrixSize.FindSubmatch(bytes.TrimLeft(line.Text, "%")); size != nil {
		return line, size
	}
	line = h.Lines[0]
	size = matrixSize.FindSubmatch(line.Text)
	if size != nil {
		h.Start = line.End
		h.Noticef(line.Start.Line, "skipped %s as the size of the matrix", format.Show(line.Text))
	}
	return line, size
}

func twoIDSpaces(h *format.Head, line format.Line, what string) error {
	return h.Errorf(line.Start.Line, "found %s, %s: its source 1 and its target 1 are two vertices, but would be loaded as one; "+
		`remove the lines above the edges, and give each side its own keys, as awk '{$1 = "s" $1; $2 = "t" $2; print}' does`,
		format.Show(line.Text), what)
}
