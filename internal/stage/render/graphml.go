package render

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"unicode/utf8"

	"jgload/internal/archive"
	"jgload/internal/stage/extract"
	"jgload/internal/work"
	"jgload/schema"
)

// graphMLTypes are all that GraphML defines, but for string.
var graphMLTypes = map[schema.Type]string{
	schema.Boolean: "boolean", schema.Byte: "int", schema.Short: "int", schema.Integer: "int", schema.Long: "long",
	schema.Float: "float", schema.Double: "double",
}

// writeGraphML has the labels where TinkerPop has them, and lists as APOC does.
func writeGraphML(ctx context.Context, space *work.Space, g Graph, to Output) error {
	canBeID := func(text []byte) bool {
		return len(bytes.TrimSpace(text)) == len(text) && !bytes.ContainsFunc(text, func(r rune) bool { return !isXML(r) })
	}
	return writeKeyed(ctx, space, g, to, "GraphML", canBeID, func(k *keyed) error {
		kinds := []*xmlKind{k.newXMLKind(g.Vertices, "node", "labelV"), k.newXMLKind(g.Edges, "edge", "labelE")}
		return to.Folder.Add(archive.GraphMLName, func(out *bufio.Writer) error {
			out.WriteString(`<?xml version="1.0" encoding="UTF-8"?>` + "\n")
			out.WriteString(`<graphml xmlns="http://graphml.graphdrawing.org/xmlns">` + "\n")
			for _, kind := range kinds {
				out.Write(kind.keys)
			}
			out.WriteString(`<graph edgedefault="directed">` + "\n")
			for _, kind := range kinds {
				if err := k.writeLines(ctx, out, kind.of, kind.newMaker); err != nil {
					return err
				}
			}
			_, err := out.WriteString("</graph>\n</graphml>\n")
			return err
		})
	})
}

// xmlKind is the nodes or the edges, with the text that is the same for many of them.
type xmlKind struct {
	*speller
	of      *extract.Elements
	keys    []byte       // their <key> elements
	labels  [][]byte     // each ends the element's tag, and is its first <data>
	columns []*xmlColumn // by the place of their key; nil for the one that the ids stand for
	end     string
}

type xmlColumn struct {
	column
	start []byte // of its <data>
}

func (k *keyed) newXMLKind(of *extract.Elements, element, labelKey string) *xmlKind {
	kind := &xmlKind{speller: k.speller, of: of, columns: make([]*xmlColumn, len(of.Keys)), end: "</" + element + ">\n"}
	kind.keys = fmt.Appendf(nil, `<key id="%s" for="%s" attr.name="%[1]s" attr.type="string"/>`+"\n", labelKey, element)
	for _, label := range of.Labels {
		name, _ := appendXML(nil, []byte(k.rename(label)))
		kind.labels = append(kind.labels, fmt.Appendf(nil, `"><data key="%s">%s</data>`, labelKey, name))
	}
	for _, c := range k.columnsOf(of, labelKey) {
		id := fmt.Sprint(element[:1], c.place)
		name, _ := appendXML(nil, []byte(c.title))
		kind.keys = fmt.Appendf(kind.keys, `<key id="%s" for="%s" attr.name="%s" %s/>`+"\n", id, element, name, k.xmlType(c))
		kind.columns[c.place] = &xmlColumn{c, fmt.Appendf(nil, `<data key="%s">`, id)}
	}
	return kind
}

// xmlType returns the attributes of a <key> that give its type.
func (k *keyed) xmlType(c column) string {
	name := cmp.Or(graphMLTypes[c.Type], "string")
	k.noticeStrings([]archive.Key{*c.Key}, k.format, func(t schema.Type) bool { return name == "string" && t != schema.String })
	if c.Type == schema.Byte || c.Type == schema.Short {
		k.noticeOnce("GraphML has no %s, so %q is written as an int", c.Type, c.Name)
	}
	if c.isList {
		k.noticeOnce("GraphML has no lists, so the values of %q are written as a JSON array", c.Name)
		return `attr.type="string" attr.list="` + name + `"`
	}
	return `attr.type="` + name + `"`
}

func (kind *xmlKind) newMaker() lineMaker {
	record := newByKey(&kind.of.Header)
	var text []byte
	return func(line []byte, r *archive.Record, id, target []byte) (_ []byte, err error) {
		if target == nil {
			line, _ = appendXML(append(line, `<node id="`...), id)
		} else {
			line, _ = appendXML(append(line, `<edge source="`...), id)
			line, _ = appendXML(append(line, `" target="`...), target)
		}
		line = append(line, kind.labels[r.Label]...)
		record.fill(r)
		for _, place := range record.filled {
			c := kind.columns[place]
			switch {
			case c == nil:
				continue
			case c.isList:
				text, err = kind.appendJSONArray(text[:0], c.Key, record.values[place])
			default:
				text, err = kind.appendScalar(text[:0], c.Key, record.values[place][0])
			}
			if err != nil {
				return nil, err
			}
			line = kind.appendData(line, c, text)
		}
		return append(line, kind.end...), nil
	}
}

func (kind *xmlKind) appendData(line []byte, c *xmlColumn, text []byte) []byte {
	line, isExact := appendXML(append(line, c.start...), text)
	if !isExact {
		kind.noticeOnce("%q has characters that XML forbids, such as control characters, for which U+FFFD is written", c.Name)
	}
	return append(line, "</data>"...)
}

// isXML reports whether XML 1.0 allows a character.
func isXML(r rune) bool {
	return r >= ' ' && r != 0xfffe && r != 0xffff || r == '\t' || r == '\n' || r == '\r'
}

// xmlEscapes has white space too, which a reader would otherwise change in an attribute.
var xmlEscapes = [utf8.RuneSelf]string{
	'<': "&lt;", '>': "&gt;", '&': "&amp;", '"': "&quot;", '\t': "&#9;", '\n': "&#10;", '\r': "&#13;",
}

// appendXML escapes UTF-8 for an attribute or an element. Unlike xml.EscapeText, it tells of what it had to replace.
func appendXML(dst, text []byte) (_ []byte, isExact bool) {
	isExact = true
	start := 0
	for at := 0; at < len(text); {
		c := text[at]
		if c > '>' && c < utf8.RuneSelf || c >= '0' && c <= '9' {
			at++
			continue
		}
		r, size := utf8.DecodeRune(text[at:])
		escape := ""
		switch {
		case !isXML(r):
			escape = "\uFFFD"
			isExact = false
		case r < utf8.RuneSelf:
			escape = xmlEscapes[r]
		}
		if escape != "" {
			dst = append(append(dst, text[start:at]...), escape...)
			start = at + size
		}
		at += size
	}
	return append(dst, text[start:]...), isExact
}
