// Package yamlfile reads the YAML files that users write, and names the file, the line and the cause of a mistake.
//
// It walks nodes, since decoding into structs would lose the order of a map, the lines, and the exact text of a name such as 007.
// A Reader keeps its first error and returns zero values after it, so a caller checks Err once, at the end.
package yamlfile

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Node is a value, a list, a map, or an alias of one.
type Node = yaml.Node

// Error is a mistake in a file. Line is 0 if it is unknown.
type Error struct {
	File string
	Line int
	Err  error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Reader reads the nodes of one file. Its methods take what a node is, in words, for their messages.
type Reader struct {
	File string
	// NullIsEmpty lets a key without a value stand for an empty map or list.
	NullIsEmpty bool

	err    error
	values int // read so far
}

// Err returns the first mistake, which is an *Error, or nil.
func (r *Reader) Err() error { return r.err }

// Failf notes a mistake, unless there was one before.
func (r *Reader) Failf(line int, format string, args ...any) {
	if r.err == nil {
		r.err = &Error{r.File, line, fmt.Errorf(format, args...)}
	}
}

var syntaxError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

// Document returns the root of a file in UTF-8, or in UTF-16 with a byte-order mark. It is nil if the file is empty or wrong.
func (r *Reader) Document(data []byte, what string) *Node {
	r.checkEncoding(data)
	var root *Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for r.err == nil {
		var document Node
		err := decoder.Decode(&document)
		switch {
		case err == io.EOF:
			return root
		case err != nil:
			match := syntaxError.FindStringSubmatch(err.Error())
			line, _ := strconv.Atoi(match[1])
			r.Failf(line, "not valid YAML: %s", match[2])
		case isNull(document.Content[0]):
			// such as follows a --- at the end
		case root != nil:
			r.Failf(document.Line, "%s holds one YAML document, and a second begins here", what)
		default:
			root = document.Content[0]
		}
	}
	return nil
}

// checkEncoding names the line, which the YAML library would not.
func (r *Reader) checkEncoding(data []byte) {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return
	}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if !utf8.Valid(line) {
			r.Failf(number, "this line is not valid UTF-8; save the file as UTF-8")
			return
		}
	}
}
