package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"jgload/internal/janus"
	"jgload/schema"
)

var keys = map[string]*janus.RelationType{
	"single": {ID: 1, Name: "single", Type: schema.String, Cardinality: "SINGLE"},
	"other":  {ID: 2, Name: "other", Type: schema.String, Cardinality: "SINGLE"},
	"set":    {ID: 3, Name: "set", Type: schema.String, Cardinality: "SET"},
	"list":   {ID: 4, Name: "list", Type: schema.String, Cardinality: "LIST"},
}

func bare(text string) []byte {
	return janus.AppendValue(nil, &janus.Value{Type: schema.String, Bytes: []byte(text)})
}

// properties reads "key=value key=value/meta".
func properties(text string) (all []janus.Property) {
	for word := range strings.FieldsSeq(text) {
		key, value, _ := strings.Cut(word, "=")
		value, meta, hasMeta := strings.Cut(value, "/")
		p := janus.Property{Key: keys[key], Value: bare(value)}
		if hasMeta {
			p.Meta = janus.NewMeta(properties("other=" + meta))
		}
		all = append(all, p)
	}
	return all
}

func same(a []janus.Property, text string) bool {
	return slices.EqualFunc(a, properties(text), func(x, y janus.Property) bool {
		return string(appendWithMeta(nil, x)) == string(appendWithMeta(nil, y))
	})
}

// says reports whether a text has a part, or is empty if the part is.
func says(text any, part string) bool {
	if text == nil {
		text = ""
	}
	return strings.Contains(fmt.Sprint(text), part) && (part != "" || fmt.Sprint(text) == "")
}

func TestValuesMergeByCardinality(t *testing.T) {
	for _, c := range []struct {
		old, input, final, added string
		stands                   bool
	}{
		{old: "", input: "single=a set=a list=a", final: "single=a set=a list=a", added: "single=a set=a list=a"},
		{old: "single=a other=a", input: "single=b", final: "other=a single=b", added: "single=b"},
		{old: "single=a", input: "single=a", final: "single=a"},
		{old: "single=a", input: "single=b set=a", final: "single=a set=a", added: "set=a", stands: true},
		{old: "single=a/m", input: "single=a", final: "single=a/m"},
		{old: "single=a/m", input: "single=a/n", final: "single=a/n", added: "single=a/n"},
		{old: "set=a set=b", input: "set=a/m set=c", final: "set=a set=b set=c", added: "set=c"},
		{old: "list=a", input: "list=a list=a", final: "list=a list=a list=a", added: "list=a list=a"},
	} {
		final, added := VertexValues(properties(c.old), Edit{Values: properties(c.input)}, nil, func(int) bool { return c.stands })
		if !same(final, c.final) || !same(added, c.added) {
			t.Errorf("%+v: the vertex has %v, of which %v are added", c, final, added)
		}
	}
}

func TestAnEdgeHasOneValueOfAnyKey(t *testing.T) {
	for _, c := range []struct{ old, input, final string }{
		{"single=a", "single=a", "single=a"},
		{"single=a", "other=a", "single=a other=a"},
		{"list=a set=a", "list=b set=b", "list=b set=b"},
	} {
		final, changed := EdgeValues(properties(c.old), Edit{Values: properties(c.input)})
		if !same(final, c.final) || changed != (c.old != c.final) {
			t.Errorf("%+v: the edge has %v, and changed is %v", c, final, changed)
		}
	}
}

func TestHeldMatchesEachValueOnce(t *testing.T) {
	held := NewHeld(properties("single=a set=a/m list=a"), []janus.Property{{Key: keys["other"]}}, func(janus.Property) bool { return true })
	for _, c := range []struct {
		input string
		want  Comparison
	}{
		{"single=b", Different}, {"single=a", Same}, {"set=a/n", Same}, {"set=b", Absent},
		{"list=a", Same}, {"list=a", Absent}, {"other=a", Unread},
	} {
		if got, _ := held.Take(properties(c.input)[0]); got != c.want {
			t.Errorf("%+v: it is %v", c, got)
		}
	}
}

func TestExistingValue(t *testing.T) {
	for _, c := range []struct {
		updates, ours, editsStand bool
		want                      [4]Verdict // for Same, Absent, Different and Unread
	}{
		{want: [4]Verdict{Present, Contradicts, Contradicts, Contradicts}},
		{editsStand: true, want: [4]Verdict{Present, Contradicts, Contradicts, Contradicts}},
		{updates: true, want: [4]Verdict{Present, ToWrite, ToWrite, Present}},
		{ours: true, want: [4]Verdict{Present, ToWrite, Contradicts, Present}},
		{ours: true, editsStand: true, want: [4]Verdict{Present, ToWrite, Edited, Present}},
	} {
		for comparison, want := range c.want {
			if got := ExistingValue(Comparison(comparison), c.updates, c.ours, c.editsStand); got != want {
				t.Errorf("%+v: comparison %d gives %v", c, comparison, got)
			}
		}
	}
}

func TestMergeLabels(t *testing.T) {
	for _, c := range []struct{ first, second, want string }{{"", "A", "A"}, {"A", "", "A"}, {"A", "A", "A"}, {"A", "B", "clash"}} {
		got, agree := MergeLabels(c.first, c.second, "")
		if !agree {
			got = "clash"
		}
		if got != c.want {
			t.Errorf("%+v: the label is %q", c, got)
		}
	}
}

func TestExistingVertex(t *testing.T) {
	for _, c := range []struct {
		policy Policy
		match  Match
		want   string
	}{
		{Reject, Match{}, "is in the graph already"},
		{Reject, Match{Ours: true}, ""},
		{Keep, Match{Ambiguous: true}, "matches several"},
		{Update, Match{Static: true, HasValues: true}, "static label"},
		{Update, Match{Static: true}, ""},
		{Update, Match{Static: true, HasValues: true, Ours: true}, ""},
		{Keep, Match{Static: true, HasValues: true, Label: "A", StoredLabel: "B"}, ""},
		{Check, Match{Label: "A", StoredLabel: "B"}, `has the label "B"`},
		{Check, Match{Label: janus.DefaultLabel, StoredLabel: "B"}, ""},
		{Update, Match{Label: "A", StoredLabel: "B"}, `has the label "B"`},
		{Update, Match{Label: "A", Implied: "A", StoredLabel: "B"}, ""},
	} {
		if got := ExistingVertex(c.policy, c.match); !says(got, c.want) {
			t.Errorf("%+v: it says %q", c, got)
		}
	}
}

func TestLimitsOfEachMultiplicity(t *testing.T) {
	for multiplicity, want := range map[string][]Limit{
		"MULTI": nil, "SIMPLE": {OnePerPair}, "MANY2ONE": {OnePerSource}, "ONE2MANY": {OnePerTarget}, "ONE2ONE": {OnePerSource, OnePerTarget},
	} {
		label := &janus.RelationType{Name: "knows", Multiplicity: multiplicity}
		got := slices.DeleteFunc(slices.Clone(Limits[:]), func(l Limit) bool { return !l.Applies(label) })
		if !slices.Equal(got, want) || IsLimited(label) != (want != nil) {
			t.Errorf("%s has the limits %v", multiplicity, got)
		}
		for _, limit := range got {
			if text := limit.Exceeded(label, InGraph); !says(text, `as the label "knows" is `+multiplicity) {
				t.Errorf("%s says %q", multiplicity, text)
			}
		}
	}
	if IsLimited(nil) {
		t.Error("a label that is yet to be inferred is limited")
	}
}

func TestUniqueIndexes(t *testing.T) {
	c := &janus.Catalog{}
	for i, name := range []string{"email", "first", "last", "city"} {
		c.Keys = append(c.Keys, &janus.RelationType{ID: uint64(i+1)<<10 + 5, Name: name, TypeName: "String", Cardinality: "SINGLE"})
	}
	email, first, last, city := c.Keys[0], c.Keys[1], c.Keys[2], c.Keys[3]
	c.Indexes = []*janus.Index{
		{ID: 265, Name: "byEmail", On: janus.OnVertex, FieldIDs: []uint64{email.ID}, Card: "SINGLE"},
		{ID: 521, Name: "byName", On: janus.OnVertex, FieldIDs: []uint64{first.ID, last.ID}, Card: "SINGLE", Only: "user"},
		{ID: 777, Name: "byCity", On: janus.OnVertex, FieldIDs: []uint64{city.ID}, Card: "SET"},
	}
	if err := c.Link(); err != nil {
		t.Fatal(err)
	}
	if !IsUniqueAlone(email) || IsUniqueAlone(first) || IsUniqueAlone(city) || len(UniqueIndexes(last)) != 1 || UniqueIndexes(city) != nil {
		t.Error("the keys are not unique as their indexes say")
	}
	var values []janus.Property
	for _, key := range c.Keys {
		values = append(values, janus.Property{Key: key, Value: bare("a")})
	}
	for label, want := range map[string]string{"user": "[byEmail byName]", "shop": "[byEmail]"} {
		var got []string
		new(UniqueRows).Each(label, values, func(ix *janus.Index, _ []byte) { got = append(got, ix.Name) })
		if fmt.Sprint(got) != want {
			t.Errorf("a %s takes rows of %v", label, got)
		}
	}
	if IsTaken(0, 8) || IsTaken(8, 8) || !IsTaken(8, 16) || !IsTaken(8, 0) {
		t.Error("a row is taken by other than another holder")
	}
}

func TestCheckString(t *testing.T) {
	sorted := &janus.RelationType{SortWidth: 1}
	wide := &janus.RelationType{Indexes: []*janus.Index{{Fields: make([]*janus.RelationType, 8)}}}
	long := strings.Repeat("é", janus.MaxPlainUnits+1)
	for i, c := range []struct {
		key        *janus.RelationType
		inKey      bool
		text, want string
	}{
		{nil, false, long, ""},
		{nil, true, long, "in an indexed or SET property"},
		{nil, true, "a\x00", ""},
		{sorted, false, "a\x00", "NUL"},
		{wide, false, strings.Repeat("a", 9000), "in a field of its index"},
	} {
		if err := CheckString(c.key, c.inKey, []byte(c.text), bare(c.text)); !says(err, c.want) {
			t.Errorf("case %d: it says %v", i, err)
		}
	}
	if CheckMergedEdge(MaxValueSize) != nil || CheckMergedEdge(MaxValueSize+1) == nil {
		t.Error("the limit of an edge is not MaxValueSize")
	}
}

func TestAViolationIsNoFailure(t *testing.T) {
	err := MissingEnd("the tables").By("the vertex 7")
	if err.Error() != "the vertex 7 is in neither the tables nor the graph" || !IsViolation(err) {
		t.Errorf("it says %v", err)
	}
	if IsViolation(nil) || IsViolation(errors.New("timeout")) {
		t.Error("a failure is a violation")
	}
}
