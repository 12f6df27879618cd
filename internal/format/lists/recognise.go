package lists

import (
	"slices"
	"strconv"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/parsers"
)

// hasBanner reports whether a file says that it is an edge list, or a format that InspectEdgeList refuses by name.
func hasBanner(h *format.Head) bool {
	return isMatrixMarket(h) || isKONECT(h) || refuseForeign(h) != nil
}

// RecogniseFirst takes what no other format may: a file with a banner, and an edge list that would pass for an empty file,
// as each line starts with #.
func RecogniseFirst(h *format.Head) bool {
	if len(h.Lines) > 0 {
		return hasBanner(h)
	}
	trial := *h
	trial.Comments = nil
	return readSNAP(h) != nil || restoreHashKeys(&trial, hashTarget) || hasBanner(h)
}

// RecogniseEdgeList reports whether a file that is of no other format can only be an edge list. Its lines must have the same
// number of fields, since it could else be an adjacency list, and something must tell it from a table with an unknown header.
func RecogniseEdgeList(h *format.Head) bool {
	trial := *h
	trial.Notes = &format.Notes{}
	trial.Comments = slices.Clone(h.Comments)
	trial.Lines = slices.DeleteFunc(slices.Clone(h.Lines), func(line format.Line) bool { return h.Text[0] == '%' && line.Text[0] == '%' })
	hasHashTargets := restoreHashKeys(&trial, hashTarget)
	e := splitEdgeList(csv.NewHead(&trial), parsers.Options{})
	e.hasHashTargets = hasHashTargets
	rows, _ := e.sample(&trial)
	if len(rows) == 0 {
		return false
	}
	narrowest, widest := widths(rows)
	header, _ := isListHeader(trial.Lines[0].Text, e.Delimiter)
	switch {
	case narrowest < 2 || header && !namesEnds(rows[0]):
		return false
	case h.IsNamed(".edgelist", ".edges", ".el", ".ncol"):
		return true
	case narrowest != widest:
		return false
	case header || len(e.headerInComment(&trial)) == widest || readSNAP(&trial) != nil:
		return true
	case isNumberedSource(firstLine(h)):
		return false
	}
	return couldOnlyBeEdges(rows, e.delimited)
}

// isNumberedSource is true of a first line such as "# 7", with which LGL starts.
func isNumberedSource(line format.Line) bool {
	source := lglSource.FindSubmatch(line.Text)
	return source != nil && isInteger(string(source[1]))
}

// couldOnlyBeEdges judges rows of one width, with no header. Two keys a line are the same graph in either kind of list.
// A third field must be a weight that cannot be one more key.
func couldOnlyBeEdges(rows [][]string, delimited bool) bool {
	hasWordKeys := slices.ContainsFunc(rows, func(row []string) bool { return !isInteger(row[0]) || !isInteger(row[1]) })
	if hasWordKeys && !keysRecur(rows) {
		return false
	}
	if len(rows[0]) == 2 {
		return true
	}
	hasFraction := slices.ContainsFunc(rows, func(row []string) bool { return !isInteger(row[2]) })
	hasNumberKey := slices.ContainsFunc(rows, func(row []string) bool { return isNumber(row[0]) || isNumber(row[1]) })
	return len(rows[0]) == 3 && hasNumbersAt(rows, 2) && (!hasNumberKey || hasFraction && !hasWordKeys && !delimited)
}

// keysRecur reports whether some key is both a source and a target, and the first row has a key of another, as a header would not.
func keysRecur(rows [][]string) bool {
	sources, targets := map[string]bool{}, map[string]bool{}
	for _, row := range rows[1:] {
		sources[row[0]], targets[row[1]] = true, true
	}
	source, target := rows[0][0], rows[0][1]
	if targets[source] || sources[target] {
		return true
	}
	return (sources[source] || targets[target]) && slices.ContainsFunc(rows[1:], func(row []string) bool { return targets[row[0]] })
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}
