package graphml

import (
	"bytes"
	"slices"
	"strconv"

	"jgload/internal/format"
	"jgload/internal/format/element"
	"jgload/internal/format/xmlscan"
)

// isDrawing reports whether the current <key> is one in which yEd or yFiles keeps how the graph looks.
func isDrawing(x *xmlscan.Scanner) bool {
	return x.Attr("yfiles.type") != nil || len(x.Attr("attr.type")) == 0 && slices.ContainsFunc(x.Attrs(), func(a xmlscan.Attr) bool {
		return bytes.HasSuffix(a.Name, []byte("attr.uri")) && bytes.Contains(a.Value, []byte("yworks.com"))
	})
}

// isYEdNote reports whether a key is one of the two that yEd writes as empty data where the user has entered nothing.
func (t *keyTable) isYEdNote(key *dataKey) bool {
	return t.drawn && (key.name == "description" || key.name == "url")
}

// readDrawing finds the captions in the current element, whatever shape holds them. It counts them in captions.
func (r *reader) readDrawing(e *element.Element, captions *int) {
	for name := range r.x.Children {
		switch string(name) {
		case "NodeLabel", "EdgeLabel", "AttributeLabel", "MethodLabel", "Label.Text":
			text, _ := r.x.Text()
			r.addCaption(e, captions, text)
		case "Label":
			r.addCaption(e, captions, r.x.Attr("Text"))
			r.readDrawing(e, captions)
		case "Realizers":
			r.readShownShape(e, captions)
		default:
			r.readDrawing(e, captions)
		}
	}
}

// readShownShape reads one of the two shapes of a group, which is open or closed. The other keeps a caption such as
// "Folder 1" that the user may never have seen.
func (r *reader) readShownShape(e *element.Element, captions *int) {
	shown, _ := strconv.Atoi(string(r.x.Attr("active")))
	shape := 0
	for range r.x.Children {
		if shape == shown {
			r.readDrawing(e, captions)
		}
		shape++
	}
}

func (r *reader) addCaption(e *element.Element, captions *int, text []byte) {
	if len(bytes.TrimSpace(text)) == 0 {
		return
	}
	*captions++
	name := format.CaptionProperty
	if *captions > 1 {
		name += strconv.Itoa(*captions)
	}
	r.out.AddText(e, name, text)
}
