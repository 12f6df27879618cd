package format

import (
	"bytes"
	"regexp"
)

var (
	matrixSize      = regexp.MustCompile(`^\s*(\d+)\s+(\d+)\s+\d+\s*$`)
	bipartiteBanner = regexp.MustCompile(`^%\s*bip\b`)
)

// readBanner acts on the first comment of KONECT's and Matrix Market's edge lists. It keeps the line "rows columns
// entries" from being read as an edge, refuses two id spaces, and says where the graph asks for --undirected.
func (f *File) readBanner(h *head) error {
	if len(h.comments) == 0 || len(h.lines) == 0 {
		return nil
	}
	banner := bytes.ToLower(h.comments[0].text)
	if bipartiteBanner.Match(banner) {
		return f.twoIDSpaces(h.comments[0], "a bipartite graph")
	}
	if bytes.HasPrefix(bytes.TrimLeft(banner, "% "), []byte("matrixmarket")) {
		line := h.comments[len(h.comments)-1] // some copies have made the size a comment
		size := matrixSize.FindSubmatch(bytes.TrimLeft(line.text, "%"))
		if size == nil {
			if line, size = h.lines[0], matrixSize.FindSubmatch(h.lines[0].text); size != nil {
				f.start = line.end
				f.noticef(line.start.line, "skipped %s as the size of the matrix", show(line.text))
			}
		}
		if size != nil && !bytes.Equal(size[1], size[2]) {
			return f.twoIDSpaces(line, "the size of a matrix that is not square")
		}
	}
	if banner[0] == '%' && bytes.Contains(banner, []byte(" sym")) && !f.options.Undirected {
		f.noticef(h.comments[0].start.line, "the graph is undirected, and each edge is loaded once; --undirected loads it in both directions")
	}
	return nil
}

func (f *File) twoIDSpaces(line headLine, what string) error {
	return f.errorf(line.start.line, "found %s, %s: its source 1 and its target 1 are two vertices, but would be loaded as one; "+
		`remove the lines above the edges, and give each side its own keys, as awk '{$1 = "s" $1; $2 = "t" $2; print}' does`, show(line.text), what)
}
