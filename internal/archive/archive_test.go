package archive

import (
	"bufio"
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"jgload/internal/janus"
	"jgload/schema"
)

func header(edges bool) *Header {
	h := &Header{Edges: edges, Labels: []string{"a", "b"}}
	for t := schema.Untyped; t <= schema.Geoshape; t++ {
		h.Keys = append(h.Keys, Key{Type: t, Used: true, Meta: t != schema.Long})
	}
	return h
}

func value(v janus.Value, meta bool) Value {
	return Value{Key: int(v.Type), Meta: meta, Bare: janus.AppendValue(nil, &v)}
}

func TestParseRefuses(t *testing.T) {
	vertex, one := AppendVertex(nil, 8, 1), janus.Value{Type: schema.Long, Int: 1}
	with := func(values ...Value) []byte {
		record := bytes.Clone(vertex)
		for _, v := range values {
			record = AppendValue(record, v)
		}
		return record
	}
	whole := with(value(one, false))
	for name, record := range map[string][]byte{
		"nothing":                       nil,
		"an unknown label":              AppendVertex(nil, 8, 2),
		"an unknown key":                with(Value{Key: 99, Bare: []byte{1}}),
		"a value that is cut short":     whole[:len(whole)-1],
		"a value of another type":       with(Value{Key: int(schema.Long), Bare: []byte{1}}),
		"a meta-property of nothing":    with(value(janus.Value{Type: schema.Byte}, true)),
		"a use that is not in the head": with(value(one, false), value(one, true)),
	} {
		if err := header(false).Parse(&Record{}, record); err == nil {
			t.Errorf("%s is accepted", name)
		}
	}
}

// FuzzPart reads a part as a restore does, and its values as the other formats do.
func FuzzPart(f *testing.F) {
	for t := schema.String; t <= schema.Geoshape; t++ {
		for _, text := range []string{"0123456789abcdef", "é😀 and sixteen", strings.Repeat("x", janus.MaxPlainUnits+1)} {
			if v := (janus.Value{Type: t, Int: 1, Float: -1.5, Bytes: []byte(text)}); t == schema.String || len(text) == 16 {
				f.Add(false, janus.AppendField(nil, AppendValue(AppendVertex(nil, 8, 0), value(v, false))))
				f.Add(true, janus.AppendField(nil, AppendValue(AppendEdge(nil, 5, 1, 8, 16), value(v, false))))
			}
		}
	}
	f.Fuzz(func(t *testing.T, edges bool, part []byte) {
		h, in := header(edges), bufio.NewReader(bytes.NewReader(part))
		for {
			var r, again Record
			record, err := Next(in, nil)
			if err != nil || h.Parse(&r, record) != nil {
				return
			}
			if record = AppendVertex(nil, r.ID, r.Label); edges {
				record = AppendEdge(nil, r.ID, r.Label, r.From, r.To)
			}
			for _, v := range r.Values {
				janus.ReadValue(h.Keys[v.Key].Type, v.Bare)
				record = AppendValue(record, v)
			}
			if err := h.Parse(&again, record); err != nil || !reflect.DeepEqual(r, again) {
				t.Errorf("%+v is read back as %+v: %v", r, again, err)
			}
		}
	})
}

func FuzzManifestAndHeader(f *testing.F) {
	m := Manifest{Version: Version, Files: []File{{Name: SchemaName}}}
	m.SHA256 = m.sum()
	for _, seed := range []any{m, header(true)} {
		text, _ := json.Marshal(seed)
		f.Add(append(text, '\n'))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if got, err := parseManifest(text); err == nil && !reflect.DeepEqual(*got, m) {
			t.Errorf("a changed manifest is accepted: %+v", got)
		}
		if _, size, err := ReadHeader(bytes.NewReader(text)); err == nil && text[size-1] != '\n' {
			t.Errorf("the header ends at %d", size)
		}
	})
}
