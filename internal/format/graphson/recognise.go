package graphson

import (
	"bytes"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"jgload/internal/format"
	"jgload/internal/format/jsontree"
)

// These end the look at a file's head.
var (
	errGraphSON  = errors.New("only GraphSON has this")
	errOtherJSON = errors.New("GraphSON does not have this")
)

// Recognise tells GraphSON from other JSON by the first object that shows which it is. Objects with no more than an id and
// a label fit both. If the head has only those, they are GraphSON's vertices, unless the labels look like captions.
func Recognise(h *format.Head) bool {
	if !h.StartsWith(`{`, `[`) {
		return false
	}
	s, err := sniff(h)
	if err == errGraphSON || err == errOtherJSON {
		return err == errGraphSON
	}
	captions := len(s.labels) > 2 && 2*len(s.labels) > s.ids
	return (s.ids > 0 || s.wrapped) && !captions
}

// IsCertain reports whether a head that Recognise takes has more than ids and labels, which a plain table may have too.
func IsCertain(h *format.Head) bool {
	_, err := sniff(h)
	return err == errGraphSON
}

// sniff reads objects until one gives a verdict, or the head ends.
func sniff(h *format.Head) (s *sniffer, err error) {
	text := h.Text[max(bytes.Index(h.Text, h.Lines[0].Text), 0):]
	s = &sniffer{decoder: decoder{in: jsontext.NewDecoder(bytes.NewReader(text))}, labels: map[string]bool{}}
	for err == nil {
		err = s.eachObject(s.look)
	}
	return s, err
}

// sniffer reads the objects of a head, which may end anywhere.
type sniffer struct {
	decoder
	ids     int
	labels  map[string]bool
	wrapped bool // in {"vertices": […]}
}

func (s *sniffer) look() error {
	var verdict error
	s.tree.CutBack(jsontree.Mark{})
	err := jsontree.Within(s.in, '{', "an object", func(name string) error {
		switch {
		case (name == "outE" || name == "inE") && s.in.PeekKind() == '{':
			return errGraphSON
		case name == "vertices" && s.in.PeekKind() == '[':
			s.wrapped = true
			return s.eachObject(s.look)
		}
		member, err := s.tree.Read(s.in)
		if err != nil {
			member = jsontree.Value{} // only its name can tell
		}
		if found := s.judge(name, member); found != nil && verdict != errOtherJSON {
			verdict = found
		}
		if name == "@type" && verdict == errGraphSON {
			return verdict // a form that is not read, for which the decoder has the advice
		}
		return err
	})
	if verdict != nil && err != errGraphSON {
		return verdict
	}
	return err
}

// judge returns nil for a member that may be of either kind of JSON.
func (s *sniffer) judge(name string, member jsontree.Value) error {
	switch name {
	case "id":
		s.ids++
		if isTinkerPopType(member.Member("@type")) {
			return errGraphSON
		}
		return nil
	case "label":
		s.labels[string(member.Text())] = true
		return nil
	case "properties":
		return judgeProperties(member)
	case "type":
		if string(member.Text()) == "vertex" {
			return nil
		}
	case "@type", "@class":
		if isTinkerPopType(member) {
			return errGraphSON
		}
	}
	return errOtherJSON
}

func isTinkerPopType(name jsontree.Value) bool {
	text := string(name.Text())
	prefix, _, _ := strings.Cut(text, ":")
	return prefix == "g" || prefix == "gx" || prefix == "tinker" || strings.HasPrefix(text, "java.util.")
}

// judgeProperties looks for GraphSON's {"name": [{"value": …}]}.
func judgeProperties(properties jsontree.Value) error {
	if properties.Kind() != '{' && !properties.IsNothing() {
		return errOtherJSON
	}
	for key := range properties.Each {
		if string(key.Name()) == "@class" {
			continue
		}
		if key.Kind() != '[' {
			return errOtherJSON
		}
		for property := range key.Each {
			if property.Member("value").Kind() == 0 && !isTinkerPopType(property.Member("@type")) {
				return errOtherJSON
			}
			return errGraphSON
		}
	}
	return nil
}
