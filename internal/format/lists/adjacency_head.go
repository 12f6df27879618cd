package lists

import (
	"bytes"
	"context"
	"regexp"
	"strings"
	"unicode/utf8"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/internal/format/metis"
	"jgload/internal/format/networkx"
	"jgload/parsers"
)

var (
	weightedItem = regexp.MustCompile(`[\s,]\d+:\d+(\.\d+)?([\s,]|$)`)
	commaPairs   = regexp.MustCompile(`^\s*\d+(\s+\d+,-?[\d.]+){2,}\s*$`)
)

// InspectAdjacency is a format.InspectFunc. A file that says it is of a kindred format is read as that.
func InspectAdjacency(ctx context.Context, src *format.Source) (format.Layout, error) {
	h, err := csv.ReadHead(ctx, src, format.HeadOptions{Percents: true, LongLines: true})
	if err != nil {
		return format.Layout{}, err
	}
	if hasBanner(h.Head) || networkx.Recognise(h.Head) {
		return InspectEdgeList(ctx, src)
	}
	isMETIS, err := metis.Examine(ctx, src, h.Head)
	switch {
	case err != nil:
		return format.Layout{}, err
	case isMETIS:
		return metis.Inspect(ctx, src)
	case IsAdjlist(h.Head) && len(src.Options.EdgeColumns) == 0:
		return inspectAdjlist(h, src)
	}
	return inspectAnyAdjacency(h, src)
}

func inspectAnyAdjacency(h *csv.Head, src *format.Source) (format.Layout, error) {
	hasHashKeys := restoreHashKeys(h.Head, hashNeighbour)
	a, err := newAdjacency(h, src.Options)
	if err != nil {
		return format.Layout{}, err
	}
	values, err := valuesFromOption(src.Options.EdgeColumns)
	if err != nil {
		return format.Layout{}, err
	}
	a.columns = values.cells
	a.hasHashKeys = hasHashKeys
	// Any words could be a source and its targets, so a title needs a #.
	a.header, err = skipListHeader(h.Head, a.Delimiter, func(_, _ []byte) bool { return true })
	if err != nil {
		return format.Layout{}, err
	}
	firstName, _, _ := bytes.Cut(a.header, []byte(string(a.Delimiter)))
	if a.Delimiter > ' ' && a.header != nil && len(bytes.Trim(firstName, ` "`)) == 0 {
		return format.Layout{}, h.Errorf(h.HeaderLine(),
			"header: found %s, expected the source's column first; --edge-list skips a column of row numbers", format.Show(a.header))
	}
	a.labelled = a.hasLabels(h.Head)
	for _, line := range h.Lines {
		if a.columns == nil && weightedItem.Match(line.Text) {
			h.Noticef(line.Start.Line, "the number after a colon is read as an edge label, or as part of a key; "+
				"if it is a weight, say so with --edge-columns weight")
			break
		}
	}
	return format.Layout{
		Format: parsers.Adjacency, Grammar: a, Body: h.Body,
		Edges: true, Columns: values.columns, Mapping: values.mapping,
	}, nil
}

// newAdjacency settles what stands between the items, and between an item's values.
func newAdjacency(h *csv.Head, opt parsers.Options) (*adjacency, error) {
	d := h.Dialect
	if len(h.Lines) == 0 || opt.Delimiter != "" || !commaPairs.Match(h.Lines[0].Text) {
		d.Delimiter = adjacencyDelimiter(h.Head)
		return &adjacency{words: newWords(d, h.Percents), mark: ':'}, nil
	}
	if len(opt.EdgeColumns) == 0 {
		return nil, h.Errorf(h.Start.Line, "found %s, whose items could be target,weight pairs; if they are, say so with --edge-columns weight, "+
			"and if each number is a target, with --delimiter ,", format.Show(h.Lines[0].Text))
	}
	d.Delimiter = ' '
	return &adjacency{words: newWords(d, h.Percents), mark: ','}, nil
}

// adjacencyDelimiter picks the delimiter that most often is the first in a line. A tab counts only if it is the sole kind.
func adjacencyDelimiter(h *format.Head) rune {
	counts := map[rune]int{}
	marks := strings.ReplaceAll(string(h.Delimiters), "\t", "")
	for _, line := range h.Lines {
		if i := bytes.IndexAny(line.Text, marks); i >= 0 {
			first, _ := utf8.DecodeRune(line.Text[i:])
			counts[first]++
		} else if bytes.IndexByte(line.Text, '\t') >= 0 {
			counts['\t']++
		}
	}
	best := h.Delimiters[0]
	for _, d := range h.Delimiters {
		if counts[d] > counts[best] {
			best = d
		}
	}
	return best
}

// hasLabels lets the lines of the head vote on whether a source is followed by its label.
func (a *adjacency) hasLabels(h *format.Head) bool {
	var votes, pairs int
	for _, line := range h.Lines {
		switch first := a.firstWords(line.Text, 3); {
		case len(first) < 2 || line.Start.Offset < h.Start.Offset:
		case first[0].colon == 0 && first[1].colon > 0: // items after a source with no label fit either form
		case len(first) == 2 && first[1].colon == 0 && a.delimited(line.Text, first[0], first[1]):
			pairs++ // a source that stands alone, or one with a single target
		case len(first) == 3 && a.looksLabelled(line.Text, first):
			votes++
		default:
			votes--
		}
	}
	return votes > 0 || votes == 0 && pairs > 0 && !a.isSpaced()
}

func (a *adjacency) looksLabelled(line []byte, first []word) bool {
	if !a.delimited(line, first[0], first[1]) {
		return false
	}
	return !a.isSpaced() && !a.delimited(line, first[1], first[2]) || first[1].colon == 0 && first[2].colon > 0
}
