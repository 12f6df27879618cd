package lists

import (
	"bytes"
	"errors"
	"regexp"
	"slices"

	"github.com/zeebo/xxh3"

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

var errAdjlistKeys = errors.New("found an adjacency list of NetworkX, but not one line for each key: it was cut off, " +
	`or keys hold spaces and need write_adjlist(G, path, delimiter="\t"); if it was edited, remove the comments above it`)

// inspectAdjlist has the edges of a bare path create their vertices, as each has a line. With --adjacency, the job's policy holds.
func inspectAdjlist(h *csv.Head, src *format.Source) (format.Layout, error) {
	a := newAdjlist(h, src.Options)
	if a == nil {
		return format.Layout{}, h.Errorf(1, "%w", errAdjlistKeys)
	}
	layout := format.Layout{Format: parsers.Adjacency, Grammar: a, Body: h.Body, Edges: true, Mapping: "an adjacency list of NetworkX"}
	layout.Creates = src.Input.Format == parsers.SelfDescribing
	if !h.Whole {
		layout.Grammar = longAdjlist{a}
	}
	return layout, nil
}

// newAdjlist returns the grammar of write_adjlist, which has no labels and just one delimiter. It starts a line for
// each vertex, so a wrong delimiter shows. The result is nil if no delimiter fits.
func newAdjlist(h *csv.Head, opt parsers.Options) *adjacency {
	var lines []format.Line
	comments := len(adjlistComments.Find(h.Text))
	for line := range h.AllLines {
		isCut := !h.Whole && !h.HasEnd(line)
		if line.Start.Offset >= comments && len(line.Text) > 0 && !bytes.HasPrefix(line.Text, []byte("# ")) && !isCut {
			lines = append(lines, line)
		}
	}
	candidates := slices.Concat([]rune("\t "), h.Delimiters)
	if opt.Delimiter != "" {
		candidates = slices.Concat(h.Delimiters, candidates)
	}
	var delimiters []rune
	for _, delimiter := range candidates {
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

// longAdjlist is the grammar of a file whose head is too short to show that each key has a line.
type longAdjlist struct{ *adjacency }

func (l longAdjlist) NewTally() format.Tally { return &adjlistTally{adjacency: l.adjacency} }

// keyHashes bounds each set of an adjlistTally to 4 MiB.
const keyHashes = 1 << 25

// adjlistTally looks for a target that starts no line. As it keeps only hashes, it may miss one, but it never refuses a good
// file, and a file that is cut off or split wrongly has many.
type adjlistTally struct {
	*adjacency
	sources, targets numberSet
}

func (t *adjlistTally) Add(chunk []byte, _ int64) {
	for len(chunk) > 0 {
		var line []byte
		line, chunk = format.CutLine(chunk, t.LineEnd)
		if t.isComment(line) {
			continue
		}
		set := &t.sources
		for key := t.next(line, 0); !key.empty(); key = t.next(line, key.end) {
			set.add(int64(xxh3.Hash(key.in(line)) % keyHashes))
			set = &t.targets
		}
	}
}

func (t *adjlistTally) End(notes *format.Notes) (*format.Implied, error) {
	if !t.targets.isWithin(&t.sources) {
		return nil, notes.Errorf(1, "%w", errAdjlistKeys)
	}
	return nil, nil
}
