package yamlfile

import (
	"errors"
	"strings"
	"testing"
)

// read takes a map with a name, a size, and lists of lists of tags.
func read(text string, nullIsEmpty bool) (name string, err error) {
	r := &Reader{File: "f.yaml", NullIsEmpty: nullIsEmpty}
	root := r.Document([]byte(text), "this file")
	if root == nil {
		return "", r.Err()
	}
	readTags := func(value *Node) {
		for _, list := range r.List(value, "tags") {
			for _, tag := range r.List(list, "tags") {
				r.Text(tag, "a tag")
			}
		}
	}
	readSize := func(value *Node) { r.Word(value, "size", "S", "M", "L") }
	r.Fields(root, "the top", r.TextField("name", &name), Field{"size", readSize}, Field{"tags", readTags})
	return name, r.Err()
}

func TestValuesKeepTheirText(t *testing.T) {
	for text, want := range map[string]string{"": "", "name: 007": "007", "name: null\n---\n": "null", "size: &a m\nname: *a\ntags:": "m"} {
		if got, err := read(text, true); got != want || err != nil {
			t.Errorf("%q: got %q and %v, want %q", text, got, err, want)
		}
	}
}

func TestTheFirstMistakeIsNamedWithItsLine(t *testing.T) {
	manyTags := "tags: [&a [" + strings.Repeat("x,", 3000) + "], " + strings.Repeat("*a,", 3000) + "]"
	for text, want := range map[string]string{
		"[a]":                   "1: the top must be a map with the fields name, size or tags",
		"\nnom: a\nsize: XL":    `2: the top has no field "nom"; expected name, size or tags`,
		"name: a\nname: b":      "2: name is set twice in the top",
		"name: [a]":             "1: name must be a single value",
		"name:":                 "1: name is empty",
		"size: XL":              `1: unknown value "XL" for size; expected S, M or L`,
		"tags:":                 "1: tags must be a list",
		"<<: {name: a}":         "1: merging with << is not supported",
		"name: a\n---\nname: b": "2: this file holds one YAML document",
		"name: a\n\tsize: S":    "2: not valid YAML",
		"\nname: caf\xe9":       "2: this line is not valid UTF-8",
		manyTags:                "1: with its aliases written out",
	} {
		_, err := read(text, false)
		if _, ok := errors.AsType[*Error](err); !ok || !strings.HasPrefix(err.Error(), "f.yaml:"+want) {
			t.Errorf("%.40q:\n got %v\nwant f.yaml:%s", text, err, want)
		}
	}
}
