package definitions

import (
	"context"
	"fmt"
	"strings"
)

// IndexName names a graph index, or with an Owner a vertex-centric index of that label or key.
type IndexName struct{ Owner, Name string }

func (n IndexName) String() string {
	if n.Owner == "" {
		return fmt.Sprintf("index %q", n.Name)
	}
	return fmt.Sprintf("index %q of %q", n.Name, n.Owner)
}

// Filler does for package schema, past the server, what takes a scan of the whole graph. It says why it leaves anything to the server.
type Filler interface {
	// CheckUnique returns *Duplicates if unique indexes, which need not exist, would hide a vertex. It is false if the server must look.
	CheckUnique(ctx context.Context, indexes []Unique) (isChecked bool, err error)
	// BeforeCreating is called just before indexes are created that Fill will get, with the backends of the mixed ones.
	// It fails if the search server of one is absent, or refuses the login.
	BeforeCreating(ctx context.Context, backends []string) error
	// Fill gives indexes exactly the entries of the graph's elements, and returns those that it leaves to
	// the server. It returns *Duplicates for a unique index that would hide a vertex.
	Fill(ctx context.Context, order FillOrder) (left []IndexName, err error)
}

// Unique is a unique index.
type Unique struct {
	Name, Only string
	Keys       []string
}

// FillOrder is some indexes to fill.
type FillOrder struct {
	Indexes []IndexName
	// AreMixed says that all of them are in Elasticsearch. Otherwise none is mixed.
	AreMixed bool
	// AreEnabled says that all of them were enabled before, so that every writer maintains them.
	AreEnabled bool
	// AreNew says that all of them were created, or given further keys, since BeforeCreating.
	AreNew bool
	// AreKnown reports whether it is certain, before any instance has acknowledged them, that every further commit maintains them.
	AreKnown func(context.Context) (bool, error)
	// AwaitRegistered returns once every instance maintains the indexes, and has ended the transactions that did not.
	AwaitRegistered func(context.Context) error
	// AwaitTransactions returns once every instance has ended the transactions that are open now.
	AwaitTransactions func(context.Context) error
}

// So many shared values are named, each with so many of its vertices.
const NamedValues, NamedVertices = 10, 5

// Duplicates are the values that several vertices have, though an index wants them unique.
type Duplicates struct {
	Named []SharedValue
	Count int64
}

// SharedValue is an index and its value in words, with the first of the vertices that have it.
type SharedValue struct {
	Text     string
	Vertices []string
	Count    int
}

// Add counts a value, and names it if it is among the first.
func (d *Duplicates) Add(v SharedValue) {
	d.Count++
	if len(d.Named) < NamedValues {
		d.Named = append(d.Named, v)
	}
}

// Error has an indented line for each value.
func (d *Duplicates) Error() string {
	var text strings.Builder
	for _, v := range d.Named {
		fmt.Fprintf(&text, "  %s is on the vertices %s", v.Text, strings.Join(v.Vertices, ", "))
		if v.Count > len(v.Vertices) {
			fmt.Fprintf(&text, " and %d more", v.Count-len(v.Vertices))
		}
		text.WriteString("\n")
	}
	if more := d.Count - int64(len(d.Named)); more > 0 {
		fmt.Fprintf(&text, "  and %d more values\n", more)
	}
	return text.String()
}
