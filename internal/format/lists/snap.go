package lists

import (
	"bytes"
	"regexp"

	"jgload/internal/format"
)

var snapLine = regexp.MustCompile(`(?i)^#\s*nodes:\s*(\d{1,18})[\s,;]+edges:\s*(\d{1,18})(?:\s|$)`)

// snapCounts are those of the comment "# Nodes: N Edges: M". Published files are not exact about them: they count an
// undirected edge once or twice, however often they list it, and some are slightly off.
type snapCounts struct {
	nodes      int64
	edges      format.Count
	undirected bool // a comment says so
}

// readSNAP returns nil for a file without that comment.
func readSNAP(h *format.Head) *snapCounts {
	var found *snapCounts
	undirected := false
	for line := range h.AllLines {
		if line.Start.Offset >= h.Start.Offset {
			break
		}
		undirected = undirected || bytes.Contains(bytes.ToLower(line.Text), []byte("undirected"))
		if counts := numbersIn(snapLine, line.Text); counts != nil {
			found = &snapCounts{nodes: counts[0], edges: format.Count{Line: line.Start.Line, What: "edges", Declared: counts[1]}}
		}
	}
	if found != nil {
		found.undirected = undirected
	}
	return found
}

// highestTracked bounds the keys that are counted, so that their set stays in proportion to the graph.
func (s *snapCounts) highestTracked() int64 {
	return min(64*min(s.nodes, maxDeclaredVertices)+1<<16, maxDeclaredVertices)
}

// check refuses a file that is evidently cut off, and tells of any other difference. nodes is unknownSize if they were not counted.
func (s *snapCounts) check(notes *format.Notes, nodes, edges int64, endsWithinLine bool) error {
	declared := s.edges.Declared
	isSlightlyOff := declared-edges <= declared/100
	isCountedTwice := s.undirected && 2*edges == declared
	if edges < declared && !isCountedTwice && (endsWithinLine || !isSlightlyOff) {
		return s.edges.Check(notes, edges)
	}
	if edges != declared {
		notes.Noticef(s.edges.Line, "the file declares %d edges but lists %d, which are all loaded", declared, edges)
	}
	if nodes != unknownSize && nodes != s.nodes {
		notes.Noticef(s.edges.Line, "the file declares %d vertices, but its edges name %d; a --vertex-list adds vertices that have no edge",
			s.nodes, nodes)
	}
	return nil
}
