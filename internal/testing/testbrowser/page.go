//go:build servers

package testbrowser

import (
	"slices"
	"strings"

	"github.com/chromedp/cdproto/domsnapshot"
)

// Page is a rendered document.
type Page struct {
	*Node
	Width    float64  // beyond the window's if the page scrolls sideways
	Requests []string // all that it asked for, itself first
}

// Node is an element, or a text with the name #text.
type Node struct {
	Name       string // in lower case
	Attributes map[string]string
	Parent     *Node
	Children   []*Node
	Box        Box   // zero unless it is rendered
	Lines      []Box // of a text
	text       string
}

// Box is a rectangle on the page, in pixels.
type Box struct{ X, Y, Width, Height float64 }

// slack allows for rounding, and for the room that a font leaves around its glyphs.
const slack = 1.5

// Overlaps reports whether two boxes share some area.
func (b Box) Overlaps(o Box) bool {
	return min(b.X+b.Width, o.X+o.Width)-max(b.X, o.X) > slack && min(b.Y+b.Height, o.Y+o.Height)-max(b.Y, o.Y) > slack
}

// Holds reports whether another box is within this one.
func (b Box) Holds(o Box) bool {
	return o.X >= b.X-slack && o.Y >= b.Y-slack && o.X+o.Width <= b.X+b.Width+slack && o.Y+o.Height <= b.Y+b.Height+slack
}

// All returns the nodes beneath this one that have a name, #id or .class; with "", all of them.
func (n *Node) All(selector string) (found []*Node) {
	for _, child := range n.Children {
		classes := strings.Fields(child.Attributes["class"])
		if selector == "" || selector == child.Name || selector == "#"+child.Attributes["id"] ||
			selector[0] == '.' && slices.Contains(classes, selector[1:]) {
			found = append(found, child)
		}
		found = append(found, child.All(selector)...)
	}
	return found
}

// Text is what a reader sees of a node, with single spaces between its texts.
func (n *Node) Text() string {
	var words []string
	for _, node := range append([]*Node{n}, n.All("#text")...) {
		if node.Box != (Box{}) {
			words = append(words, strings.Fields(node.text)...)
		}
	}
	return strings.Join(words, " ")
}

// tree returns the root of a snapshot, which has tables by column, whose texts are indexes into texts.
func tree(d *domsnapshot.DocumentSnapshot, texts []string) *Node {
	text := func(i int64) string {
		if i < 0 {
			return ""
		}
		return texts[i]
	}
	box := func(r domsnapshot.Rectangle) Box { return Box{r[0], r[1], r[2], r[3]} }
	nodes := make([]Node, len(d.Nodes.ParentIndex))
	for i, parent := range d.Nodes.ParentIndex {
		n := &nodes[i]
		n.Name = strings.ToLower(text(int64(d.Nodes.NodeName[i])))
		n.text = text(int64(d.Nodes.NodeValue[i]))
		n.Attributes = map[string]string{}
		for pair := range slices.Chunk(d.Nodes.Attributes[i], 2) {
			n.Attributes[text(pair[0])] = text(pair[1])
		}
		if parent >= 0 {
			n.Parent = &nodes[parent]
			n.Parent.Children = append(n.Parent.Children, n)
		}
	}
	for i, node := range d.Layout.NodeIndex {
		nodes[node].Box = box(d.Layout.Bounds[i])
	}
	for i, layout := range d.TextBoxes.LayoutIndex {
		n := &nodes[d.Layout.NodeIndex[layout]]
		n.Lines = append(n.Lines, box(d.TextBoxes.Bounds[i]))
	}
	return &nodes[0]
}
