package encode_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jgload/internal/graph/ids"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/parsers"
)

var (
	layout = janus.Settings{MaxPartitions: 32, TagBits: 4}.IDLayout()
	// The pools have gaps, as when a server wins some blocks.
	vertexPool   = ids.Pool{{Start: 1, Count: 10}, {Start: 101, Count: 5}, {Start: 201, Count: 1 << 20}}
	relationPool = ids.Pool{{Start: 81, Count: 80}, {Start: 801, Count: 1 << 20}}

	vertexLabels = []string{janus.DefaultLabel, "A", "B"}
	edgeLabels   = []string{"MULTI", "SIMPLE", "MANY2ONE", "ONE2MANY", "ONE2ONE"} // each named after its multiplicity
	valueColumns = []string{"name", "email", "tag", "visit"}
)

const unknownLabel = "undeclared"

// place is a record's line, and its number among all records.
type place struct {
	file        string
	line, order int
}

type vertexRecord struct {
	place
	key, label string
	values     []string // for valueColumns
}

type edgeRecord struct {
	place
	from, fromLabel, to string // a source that stands alone has no target
	label, id, note     string
	creates             bool
}

type storedVertex struct {
	id    uint64
	label string
}

// scenario is a job: its input, its policies and the graph that it finds.
type scenario struct {
	onDuplicate, onExisting, onMissing, onExistingEdge rules.Policy
	uniqueKey                                          bool
	hasAllLabels                                       bool // the graph has unknownLabel too
	infers                                             bool // the graph gets some of its labels only once the input is checked
	stored                                             map[string][]storedVertex
	vertices                                           []vertexRecord
	edges                                              []edgeRecord
	files                                              []*inputFile
}

type inputFile struct {
	path   string
	format parsers.Format
	lines  []string
}

func (s *scenario) catalog(t *testing.T, edits ...func(*janus.Catalog)) *janus.Catalog {
	c := &janus.Catalog{VertexLabels: []*janus.VertexLabel{{ID: 525, Name: "A"}, {ID: 1037, Name: "B"}}}
	for i, key := range []string{"key SINGLE", "name SINGLE", "email SINGLE", "tag SET", "visit LIST", "note SINGLE"} {
		name, cardinality, _ := strings.Cut(key, " ")
		c.Keys = append(c.Keys, &janus.RelationType{ID: uint64(i+1)<<10 + 5, Name: name, TypeName: "String", Cardinality: cardinality})
	}
	for i, name := range edgeLabels {
		c.EdgeLabels = append(c.EdgeLabels, &janus.RelationType{ID: uint64(i+10)<<10 + 21, Name: name, Multiplicity: name})
	}
	index := func(name, on string, key int, card string) *janus.Index {
		return &janus.Index{ID: uint64(key+1)<<8 + 9, Name: name, On: on, FieldIDs: []uint64{c.Keys[key].ID}, Card: card}
	}
	c.Indexes = []*janus.Index{
		index("byKey", janus.OnVertex, 0, "SET"), index("byEmail", janus.OnVertex, 2, "SINGLE"),
		index("byTag", janus.OnVertex, 3, "LIST"), index("byNote", janus.OnEdge, 5, "SET"),
	}
	if s.uniqueKey {
		c.Indexes[0].Card = "SINGLE"
	}
	if s.hasAllLabels {
		c.VertexLabels = append(c.VertexLabels, &janus.VertexLabel{ID: 1549, Name: unknownLabel})
		c.EdgeLabels = append(c.EdgeLabels, &janus.RelationType{ID: 20<<10 + 21, Name: unknownLabel, Multiplicity: "MULTI"})
	}
	for _, edit := range edits {
		edit(c)
	}
	if err := c.Link(); err != nil {
		t.Fatal(err)
	}
	return c
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// newScenario writes input in which keys, values and edges often collide.
func newScenario(t *testing.T, seed uint64) *scenario {
	r, dir := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
	s := &scenario{
		onDuplicate: pick(r, rules.Reject, rules.First, rules.Merge, rules.Merge), onExisting: pick(r, rules.Keep, rules.Reject),
		onMissing: pick(r, rules.Reject, rules.Skip, rules.Create), onExistingEdge: pick(r, rules.Add, rules.Add, rules.Keep),
		uniqueKey: r.IntN(2) == 0, stored: map[string][]storedVertex{},
	}
	keys, labels := pick(r, 5, 30, 120), pick(r, edgeLabels[:1], edgeLabels, edgeLabels)
	key := func() string { return fmt.Sprint("k", r.IntN(keys)) }
	sometimes := func(prefix string, distinct int) string { return pick(r, "", fmt.Sprint(prefix, r.IntN(distinct))) }
	label := func(known []string) string {
		if r.IntN(40) == 0 {
			return unknownLabel
		}
		return pick(r, known...)
	}
	if r.IntN(3) == 0 {
		for i := range uint64(keys / 2) {
			key := key()
			s.stored[key] = append(s.stored[key], storedVertex{layout.ID(janus.VertexIDs, 1<<30+i), pick(r, vertexLabels...)})
		}
	}

	var file *inputFile
	start := func(format parsers.Format, header ...string) {
		file = &inputFile{filepath.Join(dir, fmt.Sprint(len(s.files), ".txt")), format, header}
		s.files = append(s.files, file)
	}
	next := func() place { return place{file.path, len(file.lines) + 1, len(s.vertices) + len(s.edges)} }
	write := func(format string, args ...any) { file.lines = append(file.lines, fmt.Sprintf(format, args...)) }

	for range 1 + r.IntN(6) {
		start(parsers.Points, "id,label,"+strings.Join(valueColumns, ","))
		for range keys / 2 {
			v := vertexRecord{next(), key(), label(vertexLabels),
				[]string{sometimes(strings.Repeat("n", 150), 2), sometimes("e", keys), sometimes("t", 3), sometimes("v", 2)}}
			if len(s.stored) > 0 {
				v.values[1] = "" // a unique value would be looked up in Cassandra
			}
			s.vertices = append(s.vertices, v)
			write("%s,%s,%s", v.key, v.label, strings.Join(v.values, ","))
		}
	}

	creates := s.onMissing == rules.Create
	start(parsers.Adjacency)
	for range keys {
		from, fromLabel := key(), pick(r, vertexLabels...)
		var items []string
		for range pick(r, 0, 1, 2, 12) {
			e := edgeRecord{place: next(), from: from, fromLabel: fromLabel, to: key(), label: label(labels), creates: creates}
			s.edges, items = append(s.edges, e), append(items, e.to+":"+e.label)
		}
		if items == nil {
			s.edges = append(s.edges, edgeRecord{place: next(), from: from, fromLabel: fromLabel, creates: creates})
		}
		write("%s,%s %s", from, fromLabel, strings.Join(items, ","))
	}
	if r.IntN(2) == 0 {
		start(parsers.SelfDescribing, "~id,~from,~to,~label,note")
		for first := len(s.edges); len(s.edges) < first+keys; {
			e := edgeRecord{from: key(), to: key(), label: label(labels), id: fmt.Sprint("e", r.IntN(2*keys)), creates: creates}
			if len(s.edges) > first && r.IntN(3) == 0 {
				e = pick(r, s.edges[first:]...)
			}
			e.place, e.note = next(), sometimes("x", 2)
			s.edges = append(s.edges, e)
			write("%s,%s,%s,%s,%s", e.id, e.from, e.to, e.label, e.note)
		}
	}
	if r.IntN(2) == 0 {
		start(parsers.EdgeList)
		for range keys {
			e := edgeRecord{place: next(), from: key(), to: key() + pick(r, "", "x"), label: "MULTI", creates: true}
			s.edges = append(s.edges, e)
			write("%s %s", e.from, e.to)
		}
	}
	for _, file := range s.files {
		if err := os.WriteFile(file.path, []byte(strings.Join(file.lines, "\n")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return s
}
