package report

import (
	"cmp"
	"slices"

	"github.com/dustin/go-humanize"
)

// The sizes, in edges or index entries, at which a row of Cassandra gets a warning.
const (
	Heavy  = 10_000  // reading it whole is slow
	severe = 100_000 // it also burdens compaction and repair
)

// Shape is the vertices, edges and index entries that a job creates, or that a graph has. Each list has its largest item first.
type Shape struct {
	IsOfGraph bool
	Labels    []Label
	Routes    []Route
	AllRoutes int64 // of which Routes may be only the largest
	// Degrees[i] counts the vertices whose degree takes i bits: 0, 1, 2 to 3, 4 to 7, and so on.
	Degrees []Degrees
	Largest []Vertex
	Heavy   int64 // vertices
	Indexes []Index
}

// Label counts vertices. Of a job's, some may be stored ones to which it adds edges.
type Label struct {
	Name             string
	Vertices, Stored int64
}

// New is the number that a job creates.
func (l Label) New() int64 { return l.Vertices - l.Stored }

// Route is the edges with one label between vertices of two labels. In a graph, the Target is empty if it does not exist.
type Route struct {
	Source, Label, Target string
	Edges                 int64
}

// Degrees counts vertices by all their edges, and by those of each direction.
type Degrees struct{ Both, Out, In int64 }

// Vertex is one vertex, by the property that holds its key.
type Vertex struct {
	Label, Property string
	Key             string // as it is shown
	Stored          bool
	Out, In         int64
	// These are set only in a graph, where a vertex may have no key. Value is the whole key.
	ID, Value string
}

// Degree counts a loop twice, as its row does.
func (v Vertex) Degree() int64 { return v.Out + v.In }

// Index is a composite index, which has one row for each value.
type Index struct {
	Name                   string
	Keys                   []string
	Entries, Values, Heavy int64
	Shared                 []Value // with more than one entry
}

// AddRow counts a row of so many entries.
func (ix *Index) AddRow(entries int64) {
	ix.Entries += entries
	ix.Values++
	if entries >= Heavy {
		ix.Heavy++
	}
}

// LargestRow is in entries.
func (ix Index) LargestRow() int64 {
	if len(ix.Shared) == 0 {
		return 1
	}
	return ix.Shared[0].Entries
}

// SortIndexes puts the one with the largest row first.
func SortIndexes(indexes []Index) {
	slices.SortFunc(indexes, func(a, b Index) int {
		return cmp.Or(cmp.Compare(b.LargestRow(), a.LargestRow()), cmp.Compare(a.Name, b.Name))
	})
}

// Value is a row of an index.
type Value struct {
	Text    string
	Entries int64
}

// Stored is the number of stored vertices that get edges.
func (s *Shape) Stored() (n int64) {
	for _, label := range s.Labels {
		n += label.Stored
	}
	return n
}

// HeavyValues is the number of heavy rows in all indexes.
func (s *Shape) HeavyValues() (n int64) {
	for _, ix := range s.Indexes {
		n += ix.Heavy
	}
	return n
}

// Commonest is the largest count in Degrees.
func (s *Shape) Commonest() (most int64) {
	for _, d := range s.Degrees {
		most = max(most, d.Both, d.Out, d.In)
	}
	return most
}

// DegreeRange returns the least and the most edges of the vertices that Degrees[i] counts.
func (*Shape) DegreeRange(i int) (least, most int64) { return 1 << i >> 1, 1<<i - 1 }

// DegreeText shows a DegreeRange.
func (s *Shape) DegreeText(i int) string {
	least, most := s.DegreeRange(i)
	if least == most {
		return humanize.Comma(least)
	}
	return humanize.Comma(least) + " – " + humanize.Comma(most)
}

// weight is a row's warning, which is also its class in the style sheet.
func weight(size int64) string {
	switch {
	case size >= severe:
		return "severe"
	case size >= Heavy:
		return "heavy"
	}
	return ""
}
