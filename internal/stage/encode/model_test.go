package encode_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"jgload/internal/graph/ids"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/stage/scan"
	"jgload/schema"
)

// model works a scenario out in plain maps, one rule after another.
type model struct {
	*scenario
	byKey   map[string][]*modelVertex // the stored ones, the declared one, then those that edges create
	meant   map[string]*modelVertex   // what a key means with no label
	kept    []*modelEdge
	bad     []place
	outcome outcome
}

type modelVertex struct {
	merged []place // of the records that were merged into it
	place
	id     uint64
	stored bool
	label  string
	values []namedValue
}

type namedValue struct{ name, value string }

type modelEdge struct {
	edgeRecord
	number  int
	out, in *modelVertex
}

func predict(s *scenario, catalog *janus.Catalog) outcome {
	m := &model{scenario: s, byKey: map[string][]*modelVertex{}, meant: map[string]*modelVertex{}}
	m.placeVertices(m.declareVertices())
	m.createVertices()
	m.joinEdges()
	m.applyEdgeRules()
	m.encode(catalog)
	slices.SortFunc(m.bad, func(a, b place) int { return a.order - b.order })
	for _, at := range m.bad {
		m.outcome.BadLines = append(m.outcome.BadLines, fmt.Sprint(at.file, ":", at.line))
	}
	return m.outcome
}

func (m *model) reject(at place, tally *tally) {
	m.bad, tally.Rejected = append(m.bad, at), tally.Rejected+1
}

func (m *model) declareVertices() (declared []*modelVertex) {
	firsts, counts := map[string]*modelVertex{}, &m.outcome.Vertices
	for _, r := range m.vertices {
		switch first := firsts[r.key]; {
		case r.label == unknownLabel:
			m.reject(r.place, counts)
		case first == nil:
			firsts[r.key] = &modelVertex{place: r.place, label: r.label, values: []namedValue{{"key", r.key}}}
			firsts[r.key].merge(r)
			declared = append(declared, firsts[r.key])
		case m.onDuplicate == rules.First:
			counts.Skipped++
		case m.onDuplicate == rules.Merge && first.merge(r):
			counts.Existing++
			first.merged = append(first.merged, r.place)
		default:
			m.reject(r.place, counts)
		}
	}
	return declared
}

func (v *modelVertex) value(name string) string {
	for _, have := range v.values {
		if have.name == name {
			return have.value
		}
	}
	return ""
}

func (v *modelVertex) merge(r vertexRecord) bool {
	clash := func(a, b, none string) bool { return a != none && b != none && a != b }
	if clash(v.label, r.label, janus.DefaultLabel) || clash(v.value("name"), r.values[0], "") || clash(v.value("email"), r.values[1], "") {
		return false
	}
	if v.label == janus.DefaultLabel {
		v.label = r.label
	}
	for i, name := range valueColumns {
		if next := (namedValue{name, r.values[i]}); next.value != "" && (name == "visit" || !slices.Contains(v.values, next)) {
			v.values = append(v.values, next)
		}
	}
	return true
}

func (m *model) withLabel(key, label string) []*modelVertex {
	return slices.DeleteFunc(slices.Clone(m.byKey[key]), func(v *modelVertex) bool { return v.label != label })
}

func only(vertices []*modelVertex) *modelVertex {
	if len(vertices) != 1 {
		return nil
	}
	return vertices[0]
}

func (m *model) placeVertices(declared []*modelVertex) {
	counts, emails, counted := &m.outcome.Vertices, map[string]bool{}, map[string]bool{}
	for key, all := range m.stored {
		for _, v := range all {
			m.byKey[key] = append(m.byKey[key], &modelVertex{id: v.id, label: v.label, stored: true})
		}
		m.meant[key] = only(m.byKey[key])
	}
	for _, v := range declared {
		switch key, email := v.value("key"), v.value("email"); {
		case m.stored[key] != nil:
			m.meant[key], counted[key] = cmp.Or(m.meant[key], only(m.withLabel(key, v.label))), true
			if m.meant[key] == nil || m.onExisting == rules.Reject {
				m.reject(v.place, counts)
			} else {
				counts.Existing++
			}
		case email != "" && emails[email]:
			m.reject(v.place, counts)
			for _, place := range v.merged {
				counts.Existing--
				m.reject(place, counts)
			}
		default:
			m.byKey[key], m.meant[key], emails[email] = []*modelVertex{v}, v, true
		}
	}
	for _, e := range m.edges {
		for _, key := range []string{e.from, e.to} {
			if e.creates && e.label != unknownLabel && m.stored[key] != nil && !counted[key] {
				counted[key] = true
				counts.Existing++
			}
		}
	}
}

// createVertices makes those that edges name with a label first, since they also serve the ends that name none.
func (m *model) createVertices() {
	create := func(key, label string) {
		v := &modelVertex{label: label, values: []namedValue{{"key", key}}}
		if m.byKey[key] = append(m.byKey[key], v); len(m.byKey[key]) == 1 {
			m.meant[key] = v
		}
	}
	creating := slices.DeleteFunc(slices.Clone(m.edges), func(e edgeRecord) bool { return !e.creates || e.label == unknownLabel })
	for _, e := range creating {
		if e.fromLabel != "" && len(m.withLabel(e.from, e.fromLabel)) == 0 && !(m.uniqueKey && m.byKey[e.from] != nil) {
			create(e.from, e.fromLabel)
		}
	}
	for _, e := range creating {
		for _, key := range []string{e.from, e.to} {
			if key != "" && m.byKey[key] == nil {
				create(key, janus.DefaultLabel)
			}
		}
	}
}

// find returns nil if the end is missing or ambiguous.
func (m *model) find(key, label string) (v *modelVertex, missing bool) {
	if label == "" {
		return m.meant[key], m.byKey[key] == nil
	}
	matches := m.withLabel(key, label)
	return only(matches), len(matches) == 0
}

func (m *model) joinEdges() {
	for number, e := range m.edges {
		counts := &m.outcome.Edges
		out, missing := m.find(e.from, e.fromLabel)
		in := out
		if e.to == "" {
			counts = &m.outcome.Vertices
		} else if out != nil {
			in, missing = m.find(e.to, "")
		}
		switch {
		case e.label != unknownLabel && missing && m.onMissing == rules.Skip:
			counts.Skipped++
		case e.label == unknownLabel || in == nil:
			m.reject(e.place, counts)
		case e.to != "":
			m.kept = append(m.kept, &modelEdge{e, number, out, in})
		}
	}
}

func (m *model) applyEdgeRules() {
	type subject struct {
		name    string
		out, in *modelVertex
	}
	counts, keep := &m.outcome.Edges, m.onExistingEdge == rules.Keep
	// allowOne drops the edges that repeat a subject. They are bad records unless the first absorbs them.
	allowOne := func(claim func(*modelEdge) (subject, bool), absorbs func(first, e *modelEdge) bool) {
		firsts := map[subject]*modelEdge{}
		var kept []*modelEdge
		for _, e := range m.kept {
			switch s, applies := claim(e); {
			case !applies || firsts[s] == nil:
				firsts[s], kept = e, append(kept, e)
			case absorbs(firsts[s], e):
				counts.Existing++
			default:
				m.reject(e.place, counts)
			}
		}
		m.kept = kept
	}
	never := func(_, _ *modelEdge) bool { return false }
	allowOne(func(e *modelEdge) (subject, bool) { return subject{name: e.id}, e.id != "" }, func(first, e *modelEdge) bool {
		same := first.out == e.out && first.in == e.in && first.label == e.label && (first.note == "" || e.note == "" || first.note == e.note)
		if same {
			first.note = cmp.Or(first.note, e.note)
		}
		return same
	})
	allowOne(func(e *modelEdge) (subject, bool) { return subject{e.label, e.out, e.in}, keep || e.label == "SIMPLE" },
		func(_, _ *modelEdge) bool { return keep })
	allowOne(func(e *modelEdge) (subject, bool) {
		return subject{name: e.label, out: e.out}, e.label == "MANY2ONE" || e.label == "ONE2ONE"
	}, never)
	allowOne(func(e *modelEdge) (subject, bool) {
		return subject{name: e.label, in: e.in}, e.label == "ONE2MANY" || e.label == "ONE2ONE"
	}, never)
	counts.Created = int64(len(m.kept))
}

func bare(text string) []byte {
	return janus.AppendValue(nil, &janus.Value{Type: schema.String, Bytes: []byte(text)})
}

func nthID(pool ids.Pool, space janus.Namespace, n int) uint64 {
	for ; uint64(n) >= pool[0].Count; pool = pool[1:] {
		n -= int(pool[0].Count)
	}
	return layout.ID(space, pool[0].Start+uint64(n))
}

// encode numbers the elements as a resumed job relies on: vertices by the hash of their key, and relations first by
// edge record and then by vertex.
func (m *model) encode(catalog *janus.Catalog) {
	encoder := janus.NewEncoder(layout, func(table janus.Table, row []byte) {
		key, cells := janus.NextField(row)
		m.outcome.Cells = append(m.outcome.Cells, formatCells(table, key, cells)...)
	})
	relations := len(m.edges)
	nextRelation := func() uint64 {
		relations++
		return nthID(relationPool, janus.RelationIDs, relations-1)
	}
	byHash := func(a, b string) int { return cmp.Compare(scan.Hash(0, bare(a)), scan.Hash(0, bare(b))) }
	for _, key := range slices.SortedFunc(maps.Keys(m.byKey), byHash) {
		for _, v := range m.byKey[key] {
			if v.stored {
				continue
			}
			v.id = nthID(vertexPool, janus.VertexIDs, int(m.outcome.Vertices.Created))
			m.outcome.Vertices.Created++
			encoded := janus.Vertex{ID: v.id, Label: catalog.VertexLabel(v.label), ExistsRelation: nextRelation(), LabelRelation: nextRelation()}
			for _, p := range v.values {
				encoded.Properties = append(encoded.Properties, janus.Property{Key: catalog.Key(p.name), Value: bare(p.value), Relation: nextRelation()})
			}
			encoder.Vertex(&encoded)
		}
	}
	for _, e := range m.kept {
		encoded := janus.Edge{Label: catalog.EdgeLabel(e.label), Relation: nthID(relationPool, janus.RelationIDs, e.number), Out: e.out.id, In: e.in.id}
		if e.note != "" {
			encoded.Properties = []janus.Property{{Key: catalog.Key("note"), Value: bare(e.note)}}
		}
		encoder.Edge(&encoded)
	}
	encoder.Flush()
	slices.Sort(m.outcome.Cells)
	m.outcome.RelationIDs = uint64(relations)
}
