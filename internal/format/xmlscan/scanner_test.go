package xmlscan

import (
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"jgload/internal/format"
	"jgload/internal/format/element"
)

// firstRead is how much of a file the scanner has at first.
const firstRead = 64 << 10

// FuzzAgreesWithEncodingXML checks that whatever the library reads, the scanner reads alike, wherever its first read ends.
func FuzzAgreesWithEncodingXML(f *testing.F) {
	for i, seed := range []string{
		`<?xml version="1.0"?><!-- <a> --><g:a xmlns:g="u" b = 'x">&#xe9;&amp;'><b/><c d="">t</c ></g:a>`,
		"<a><b>x\r\ny\rz&#13;<![CDATA[<&\r\n]]]]><!-- c --><?p i?>&lt;&#128512;<c>in</c>after</b><b k='\t\r\n'/></a>\n",
		`<!DOCTYPE a SYSTEM "a.dtd" [<!ELEMENT a ANY><!ATTLIST a b CDATA "c">]><a>é</a>`,
		`<!DOCTYPE a SYSTEM "><b>" [<!ATTLIST a b CDATA '[><c/>'>]><a b="&#x000000000000000041;"/>`,
	} {
		f.Add(seed, uint8(1+i%2), uint8(20*i))
	}
	f.Fuzz(func(t *testing.T, text string, textDepth, cut uint8) {
		want, ok := walkWithLibrary(text, int(textDepth))
		s := New(element.NewWindow("input", strings.NewReader(strings.Repeat(" ", firstRead-int(cut))+text), format.Body{LineEnd: '\n'}))
		got := walk(nil, s, int(textDepth))
		if ok && (s.err != nil || !slices.Equal(got, want)) {
			t.Errorf("got %q and the error %v, want %q", got, s.err, want)
		}
	})
}

// walk lists the tags and their attributes. Of the elements at textDepth, it lists the text instead of the children.
func walk(events []string, s *Scanner, textDepth int) []string {
	for name := range s.Children {
		events = append(events, "<"+local(string(name)))
		for _, a := range s.Attrs() {
			events = append(events, local(string(a.Name))+"="+string(a.Value))
		}
		if textDepth == 1 {
			text, nested := s.Text()
			events = append(events, fmt.Sprint(string(text), nested))
		} else {
			events = walk(events, s, textDepth-1)
		}
		events = append(events, ">")
	}
	return events
}

// walkWithLibrary fails for what the library refuses, and for what the scanner refuses on purpose.
func walkWithLibrary(document string, textDepth int) (events []string, ok bool) {
	in := xml.NewDecoder(strings.NewReader(document))
	depth, text, nested := 0, "", false
	for {
		token, err := in.Token()
		if err != nil {
			hasSurrogate := strings.ContainsRune(strings.Join(events, ""), utf8.RuneError) // the library replaces those
			return events, err == io.EOF && !hasSurrogate && len(document) <= maxName
		}
		switch token := token.(type) {
		case xml.StartElement:
			depth++
			if depth > format.MaxDepth {
				return nil, false
			}
			nested = textDepth > 0 && depth > textDepth
			if !nested {
				text = ""
				events = appendTag(events, token)
			}
		case xml.CharData:
			if !nested {
				text += string(token)
			}
		case xml.EndElement:
			if depth == textDepth {
				events = append(events, fmt.Sprint(text, nested))
			}
			if textDepth == 0 || depth <= textDepth {
				events = append(events, ">")
			}
			depth--
		case xml.Directive:
			if depth > 0 || !doctype.MatchString(document[:in.InputOffset()]) {
				return nil, false
			}
		}
	}
}

// doctype matches a start of a document that is well-formed and declares no entity. The library takes anything after <!.
var doctype = regexp.MustCompile(`^<!DOCTYPE ` + words + `(\[(\s|<!(ELEMENT|ATTLIST) ` + words + `>)*\])?>$`)

const words = `([\w\s]|"[^"]*"|'[^']*')*`

func appendTag(events []string, tag xml.StartElement) []string {
	events = append(events, "<"+local(tag.Name.Local))
	for _, a := range tag.Attr {
		events = append(events, local(a.Name.Local)+"="+a.Value)
	}
	return events
}

func local(name string) string { return name[strings.LastIndexByte(name, ':')+1:] }
