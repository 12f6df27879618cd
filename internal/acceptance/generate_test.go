//go:build servers

package acceptance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"jgload/schema"
)

// maxValues is the most that a vertex has for one key.
const maxValues = 3

// extremes has one spelling for each value, so that values are equal only if their texts are.
var extremes = map[schema.Type][]string{
	schema.String: {"", " ", "a", "007", "7", " padded ", `say "hi", then; go\`, "two\nlines\r\n", "\x7f", "\u0080", "naïve", "日本語",
		"😀", "\uffff", "${x}", "nul\x00", strings.Repeat("é", 300)},
	schema.Character: {"a", " ", ",", `"`, "é", "語", "\uffff"},
	schema.Boolean:   {"true", "false"},
	schema.Byte:      {"-128", "-1", "0", "127"},
	schema.Short:     {"-32768", "-1", "0", "256", "32767"},
	schema.Integer:   {"-2147483648", "-64", "-1", "0", "63", "64", "2147483647"},
	schema.Long:      {"-9223372036854775808", "-1", "0", "9007199254740993", "9223372036854775807"},
	schema.Float:     {"-Infinity", "-3.4028235e+38", "-0", "0", "1e-45", "0.1", "3.4028235e+38", "Infinity", "NaN"},
	schema.Double:    {"-Infinity", "-1.7976931348623157e+308", "-0", "0", "5e-324", "0.1", "1.7976931348623157e+308", "Infinity", "NaN"},
	schema.Date:      {"0001-01-01T00:00:00Z", "1969-12-31T23:59:59.999Z", "1970-01-01T00:00:00Z", "9999-12-31T23:59:59.999Z"},
	schema.Instant:   {"0001-01-01T00:00:00Z", "1969-12-31T23:59:59.999999999Z", "1970-01-01T00:00:00Z", "9999-12-31T23:59:59.000000001Z"},
	schema.UUID:      {"00000000-0000-0000-0000-000000000000", "80000000-0000-0000-8000-000000000000", "ffffffff-ffff-ffff-ffff-ffffffffffff"},
	schema.Geoshape:  {"POINT(-180 -90)", "POINT(0 0)", "POINT(13.4 52.5)", "POINT(180 90)"},
}

// longStrings lie on both sides of the 16,000 UTF-16 units above which JanusGraph compresses.
var longStrings = []string{strings.Repeat("x", 16000), strings.Repeat("x", 16001), strings.Repeat("😀", 8000), strings.Repeat("😀", 8001)}

type generator struct {
	*rand.Rand
	model
	plain bool // only what point files and adjacency lists can say
}

func newGenerator(seed uint64, plain bool) *generator {
	return &generator{Rand: rand.New(rand.NewPCG(seed, 0)), plain: plain}
}

func pick[T any](r *generator, items []T) T { return items[r.IntN(len(items))] }

func (r *generator) someOf(names []string, most int) (chosen []string) {
	for _, i := range r.Perm(len(names))[:min(len(names), 1+r.IntN(most))] {
		chosen = append(chosen, names[i])
	}
	return chosen
}

func (r *generator) startSchema(keyType schema.Type) {
	r.schema = schema.Schema{
		VertexLabels: []string{"person", "Straße"},
		PropertyKeys: []schema.PropertyKey{{Name: defaultKey, Type: keyType}},
		Indexes:      []schema.Index{{Name: "byKey", Keys: []string{defaultKey}}},
	}
	for m := schema.Multi; m <= schema.One2One; m++ {
		r.schema.EdgeLabels = append(r.schema.EdgeLabels, schema.EdgeLabel{Name: strings.ToLower(m.String()), Multiplicity: m})
	}
}

func (r *generator) randomSchema() {
	r.startSchema(pick(r, []schema.Type{schema.String, schema.Integer, schema.Long}))
	s := &r.schema
	var all, single, sortable []string
	for i, n := range r.Perm(int(schema.Geoshape) + 3) {
		key := schema.PropertyKey{Name: fmt.Sprint("p", i), Type: schema.Type(max(1, n-2))}
		key.Cardinality = pick(r, []schema.Cardinality{schema.Single, schema.Single, schema.Set, schema.List})
		s.PropertyKeys, all = append(s.PropertyKeys, key), append(all, key.Name)
		if key.Cardinality == schema.Single {
			if single = append(single, key.Name); key.Type != schema.Instant && key.Type != schema.Geoshape {
				sortable = append(sortable, key.Name)
			}
		}
	}
	for i := range 2 + r.IntN(5) {
		index := schema.Index{Name: fmt.Sprint("v", i), Keys: r.someOf(all, 3), Unique: r.IntN(4) == 0}
		if r.IntN(3) == 0 {
			index.Label = pick(r, s.VertexLabels)
		}
		s.Indexes = append(s.Indexes, index)
	}
	for i := range min(len(sortable), 1+r.IntN(3)) {
		index := schema.Index{Name: fmt.Sprint("e", i), Element: schema.Edge, Keys: r.someOf(single, 2)}
		if r.IntN(3) == 0 {
			index.Label = pick(r, s.EdgeLabels).Name
		}
		s.Indexes = append(s.Indexes, index)
	}
	for i := range min(len(sortable), 2+r.IntN(4)) {
		label := pick(r, s.EdgeLabels[:schema.One2One])
		index := schema.EdgeIndex{Name: fmt.Sprint("c", i), Label: label.Name, Keys: r.someOf(sortable, 2), Descending: r.IntN(2) == 0}
		switch index.Direction = schema.Direction(r.IntN(3)); label.Multiplicity {
		case schema.Many2One:
			index.Direction = schema.In
		case schema.One2Many:
			index.Direction = schema.Out
		}
		s.EdgeIndexes = append(s.EdgeIndexes, index)
	}
}

func (r *generator) anyValue(t schema.Type) string {
	if r.IntN(3) > 0 {
		return pick(r, extremes[t])
	}
	switch t {
	case schema.String:
		var text []rune
		for limit := pick(r, []int32{0x7f, 0x7ff, 0xd7ff}); len(text) == 0 || r.IntN(8) > 0; {
			text = append(text, 1+r.Int32N(limit))
		}
		return string(text)
	case schema.Byte, schema.Short, schema.Integer, schema.Long:
		bits := 8 << (t - schema.Byte)
		return fmt.Sprint(int64(r.Uint64()) >> (64 - bits + r.IntN(bits)))
	case schema.Float:
		return strconv.FormatFloat(r.NormFloat64()*math.Pow10(r.IntN(60)-30), 'g', -1, 32)
	case schema.Double:
		return strconv.FormatFloat(r.NormFloat64()*math.Pow10(r.IntN(600)-300), 'g', -1, 64)
	case schema.Date:
		return time.UnixMilli(r.Int64N(8e12) - 4e12).UTC().Format(time.RFC3339Nano)
	case schema.Instant:
		return time.Unix(0, r.Int64N(8e18)-4e18).UTC().Format(time.RFC3339Nano)
	case schema.UUID:
		return fmt.Sprintf("%08x-%04x-%04x-%04x-%012x", r.Uint32(), r.IntN(1<<16), r.IntN(1<<16), r.IntN(1<<16), r.Int64N(1<<48))
	case schema.Geoshape:
		return fmt.Sprintf("POINT(%v %v)", 360*r.Float64()-180, 180*r.Float64()-90)
	}
	return pick(r, extremes[t])
}

// value keeps to what JanusGraph and the format can hold under this key.
func (r *generator) value(key schema.PropertyKey) string {
	sorted := slices.ContainsFunc(r.schema.EdgeIndexes, func(ix schema.EdgeIndex) bool { return slices.Contains(ix.Keys, key.Name) })
	indexed := slices.ContainsFunc(r.schema.Indexes, func(ix schema.Index) bool { return slices.Contains(ix.Keys, key.Name) })
	if key.Type == schema.String && key.Cardinality != schema.Set && !sorted && !indexed && r.IntN(12) == 0 {
		return pick(r, longStrings)
	}
	for {
		if text := r.anyValue(key.Type); !(sorted && strings.Contains(text, "\x00")) && !(r.plain && text == "") {
			return text
		}
	}
}

func (r *generator) addVertices(n int) {
	keyType := r.schema.PropertyKeys[0].Type
	keys := []string{"0", "-1", "2147483647", "-2147483648"}
	switch keyType {
	case schema.String:
		keys = append(keys, "007", "ключ😀", "18446744073709551615", strings.Repeat("k", 1024))
	case schema.Long:
		keys = append(keys, "9007199254740993", "9223372036854775807", "-9223372036854775808")
	}
	for len(keys) < n {
		keys = append(keys, strconv.Itoa(len(keys)-1))
	}
	// A value is used once under a key of a unique index, which is more than the index asks.
	taken := map[[2]string]bool{}
	for _, id := range keys {
		v := vertex{id, pick(r, with(r.schema.VertexLabels, "vertex")), map[string][]string{}}
		for _, key := range r.valueKeys() {
			unique := slices.ContainsFunc(r.schema.Indexes, func(ix schema.Index) bool { return ix.Unique && slices.Contains(ix.Keys, key.Name) })
			count := r.IntN(maxValues + 1)
			if r.plain || key.Cardinality == schema.Single {
				count = min(count, 1)
			}
			for range count {
				text := r.value(key)
				if taken[[2]string{key.Name, text}] || key.Cardinality == schema.Set && slices.Contains(v.Values[key.Name], text) {
					continue
				}
				taken[[2]string{key.Name, text}] = unique
				v.Values[key.Name] = append(v.Values[key.Name], text)
			}
		}
		r.Vertices = append(r.Vertices, v)
	}
}

// addEdges favours a few vertices, for self-loops, parallel edges and rows with something to sort.
func (r *generator) addEdges(n int) {
	end := func() string { return pick(r, r.Vertices[:pick(r, []int{3, len(r.Vertices)})]).Key }
	for len(r.Edges) < n {
		label := pick(r, r.schema.EdgeLabels)
		e := edge{end(), end(), label.Name, map[string]string{}}
		if slices.ContainsFunc(r.Edges, func(other edge) bool { return conflict(label.Multiplicity, e, other) }) {
			continue
		}
		for _, key := range r.valueKeys() {
			if !r.plain && key.Cardinality == schema.Single && r.IntN(3) > 0 {
				e.Values[key.Name] = r.value(key)
			}
		}
		r.Edges = append(r.Edges, e)
	}
}

func conflict(m schema.Multiplicity, a, b edge) bool {
	from, to := a.From == b.From, a.To == b.To
	return a.Label == b.Label && [...]bool{schema.Simple: from && to, schema.Many2One: from, schema.One2Many: to, schema.One2One: from || to}[m]
}
