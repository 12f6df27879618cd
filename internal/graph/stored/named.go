package stored

import (
	"bytes"
	"context"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/store"
	"jgload/schema"
)

const (
	// edgeBytesAtOnce bounds the Cells in which a row's edges are yielded.
	edgeBytesAtOnce = 8 << 10
	// maxListedColumns is as many as a scan asks for by name.
	maxListedColumns = 16
)

// Wants is all that a job needs of the vertices that its input names.
type Wants struct {
	// Keys are the properties by which it names them.
	Keys []*janus.RelationType
	// Of tells what it needs of the vertex that has a value for one of the Keys. It may ask for too much.
	Of func(key int, value []byte) (values, edges bool)
	// Values are the keys whose values it needs.
	Values []*janus.RelationType
	// Edges are the heads of the columns of the edges that it needs.
	Edges [][]byte
}

// Named takes what ScanNamed finds. All of it is valid only during a call.
type Named struct {
	// Vertex gets a vertex once for each key for which anything is wanted. It has Cells if its values are.
	Vertex func(key int, v Vertex)
	// Edges gets the cells of a vertex's edges, in any number of calls.
	Edges func(vertex uint64, cells Cells)
}

// ScanNamed is ScanVertices for a job that needs values and edges too.
func (g *Graph) ScanNamed(ctx context.Context, tokens store.TokenRange, wants *Wants, out Named) error {
	s := &namedScan{wants: wants, out: out}
	s.keys = gatherer{graph: g, keys: wants.Keys, yield: s.noteKey}
	own := keyColumns(slices.Concat(wants.Keys, wants.Values))
	for _, head := range slices.Concat(own, wants.Edges) {
		s.heads[head[0]] = append(s.heads[head[0]], head)
	}
	scan := store.Scan{Table: janus.EdgeStore, Tokens: tokens, Detail: store.WithTimes}
	hasManyColumns := func(key *janus.RelationType) bool { return rules.CardinalityOf(key) != schema.Single }
	switch {
	case len(wants.Edges) > 0:
		scan.Until = store.After(slices.MaxFunc(wants.Edges, bytes.Compare))
	case len(own) > maxListedColumns || slices.ContainsFunc(wants.Values, hasManyColumns):
		scan.Until = janus.FirstEdgeColumn
	default:
		slices.SortFunc(own, bytes.Compare)
		scan.Columns = slices.CompactFunc(own, bytes.Equal)
	}
	if err := g.Cells.Scan(ctx, scan, s.add); err != nil {
		return err
	}
	s.endRow()
	return nil
}

// namedScan follows the cells of one range.
type namedScan struct {
	wants *Wants
	out   Named
	heads [256][][]byte // of the wanted cells, by their first byte
	keys  gatherer

	row     []byte
	packer  Packer
	found   []foundKey
	values  []byte // of those
	inEdges bool   // the row's own cells have ended
	edgesOf uint64 // the row's vertex if its edges are wanted, or 0
}

type foundKey struct {
	key int
	Vertex
}

func (s *namedScan) add(c *store.Cell) bool {
	if len(c.Column) == 0 || !s.isWanted(c.Column) {
		return true
	}
	if !bytes.Equal(c.Key, s.row) {
		s.endRow()
		s.row = append(s.row[:0], c.Key...)
	}
	if c.Column[0] < janus.FirstEdgeColumn[0] {
		s.packer.Add(c)
		return s.keys.add(c)
	}
	if !s.inEdges {
		s.endOwnCells()
	}
	if s.edgesOf != 0 {
		s.packer.Add(c)
	}
	if len(s.packer.Cells) >= edgeBytesAtOnce {
		s.yieldEdges()
	}
	return true
}

func (s *namedScan) isWanted(column []byte) bool {
	for _, head := range s.heads[column[0]] {
		if bytes.HasPrefix(column, head) {
			return true
		}
	}
	return false
}

func (s *namedScan) noteKey(key int, v Vertex) {
	s.values = append(s.values, v.Key...)
	v.Key = s.values[len(s.values)-len(v.Key):]
	s.found = append(s.found, foundKey{key, v})
}

func (s *namedScan) endOwnCells() {
	for _, f := range s.found {
		values, edges := s.wants.Of(f.key, f.Key)
		if values {
			f.Cells = s.packer.Cells
		}
		if edges {
			s.edgesOf = f.ID
		}
		if values || edges {
			s.out.Vertex(f.key, f.Vertex)
		}
	}
	s.found = s.found[:0]
	s.values = s.values[:0]
	s.packer.Reset()
	s.inEdges = true
}

func (s *namedScan) yieldEdges() {
	if len(s.packer.Cells) > 0 {
		s.out.Edges(s.edgesOf, s.packer.Cells)
	}
	s.packer.Reset()
}

func (s *namedScan) endRow() {
	if !s.inEdges {
		s.endOwnCells()
	}
	s.yieldEdges()
	s.inEdges = false
	s.edgesOf = 0
}
