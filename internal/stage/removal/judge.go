package removal

import (
	"bytes"

	"jgload/internal/graph/erase"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/store"
	"jgload/schema"
)

// judge decides which cells go, and counts their elements. It belongs to one goroutine.
type judge struct {
	*survey
	lane    int
	skimmer *janus.Skimmer
	decoder *janus.Decoder
	counts  Counts

	// Of the open row:
	table    janus.Table
	key      []byte
	vertex   uint64
	isVertex bool
	goes     bool // it is the row of a vertex in the set
	run      run
}

func (s *survey) newJudge(lane int) *judge {
	j := &judge{survey: s, lane: lane, skimmer: janus.NewSkimmer(s.Catalog), decoder: janus.NewDecoder(s.Catalog)}
	j.run = run{plan: s.found.Deletions, lane: lane, quiet: s.Quiet}
	return j
}

// add takes the next cell of a table whose rows it is shown whole, and in order.
func (j *judge) add(table janus.Table, c *store.Cell) {
	if table != j.table || !bytes.Equal(c.Key, j.key) {
		j.endRow()
		j.startRow(table, c.Key)
	}
	switch {
	case j.goes:
		j.noteOwn(c)
		j.run.addToRow(c)
	case j.removes(c):
		j.run.add(c)
	default:
		j.run.spare()
	}
}

// addAlone takes a cell of a row that stays, and of which it is not shown the rest.
func (j *judge) addAlone(table janus.Table, c *store.Cell) {
	j.endRow()
	j.startRow(table, c.Key)
	if j.removes(c) {
		j.run.deleteCell(c.Column, c.Time)
	}
}

func (j *judge) startRow(table janus.Table, key []byte) {
	j.table = table
	j.key = append(j.key[:0], key...)
	j.vertex, j.isVertex = j.Graph.IDs.VertexOf(key)
	j.goes = table == janus.EdgeStore && j.isVertex && j.Set.HasVertex(j.vertex)
	stage := erase.StageOf(table)
	if j.goes && j.Graph.IsDirect {
		stage = erase.OwnVertices
	}
	j.run.start(stage, j.key)
}

// endRow must follow the last cell.
func (j *judge) endRow() {
	if j.goes {
		j.note(store.Element{Vertex: j.vertex}, janus.OnVertex, "")
	}
	j.run.end()
	j.key = j.key[:0]
	j.goes = false
}

// noteOwn counts and notes what a cell stands for, in a row that goes whole.
func (j *judge) noteOwn(c *store.Cell) {
	h, err := j.skimmer.Head(c.Column)
	switch {
	case err != nil || h.Copy != nil || h.Incoming:
	case h.Kind == janus.ExistsCell:
		j.counts.Vertices++
	case h.Kind == janus.EdgeCell && !j.notesElements:
		j.counts.Edges++
	case h.Kind == janus.EdgeCell:
		other, relation, _ := h.EdgeIn(c.Column, c.Value)
		j.noteEdge(h, other, relation)
	case h.Kind == janus.PropertyCell && j.notesElements:
		skimmed, _ := j.skimmer.Skim(h, c.Column, c.Value)
		j.note(store.Element{Vertex: j.vertex, Relation: skimmed.Relation, Type: h.Type.ID}, janus.OnProperty, h.Type.Name)
	}
}

func (j *judge) noteEdge(h *janus.Head, target, relation uint64) {
	j.counts.Edges++
	j.note(store.Element{Vertex: j.vertex, Relation: relation, Type: h.Type.ID, Target: target}, janus.OnEdge, h.Type.Name)
}

// note takes an element that goes, with its label if that is known. The server's survey has one goroutine, which fills all lanes.
func (j *judge) note(e store.Element, on, label string) {
	drop := func(list *spill.Bins) {
		list.Lane(int(list.Records()) % j.jobRun.Space.Workers)[0].Append(e.AppendTo(nil))
	}
	j.found.Documents.AddUnread(j.lane, e, on, label)
	if j.Graph.IsDirect {
		return
	}
	switch on {
	case janus.OnEdge:
		drop(j.found.EdgesToDrop)
	case janus.OnVertex:
		drop(j.found.VerticesToDrop)
	}
}

// removes judges a cell in a row that stays. One that cannot be read names nothing.
func (j *judge) removes(c *store.Cell) bool {
	if j.table == janus.GraphIndex {
		return j.removesEntry(c)
	}
	if !j.isVertex || c.Column[0] < janus.FirstEdgeColumn[0] {
		return false
	}
	h, err := j.skimmer.Head(c.Column)
	if err != nil || h.Kind != janus.EdgeCell {
		return false
	}
	other, relation, err := h.EdgeIn(c.Column, c.Value)
	if err != nil || !j.Set.HasEdge(relation) && !j.takesEdges(other, h.Type) {
		return false
	}
	if h.Copy == nil && !h.Incoming {
		j.noteEdge(h, other, relation)
	}
	return true
}

func (j *judge) removesEntry(c *store.Cell) bool {
	e, _ := j.decoder.Entry(c.Key, c.Value)
	if e.Index == nil {
		return false
	}
	if j.Set.HasVertex(e.Vertex) {
		return true
	}
	return e.Index.On == janus.OnEdge && (j.Set.HasEdge(e.Relation) || j.takesEdges(e.Target, j.Catalog.EdgeLabelByID(e.Label)))
}

// takesEdges reports whether the edges with a label go that have a vertex at their far end.
func (j *judge) takesEdges(other uint64, label *janus.RelationType) bool {
	return j.Set.HasVertex(other) && label != nil && label.Head(schema.In) != nil
}
