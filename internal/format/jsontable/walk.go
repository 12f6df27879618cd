package jsontable

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"jgload/internal/format"
	"jgload/internal/format/value"
)

// walker finds the rows of a file, and leaves them unparsed.
type walker struct {
	path string
	body format.Body
	// visit gets the text of each row. It ends the walk with an error, such as format.ErrStopped.
	visit func(which list, line int64, text []byte) error
	// skip, if set, sees each member of a document that holds no rows.
	skip func(name string, line int64, text []byte)
}

const readSize = 64 << 10

func (w *walker) walk(f form, text io.Reader) error {
	if f == lineForm {
		return w.walkLines(text)
	}
	s := newSplitter(text, readSize, w.body)
	walks := [...]func(*splitter) error{sequenceForm: w.walkSequence, documentForm: w.walkDocument, columnForm: w.walkColumns}
	if err := walks[f](s); err != nil {
		return s.blame(w.path, err)
	}
	if _, more := s.peek(); more {
		return s.blame(w.path, s.unexpected("the end of the file"))
	}
	return s.blame(w.path, nil)
}

func (w *walker) walkLines(text io.Reader) error {
	lines := format.NewLineScanner(text, w.body)
	for lines.Scan() {
		if len(value.TrimSpace(lines.Text())) == 0 {
			continue
		}
		if err := w.visit(anyList, lines.Line, lines.Text()); err != nil {
			return err
		}
	}
	return lines.Err(w.path)
}

// walkSequence takes any number of arrays and objects, as there are in files that were joined.
func (w *walker) walkSequence(s *splitter) error {
	for {
		var err error
		switch c, more := s.peek(); {
		case !more:
			return nil
		case s.take('['):
			err = w.walkArray(s, anyList)
		case c == '{':
			err = w.walkRow(s, anyList)
		default:
			err = s.unexpected("an array of objects, or an object")
		}
		if err != nil {
			return err
		}
	}
}

// walkArray takes an array that is open.
func (w *walker) walkArray(s *splitter, which list) error {
	if c, more := s.peek(); more && c != '{' && c != ']' {
		return s.unexpected(`an object for each row, whose members name its columns; pandas writes that with to_json(orient="records")`)
	}
	return s.each(']', func() error { return w.walkRow(s, which) })
}

func (w *walker) walkRow(s *splitter, which list) error {
	text, line, err := s.value()
	if err != nil {
		return err
	}
	return w.visit(which, line, text)
}

func (w *walker) walkDocument(s *splitter) error {
	s.take('{')
	return s.each('}', func() error {
		name, err := s.name()
		if err != nil {
			return err
		}
		if which, isList := listNames[strings.ToLower(name)]; isList && s.take('[') {
			return w.walkArray(s, which)
		}
		if name == "adjacency" {
			return errors.New("found the adjacency_data of NetworkX, which is not read; write the graph with node_link_data")
		}
		text, line, err := s.value()
		if err != nil {
			return err
		}
		if text[0] == '[' && bytes.HasPrefix(bytes.TrimSpace(text[1:]), []byte("{")) {
			s.line = line
			return fmt.Errorf("found objects in %q, expected rows only in nodes, and in links or edges; "+
				"`jq '.%s'` gives them a file of their own, and `jq 'del(.%[2]s)'` leaves them out", name, name)
		}
		if w.skip != nil {
			w.skip(name, line, text)
		}
		return nil
	})
}
