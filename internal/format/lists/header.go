package lists

import (
	"bytes"
	"regexp"
	"strings"

	"jgload/internal/format"
)

// listHeader matches the first two column names that edge lists are commonly published with.
var listHeader = regexp.MustCompile(`^(?:(?:source|src|from)(?:node|vertex)?(?:n?id)? ` +
	`(?:target|dst|dest|destination|to)s?(?:node|vertex)?(?:n?id)?|` +
	`startid endid|startnode endnode|node1 node2|id1 id2|id label|(?:id|node|vertex|source) (?:targets?|neighbou?rs))$`)

// isListHeader says whether a line's first two words are column names, and if they are in the wrong order.
func isListHeader(line []byte, delimiter byte) (header, reversed bool) {
	start := headerNoise.Replace(strings.ToLower(string(line[:min(len(line), 100)])))
	names := strings.FieldsFunc(start, func(r rune) bool { return r == rune(delimiter) || r == ' ' || r == '\t' })
	if len(names) < 2 {
		return false, false
	}
	reversed = listHeader.MatchString(names[1] + " " + names[0])
	return reversed || listHeader.MatchString(names[0]+" "+names[1]), reversed
}

var headerNoise = strings.NewReplacer("_", "", "-", "", `"`, "", "~", "", ":", "")

// skipListHeader skips a header and a title above it, and returns the header's text if there is one.
func skipListHeader(h *format.Head, delimiter byte, couldBeRecord func(line, header []byte) bool) ([]byte, error) {
	for i, line := range h.TopLines() {
		header, reversed := isListHeader(line.Text, delimiter)
		if !header {
			continue
		}
		if reversed {
			return nil, h.Errorf(line.Start.Line, "header: found %s, expected the source's column first", format.Show(line.Text))
		}
		if record := h.SkipTitle(i, func(above []byte) bool { return couldBeRecord(above, line.Text) }); record != nil {
			return nil, h.AmbiguousTitle(record)
		}
		h.Noticef(line.Start.Line, "skipped %s as a header", format.Show(line.Text))
		return bytes.Clone(line.Text), nil
	}
	return nil, nil
}
