package ids

import (
	"slices"

	"jgload/internal/janus"
)

// Owned tells a job's elements by their ids. The zero value owns none.
type Owned struct {
	Layout janus.IDLayout
	Pools  [janus.Namespaces]Pool
}

// HasVertex reports whether the job creates the vertex.
func (o *Owned) HasVertex(id uint64) bool { return o.has(janus.NamespaceOf(id), id) }

// HasRelation reports whether the job creates the edge or the property.
func (o *Owned) HasRelation(id uint64) bool { return o.has(janus.RelationIDs, id) }

func (o *Owned) has(space janus.Namespace, id uint64) bool {
	_, found := o.number(space, id)
	return found
}

// number is the inverse of Numbering.ID.
func (o *Owned) number(space janus.Namespace, id uint64) (uint64, bool) {
	counter, at := locate(o.Layout, space, id)
	var before uint64
	for _, run := range o.Pools[space] {
		offset := counter - run.Start
		if offset < run.Count && run.strand(space) == at {
			return before + offset, true
		}
		before += run.Count
	}
	return 0, false
}

// Earlier is the ids of the earlier jobs that had the same input. It is empty for input that is new to the graph.
type Earlier []Owned

// HasVertex reports whether one of the jobs created the vertex.
func (e Earlier) HasVertex(id uint64) bool {
	return slices.ContainsFunc(e, func(o Owned) bool { return o.HasVertex(id) })
}

// HasRelation reports whether one of the jobs created the edge or the property.
func (e Earlier) HasRelation(id uint64) bool {
	_, found := e.RelationNumber(id)
	return found
}

// RelationNumber returns the number for which one of the jobs gave out a relation id. That of an edge is the same in
// all of them, since it follows from the input alone.
func (e Earlier) RelationNumber(id uint64) (uint64, bool) {
	for i := range e {
		if number, found := e[i].number(janus.RelationIDs, id); found {
			return number, true
		}
	}
	return 0, false
}
