package element

import (
	"slices"
	"strings"

	"jgload/internal/format"
	"jgload/parsers"
)

// Direction is what a file says of an edge.
type Direction uint8

const (
	AsGraph Direction = iota // as Output.SetUndirected says
	Directed
	Undirected
	Mutual // it stands for an edge each way
)

// survey is what the first pass over a Document learns, beside its columns.
type survey struct {
	notes *format.Notes
	said  map[string]bool

	undirectedLine int64             // where the graph is called undirected, or 0
	edges          [Mutual + 1]int64 // by Direction
	firstEdge      [Mutual + 1]int64 // the line of the first of those

	graphAttributes []string // quoted
	graphLine       int64    // of the first of those
}

func (s *survey) countDirection(e *Element) {
	if e.Kind != parsers.Edge {
		return
	}
	if s.edges[e.Direction] == 0 {
		s.firstEdge[e.Direction] = e.Line
	}
	s.edges[e.Direction]++
}

// undirectedEdges says, by Direction, which edges are followed by their reverse.
type undirectedEdges [Mutual + 1]bool

func (u undirectedEdges) loadsBothWays(e *Element) bool {
	return e.Kind == parsers.Edge && u[e.Direction]
}

// settleDirections applies --undirected to all edges, or in a graph that has both kinds, to the undirected ones.
// Without the flag, it tells of those.
func (s *survey) settleDirections(flag bool) undirectedEdges {
	directed := s.edges[Directed]
	undirected := s.edges[Undirected]
	line := s.firstEdge[Undirected]
	graphIsUndirected := s.undirectedLine > 0
	if graphIsUndirected {
		undirected += s.edges[AsGraph]
		line = s.undirectedLine
	} else {
		directed += s.edges[AsGraph]
	}
	mixed := directed > 0 && undirected > 0
	switch {
	case mixed && flag:
		s.notes.Noticef(line, "the graph has both kinds of edge, so --undirected applies only to the %d undirected of %d",
			undirected, directed+undirected)
	case mixed:
		s.notes.Noticef(line, "the graph has undirected edges, %d of %d; each is loaded once, from its source to its target, "+
			"unless you give --undirected", undirected, directed+undirected)
	case !flag && (undirected > 0 || graphIsUndirected && directed+s.edges[Mutual] == 0):
		s.notes.Noticef(line, "the graph is undirected; each edge is loaded once, from its source to its target, unless you give --undirected")
	}
	if s.edges[Mutual] > 0 {
		s.notes.Noticef(s.firstEdge[Mutual], "each mutual edge is loaded in both directions")
	}
	return undirectedEdges{AsGraph: flag && (graphIsUndirected || !mixed), Directed: flag && !mixed, Undirected: flag, Mutual: true}
}

func (s *survey) addGraphAttribute(name string, line int64) {
	const most = 10
	if len(s.graphAttributes) == 0 {
		s.graphLine = line
	}
	switch quoted := format.Show([]byte(name)); {
	case len(s.graphAttributes) > most || slices.Contains(s.graphAttributes, quoted):
	case len(s.graphAttributes) == most:
		s.graphAttributes = append(s.graphAttributes, "and more")
	default:
		s.graphAttributes = append(s.graphAttributes, quoted)
	}
}

func (s *survey) noticeGraphAttributes() {
	if len(s.graphAttributes) > 0 {
		s.notes.Noticef(s.graphLine, "JanusGraph has no properties of a graph as a whole, so these are not loaded: %s",
			strings.Join(s.graphAttributes, ", "))
	}
}
