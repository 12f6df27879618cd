package verify

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"jgload/internal/janus"
	"jgload/internal/stage/rejects"
	"jgload/internal/work"
)

// elementJudge names the ways in which the graph differs from the input.
type elementJudge struct{ *Run }

// report takes a finding about one element.
type report func(kind Kind, format string, args ...any)

// hasRecord is false if the input lacks the element, or if only edges name the vertex.
func hasRecord(want *fact) bool { return want != nil && len(want.payload) > 0 }

func (j elementJudge) reportAt(want *fact, quote rejects.Cause) report {
	return func(kind Kind, format string, args ...any) {
		j.addAt(work.Position(binary.BigEndian.Uint64(want.payload)), kind, quote, format, args...)
	}
}

func (j elementJudge) place(note []byte, want *fact) {
	if hasRecord(want) {
		j.reportAt(want, rejects.Record)(Kind(note[0]), "%s", note[1:])
	} else {
		j.Add(Kind(note[0]), "%s", note[1:])
	}
}

func (j elementJudge) differ(subject []byte, want, got *fact) {
	switch {
	case subject[0] == vertexSubject:
		j.differInVertex(numbersOf(subject)[0], want, got)
	case got == nil:
		j.reportAt(want, rejects.Ends)(Missing, "is not in the graph")
	case want != nil && got.isFlagged():
	case want != nil:
		values := parseValues(got.content)
		for i := 0; i < len(values) && j.graph.UpdatesEdges; i++ {
			values[i].side = accounted
		}
		j.differInValues(parseValues(want.content), values, j.reportAt(want, rejects.Ends))
	case got.side == unaccounted:
		j.Add(Extra, "%s is not in the input", j.describeEdge(numbersOf(subject)))
	}
}

func (r *Run) labelName(id uint64) string {
	if label := r.vertexLabels[id]; label != nil {
		return label.Name
	}
	return janus.DefaultLabel
}

func (j elementJudge) show(v value) string {
	return j.types[v.key].Name + "=" + j.showBare(v)
}

func (j elementJudge) showBare(v value) string {
	var meta []string
	for _, m := range parseValues(v.meta) {
		meta = append(meta, j.show(m))
	}
	if meta == nil {
		return janus.Text(j.types[v.key].Type, v.bare)
	}
	return fmt.Sprintf("%s {%s}", janus.Text(j.types[v.key].Type, v.bare), strings.Join(meta, ", "))
}

// differInVertex lacks got only if the input names the vertex by two of its keys, since it finds its vertices among the
// scanned ones.
func (j elementJudge) differInVertex(id uint64, want, got *fact) {
	if got == nil {
		if hasRecord(want) {
			j.reportAt(want, rejects.Key)(Different, "is that of a vertex which has other values, and which the input also names by another key")
		}
		return
	}
	label, size := binary.Uvarint(got.content)
	values := parseValues(got.content[size:])
	for i := range values {
		values[i].side = side(got.payload[i])
	}
	if hasRecord(want) {
		report := j.reportAt(want, rejects.Key)
		wantedLabel, size := binary.Uvarint(want.content)
		if label != wantedLabel {
			report(Different, "has the label %q, not %q", j.labelName(label), j.labelName(wantedLabel))
		}
		j.differInValues(parseValues(want.content[size:]), values, report)
		return
	}

	keys := slices.DeleteFunc(slices.Clone(values), func(v value) bool { _, isKey := j.keySlots[v.key]; return !isKey })
	report := func(kind Kind, format string, args ...any) {
		name := fmt.Sprintf("the vertex %d", id)
		if len(keys) > 0 {
			name += " (" + j.show(keys[0]) + ")"
		}
		j.Add(kind, "%s %s", name, fmt.Sprintf(format, args...))
	}
	switch {
	case want != nil:
		implied := j.input.VertexLabels.List[j.input.ImpliedLabel].Name
		if len(want.content) > 0 && got.isFlagged() && j.labelName(label) != implied {
			report(Different, "has the label %q, not %q", j.labelName(label), implied)
		}
		j.differInValues(keys, values, report)
	case got.side == unaccounted:
		report(Extra, "is not in the input")
	default:
		j.differInValues(nil, values, report)
	}
}

// differInValues compares two sorted lists, key by key.
func (j elementJudge) differInValues(want, got []value, report report) {
	var lacking, surplus []value
	for len(want)+len(got) > 0 {
		switch {
		case len(got) == 0 || len(want) > 0 && compareValues(want[0], got[0]) < 0:
			lacking, want = append(lacking, want[0]), want[1:]
		case len(want) == 0 || compareValues(want[0], got[0]) > 0:
			surplus, got = append(surplus, got[0]), got[1:]
		default:
			want, got = want[1:], got[1:]
		}
	}
	for len(lacking)+len(surplus) > 0 {
		switch {
		case len(surplus) == 0 || len(lacking) > 0 && lacking[0].key < surplus[0].key:
			report(Missing, "lacks %s", j.show(lacking[0]))
			lacking = lacking[1:]
		case len(lacking) == 0 || lacking[0].key > surplus[0].key:
			if surplus[0].side == unaccounted {
				report(Extra, "also has %s", j.show(surplus[0]))
			}
			surplus = surplus[1:]
		default:
			report(Different, "has %s, not %s", j.show(surplus[0]), j.showBare(lacking[0]))
			lacking, surplus = lacking[1:], surplus[1:]
		}
	}
}
