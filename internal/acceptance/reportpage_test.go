//go:build servers

package acceptance

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jgload/internal/testing/testbrowser"
)

// reportPage is a report as a browser shows it.
type reportPage struct {
	*testbrowser.Page
	t *testing.T
}

var withReport = []string{"--report", "report.html"}

// openReport also checks what must hold of every report, in a wide window and in a narrow one.
func (g *graph) openReport(browser *testbrowser.Browser) (p reportPage) {
	g.t.Helper()
	for _, width := range []int{420, 1200} {
		p = reportPage{browser.Open(filepath.Join(g.dir, "report.html"), width), g.t}
		if p.Width > float64(width) {
			g.t.Errorf("in a window of %d pixels the page takes %v", width, p.Width)
		}
		p.isInert()
		p.isLegible()
	}
	return p
}

// isInert checks that the page fetched nothing, and has only the template's own markup.
func (p reportPage) isInert() {
	p.t.Helper()
	if len(p.Requests) != 1 {
		p.t.Errorf("the page asked for %q", p.Requests)
	}
	names := strings.Fields("#text ::marker html head meta link title style body header section h1 h2 h3 p a code span div dl dt dd " +
		"details summary table tbody tr th td svg g path polygon rect text")
	for _, n := range p.All("") {
		if !slices.Contains(names, n.Name) {
			p.t.Errorf("the page has a %s element", n.Name)
		}
		for name, value := range n.Attributes {
			if strings.HasPrefix(name, "on") || name == "href" && value != "data:," && len(p.All(value)) != 1 || strings.Contains(value, "ZgotmplZ") {
				p.t.Errorf("a %s element has %s=%q", n.Name, name, value)
			}
		}
	}
}

// isLegible checks that no text is on another or outside its cell or shape, and that the diagram's shapes are apart.
func (p reportPage) isLegible() {
	p.t.Helper()
	type piece struct {
		testbrowser.Box
		of *testbrowser.Node
	}
	var lines, shapes []piece
	for _, n := range p.All("#text") {
		if n.Text() == "" {
			continue
		}
		boxes, frame := n.Lines, n.Parent
		if frame.Name == "text" {
			boxes, frame = []testbrowser.Box{frame.Box}, frame.Parent.All("rect")[0]
		}
		for slices.Contains([]string{"a", "span", "code"}, frame.Name) {
			frame = frame.Parent
		}
		if len(boxes) == 0 {
			p.t.Errorf("%q is not drawn", n.Text())
		}
		for _, box := range boxes {
			if lines = append(lines, piece{box, n}); !frame.Box.Holds(box) {
				p.t.Errorf("%q at %v sticks out of its %s at %v", n.Text(), box, frame.Name, frame.Box)
			}
		}
	}
	for _, rect := range p.All("rect") {
		if shapes = append(shapes, piece{rect.Box, rect.Parent}); !p.part("#diagram").Box.Holds(rect.Box) {
			p.t.Errorf("%q is clipped by the diagram's edge", rect.Parent.Text())
		}
	}
	for _, pieces := range [][]piece{lines, shapes} {
		for i, a := range pieces {
			for _, b := range pieces[:i] {
				if a.Overlaps(b.Box) {
					p.t.Fatalf("%q at %v overlaps %q at %v", a.of.Text(), a.Box, b.of.Text(), b.Box)
				}
			}
		}
	}
}

func (p reportPage) part(selector string) *testbrowser.Node {
	p.t.Helper()
	found := p.All(selector)
	if len(found) != 1 {
		p.t.Fatalf("the page has %d of %s: %s", len(found), selector, p.Text())
	}
	return found[0]
}

// texts returns the texts of some nodes in a part. A table's row has a bar between its cells, and its head is left out.
func (p reportPage) texts(part, selector string) (texts []string) {
	p.t.Helper()
	for _, n := range p.part(part).All(selector) {
		var cells []string
		for _, child := range n.Children {
			if text := child.Text(); text != "" {
				cells = append(cells, text)
			}
		}
		if n.Name != "tr" {
			texts = append(texts, n.Text())
		} else if len(n.All("td")) > 0 {
			texts = append(texts, strings.Join(cells, " | "))
		}
	}
	return texts
}

func (p reportPage) lists(part, selector string, want ...string) {
	p.t.Helper()
	if diff := cmp.Diff(want, p.texts(part, selector)); diff != "" {
		p.t.Errorf("%s %s (-want +got):\n%s", part, selector, diff)
	}
}

func (p reportPage) says(part string, phrases ...string) {
	p.t.Helper()
	if text := p.part(part).Text(); !containsAll(text, phrases) {
		p.t.Errorf("%s lacks some of %q: %s", part, phrases, text)
	}
}
