package lists

import (
	"bytes"
	"regexp"
	"slices"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/parsers"
)

// adjlistComments are those that NetworkX puts above an adjacency list: the command line, the time and the graph's name.
var adjlistComments = regexp.MustCompile(`^#.*[\r\n]+# GMT \w{3} \w{3} +\d+ [\d:]{8} \d{4}[\r\n]+#[^\r\n]*(?:\r?\n|\r|$)`)

// IsAdjlist reports whether a file starts as those of NetworkX's write_adjlist and write_multiline_adjlist do.
func IsAdjlist(h *format.Head) bool {
	return bytes.HasPrefix(h.Text, []byte{'#'}) && adjlistComments.Match(h.Text)
}

// inspectAdjlist has the edges of a bare path create their vertices, as each has a line. With --adjacency, the job's policy holds.
func inspectAdjlist(h *csv.Head, isBare bool) (format.Layout, error) {
	a := newAdjlist(h)
	if a == nil {
		return format.Layout{}, h.Errorf(1, "found an adjacency list of NetworkX, but not one line for each key: it was cut off, "+
			`or keys hold spaces and need write_adjlist(G, path, delimiter="\t"); if it was edited, remove the comments above it`)
	}
	return format.Layout{
		Format: parsers.Adjacency, Grammar: a, Body: h.Body, Edges: true, Creates: isBare, Mapping: "an adjacency list of NetworkX",
	}, nil
}

// newAdjlist returns the grammar of write_adjlist, which has no labels and just one delimiter. It starts a line for
// each vertex, so a wrong delimiter shows. The result is nil if no delimiter fits.
func newAdjlist(h *csv.Head) *adjacency {
	var lines []format.Line
	comments := len(adjlistComments.Find(h.Text))
	for line := range h.AllLines {
		isCut := !h.Whole && !h.HasEnd(line)
		if line.Start.Offset >= comments && len(line.Text) > 0 && !bytes.HasPrefix(line.Text, []byte("# ")) && !isCut {
			lines = append(lines, line)
		}
	}
	var delimiters []rune
	for _, delimiter := range slices.Concat([]rune("\t "), h.Delimiters) {
		if slices.ContainsFunc(lines, func(line format.Line) bool { return bytes.ContainsRune(line.Text, delimiter) }) {
			delimiters = append(delimiters, delimiter)
		}
	}
	if delimiters == nil {
		delimiters = []rune{' '}
	}
	i := slices.IndexFunc(delimiters, func(delimiter rune) bool { return hasLineForEachKey(lines, delimiter, h.Whole) })
	if i < 0 {
		return nil
	}
	d := h.Dialect
	d.Delimiter = delimiters[i]
	a := &adjacency{words: newWords(d, false), mark: ':', hasHashKeys: true}
	if d.Delimiter != ' ' && !slices.ContainsFunc(lines, func(line format.Line) bool { return hasPaddedKey(line.Text, d.Delimiter) }) {
		a.class[' '] = ordinary
	}
	if len(lines) > 0 {
		h.Start = lines[0].Start
	}
	return a
}

// hasPaddedKey is true of a file whose delimiter has a space too, as ", " does.
func hasPaddedKey(line []byte, delimiter rune) bool {
	return bytes.Contains(line, []byte(string(delimiter)+" "))
}

// hasLineForEachKey reports whether no key starts two lines and, in a whole file, each starts one.
func hasLineForEachKey(lines []format.Line, delimiter rune, whole bool) bool {
	sources := map[string]bool{}
	for _, line := range lines {
		source, _, _ := bytes.Cut(line.Text, []byte(string(delimiter)))
		if sources[string(source)] {
			return false
		}
		sources[string(source)] = true
	}
	for i := 0; whole && i < len(lines); i++ {
		for key := range bytes.SplitSeq(lines[i].Text, []byte(string(delimiter))) {
			key = bytes.TrimSpace(key)
			if len(key) > 0 && !sources[string(key)] {
				return false
			}
		}
	}
	return true
}
