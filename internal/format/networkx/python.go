package networkx

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"unicode/utf8"

	"jgload/internal/format"
	"jgload/internal/format/value"
)

// kind is what Python's text for a value turns out to be.
type kind uint8

const (
	none     kind = iota
	str           // its text is without quotes and escapes
	scalar        // a number, a boolean or a time, whose text is as in a CSV file
	compound      // a list, a dict or any other object, whose text is as written
)

// attribute is one entry of a dict.
type attribute struct {
	name []byte
	kind kind
	text []byte
}

var (
	errDict   = errors.New("expected a Python dict on one line, such as {'weight': 2.5}")
	errString = errors.New("expected a Python string with valid escapes")
)

// parseDict appends the entries of a dict as repr writes it. Texts that have to be rewritten go to the end of scratch.
func parseDict(attributes []attribute, scratch *[]byte, dict []byte) ([]attribute, error) {
	if len(dict) < 2 || dict[0] != '{' || dict[len(dict)-1] != '}' {
		return attributes, errDict
	}
	for rest := value.TrimSpace(dict[1 : len(dict)-1]); len(rest) > 0; {
		name, afterName, nameOK := cutOutside(rest, ':')
		text, afterText, textOK := cutOutside(afterName, ',')
		if !nameOK || !textOK || len(name) == 0 || len(text) == 0 {
			return attributes, errDict
		}
		if len(attributes) == format.MaxValues {
			return attributes, format.ErrManyValues
		}
		var a attribute
		var nameErr, textErr error
		_, a.name, nameErr = parseValue(scratch, name)
		a.kind, a.text, textErr = parseValue(scratch, text)
		if nameErr != nil || textErr != nil {
			return attributes, errString
		}
		if len(a.name) == 0 {
			return attributes, errors.New("expected a name for each attribute")
		}
		attributes = append(attributes, a)
		rest = afterText
	}
	return attributes, nil
}

// cutOutside cuts text at the first mark that is outside all quotes and brackets, or else at its end. It fails if one is left open.
func cutOutside(text []byte, mark rune) (before, after []byte, ok bool) {
	depth := 0
	for i := 0; i < len(text) && depth >= 0; i++ {
		switch c := text[i]; {
		case depth == 0 && format.StartsWithMark(text[i:], mark):
			return value.TrimSpace(text[:i]), value.TrimSpace(text[i+format.MarkSize(mark):]), true
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case c == '\'' || c == '"':
			size := stringSize(text[i:])
			if size == 0 {
				return nil, nil, false
			}
			i += size - 1
		}
	}
	return value.TrimSpace(text), nil, depth == 0
}

// stringSize returns the length of the quoted string at the start of text, or 0 if there is none.
func stringSize(text []byte) int {
	if len(text) == 0 || text[0] != '\'' && text[0] != '"' {
		return 0
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i + 1
		}
	}
	return 0
}

// parseValue takes text that is not empty.
func parseValue(scratch *[]byte, text []byte) (kind, []byte, error) {
	if stringSize(text) == len(text) {
		unquoted, err := unquote(scratch, text)
		return str, unquoted, err
	}
	switch string(text) {
	case "None", "null", "<NA>", "NaT":
		return none, text, nil
	case "np.True_", "np.False_":
		return scalar, text[len("np.") : len(text)-1], nil
	case "True", "False", "true", "false":
		return scalar, text, nil
	}
	if text[len(text)-1] == ')' {
		return parseCall(scratch, text)
	}
	if isNumber(text) {
		return scalar, text, nil
	}
	return compound, text, nil
}

func isNumber(text []byte) bool {
	_, err := strconv.ParseFloat(value.Borrow(text), 64)
	return err == nil || errors.Is(err, strconv.ErrRange)
}

// parseCall reads the values that are written as a call of their type, such as np.float64(2.5).
func parseCall(scratch *[]byte, call []byte) (kind, []byte, error) {
	name, arguments, _ := bytes.Cut(call[:len(call)-1], []byte{'('})
	isString := len(arguments) > 0 && stringSize(arguments) == len(arguments)
	switch string(name) {
	case "np.str_":
		if isString {
			return parseValue(scratch, arguments)
		}
	case "Decimal", "np.longdouble", "np.datetime64", "Timestamp":
		if size := stringSize(arguments); size > 2 { // a unit or a zone's name may follow, which the text has already
			return textOrNone(arguments[1 : size-1])
		}
	case "datetime.date", "datetime.datetime":
		if text := appendTime(scratch, arguments); text != nil {
			return scalar, text, nil
		}
	default:
		if bytes.HasPrefix(name, []byte("np.")) && isNumber(arguments) {
			return scalar, arguments, nil
		}
	}
	return compound, call, nil
}

func textOrNone(text []byte) (kind, []byte, error) {
	if string(text) == "NaT" {
		return none, text, nil
	}
	return scalar, text, nil
}

var timeArguments = regexp.MustCompile(
	`^(\d+), (\d+), (\d+)(?:, (\d+), (\d+)(?:, (\d+))?(?:, (\d+))?(, tzinfo=datetime\.timezone\.utc)?)?$`)

// appendTime writes the arguments of a date or a datetime in ISO 8601. It returns nil for a zone other than UTC.
func appendTime(scratch *[]byte, arguments []byte) []byte {
	parts := timeArguments.FindSubmatch(arguments)
	if parts == nil {
		return nil
	}
	start := len(*scratch)
	text := fmt.Appendf(*scratch, "%04s-%02s-%02s", parts[1], parts[2], parts[3])
	if parts[4] != nil {
		text = fmt.Appendf(text, "T%02s:%02s:%02s", parts[4], parts[5], parts[6])
	}
	if parts[7] != nil {
		text = fmt.Appendf(text, ".%06s", parts[7])
	}
	if parts[8] != nil {
		text = append(text, 'Z')
	}
	*scratch = text
	return text[start:]
}

func unquote(scratch *[]byte, quoted []byte) ([]byte, error) {
	inside := quoted[1 : len(quoted)-1]
	if bytes.IndexByte(inside, '\\') < 0 {
		return inside, nil
	}
	start := len(*scratch)
	for rest := value.Borrow(inside); rest != ""; {
		r, _, tail, err := strconv.UnquoteChar(rest, quoted[0])
		if err != nil {
			return nil, err
		}
		*scratch = utf8.AppendRune(*scratch, r) // in Python, \xe9 is a character too, and no byte
		rest = tail
	}
	return (*scratch)[start:], nil
}
