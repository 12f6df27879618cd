package render

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"jgload/internal/archive"
	"jgload/internal/stage/extract"
	"jgload/internal/work"
	"jgload/schema"
)

// keyed is a graph on its way into a format whose ids are the users' keys.
type keyed struct {
	Graph
	*speller
	to     Output
	space  *work.Space
	ids    *ids
	format string          // as notices call it
	taken  map[string]bool // the names of all keys and labels, and those that were given in their place
}

// writeKeyed gives write the graph with its ids, and tells what none of these formats can hold.
func writeKeyed(
	ctx context.Context, space *work.Space, g Graph, to Output, format string, canBeID func([]byte) bool, write func(*keyed) error,
) error {
	found, err := findIDs(ctx, space, g, to, canBeID)
	if err != nil {
		return err
	}
	defer found.close()
	k := &keyed{Graph: g, speller: &speller{to: to}, to: to, space: space, ids: found, format: format, taken: map[string]bool{}}
	for _, name := range slices.Concat(g.Vertices.Labels, g.Edges.Labels) {
		k.taken[name] = true
	}
	for _, key := range g.Vertices.Keys {
		k.taken[key.Name] = true
	}
	k.noticeMeta(g.Vertices.Keys, format)
	if len(to.Manifest.Variables) > 0 {
		to.Notice(format + " has no place for the graph's variables, so only the manifest has them")
	}
	to.Manifest.Layout = &archive.Layout{Key: k.keyProperty(), MadeUp: found.key < 0 && g.Vertices.Count > 0}
	to.BeginWriting()
	return write(k)
}

// keyProperty is where a load is to store the ids. Unless they are just the values of a property, it is a new one.
func (k *keyed) keyProperty() string {
	switch {
	case k.ids.key >= 0:
		return k.Vertices.Keys[k.ids.key].Name
	case !k.taken[k.DefaultKey]:
		return k.DefaultKey
	}
	return k.newName("bulkLoader.export.id")
}

// newName takes a name that nothing has: the wanted one, or that with a number.
func (k *keyed) newName(wanted string) string {
	name := wanted
	for n := 2; k.taken[name]; n++ {
		name = fmt.Sprint(wanted, "_", n)
	}
	k.taken[name] = true
	return name
}

// rename returns what the files call a key or a label. That is its own name, unless it is reserved, or has spaces at its
// ends or control characters, which readers drop or refuse.
func (k *keyed) rename(name string, reserved ...string) string {
	isOdd := func(r rune) bool { return unicode.IsControl(r) || !isXML(r) }
	plain := strings.Map(func(r rune) rune {
		if isOdd(r) {
			return '_'
		}
		return r
	}, strings.TrimSpace(name))
	if plain == "" {
		plain = "_"
	}
	if plain == name && !slices.ContainsFunc(reserved, func(word string) bool { return strings.EqualFold(word, name) }) {
		return name
	}
	layout := k.to.Manifest.Layout
	for written, own := range layout.Renamed {
		if own == name {
			return written
		}
	}
	k.taken[plain] = k.taken[plain] || slices.Contains(reserved, strings.ToLower(plain))
	written := k.newName(plain)
	if layout.Renamed == nil {
		layout.Renamed = map[string]string{}
	}
	layout.Renamed[written] = name
	k.to.Notice(fmt.Sprintf("%q is written as %q, since %s cannot have that name here", name, written, k.format))
	return written
}

// column is a property as the elements of one kind have it.
type column struct {
	*archive.Key
	place  int // of the key
	title  string
	isList bool
}

// columnsOf returns the properties that are in use, but for the one that the ids stand for, and notes them in the manifest.
func (k *keyed) columnsOf(of *extract.Elements, reserved ...string) (columns []column) {
	for place := range of.Keys {
		key := &of.Keys[place]
		if key.Used && (of.Edges || place != k.ids.key) {
			columns = append(columns, column{key, place, k.rename(key.Name, reserved...), !of.Edges && key.Cardinality != schema.Single})
		}
	}
	listed := &k.to.Manifest.Layout.Vertices
	if of.Edges {
		listed = &k.to.Manifest.Layout.Edges
	}
	for _, c := range columns {
		*listed = append(*listed, archive.Column{Name: c.title, List: c.isList})
	}
	return columns
}

// tableOf returns the name of a table, its own columns, and those that follow.
func (k *keyed) tableOf(of *extract.Elements) (name string, own []string, columns []column) {
	name, own = archive.VerticesName, archive.VertexColumns
	if of.Edges {
		name, own = archive.EdgesName, archive.EdgeColumns
	}
	return name, own, k.columnsOf(of, own...)
}

// byKey has the values of one record, without its meta-properties.
type byKey struct {
	values [][][]byte // by the place of their key
	filled []int      // the places that have some
}

func newByKey(of *archive.Header) *byKey { return &byKey{values: make([][][]byte, len(of.Keys))} }

func (b *byKey) fill(r *archive.Record) {
	for _, place := range b.filled {
		b.values[place] = b.values[place][:0]
	}
	b.filled = b.filled[:0]
	for _, v := range r.Values {
		if v.Meta {
			continue
		}
		if len(b.values[v.Key]) == 0 {
			b.filled = append(b.filled, v.Key)
		}
		b.values[v.Key] = append(b.values[v.Key], v.Bare)
	}
}
