package xmlscan

import (
	"bytes"
	"strconv"

	"jgload/internal/format"
	"jgload/internal/format/element"
	"jgload/parsers"
)

// Records are the nodes and edges that are being read. There are several where one holds a graph.
type Records struct {
	x     *Scanner
	out   *element.Output
	stack []*element.Element // the open ones, then those that are kept for their buffers
	depth int
	ended [2]int64 // by kind
}

// NewRecords returns records that go to out.
func NewRecords(x *Scanner, out *element.Output) *Records { return &Records{x: x, out: out} }

// Begin starts a record for the current element, with the keys that its attributes give. An edge's id is left out, as
// some writers number the edges of each pair of nodes from 0.
func (r *Records) Begin(kind parsers.Kind) *element.Element {
	if r.depth == len(r.stack) {
		r.stack = append(r.stack, new(element.Element))
	}
	e := r.stack[r.depth]
	r.depth++
	r.x.Hold()
	e.Reset(kind, r.x.Line())
	if kind == parsers.Vertex {
		e.ID = e.Keep(r.x.Attr("id"))
	} else {
		e.From = e.Keep(r.x.Attr("source"))
		e.To = e.Keep(r.x.Attr("target"))
	}
	return e
}

// Suspend is called before the records inside the innermost one are read, which are no part of its text.
func (r *Records) Suspend() {
	e := r.stack[r.depth-1]
	e.Text = r.x.Release(e.Text)
	size := 0
	for _, open := range r.stack[:r.depth] {
		size += len(open.Text)
	}
	if size > format.MaxRecordSize {
		r.x.Failf("the nodes that hold this one are longer than the limit of %d MiB in all", format.MaxRecordSize>>20)
	}
}

// End passes on the innermost record.
func (r *Records) End() {
	r.depth--
	e := r.stack[r.depth]
	e.Text = r.x.Release(e.Text)
	r.ended[e.Kind]++
	if !r.x.Failed() {
		r.out.Emit(e)
	}
}

// Count is a number of nodes or of edges that an element may declare.
type Count struct {
	// Children is for the caller to count those directly in the element.
	Children int64

	declared format.Count // the zero value if the element has none
	kind     parsers.Kind
	before   int64
}

// Count notes the number that an attribute of the current element declares, if it has that.
func (r *Records) Count(kind parsers.Kind, attr string) Count {
	c := Count{kind: kind, before: r.ended[kind]}
	text := bytes.TrimSpace(r.x.Attr(attr))
	if len(text) == 0 {
		return c
	}
	n, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil {
		r.x.Failf("%s: found %s, expected a whole number", attr, format.Show(text))
	}
	c.declared = format.Count{Line: r.x.Line(), What: [...]string{"nodes", "edges"}[kind], Declared: n}
	return c
}

// Check is called at the end of the element. Writers differ in whether they count nested records, so either will do.
func (r *Records) Check(c Count) {
	if c.declared != (format.Count{}) && c.declared.Declared != c.Children && !r.x.Failed() {
		r.out.CheckCount(c.declared, r.ended[c.kind]-c.before)
	}
}
