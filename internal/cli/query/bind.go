package query

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"jgload/internal/cli/exit"
	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
)

// boundValues is the one binding that carries all values. The server would refuse more than 16, and names such as id,
// and its imports would hide others such as count. By this name the server of `jgload local` knows a query, which it stops
// when its client has gone.
const boundValues = "jgloadValues"

var (
	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	// Only what prints back as it was typed is a number, so 007 and 1.10 stay text.
	plainInteger = regexp.MustCompile(`^(0|-?[1-9][0-9]*)$`)
	plainDecimal = regexp.MustCompile(`^-?(0|[1-9][0-9]*)\.[0-9]+$`)
	uuidText     = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

	takenNames = []string{boundValues, "g", "graph"}
)

// bindTypes has the names of a schema file's types.
var bindTypes = map[string]func(string) (any, error){
	"String":  func(text string) (any, error) { return text, nil },
	"Boolean": func(text string) (any, error) { return strconv.ParseBool(text) },
	"Byte":    parseInteger[int8](8),
	"Short":   parseInteger[int16](16),
	"Integer": parseInteger[int32](32),
	"Long":    parseInteger[int64](64),
	"Float": func(text string) (any, error) {
		f, err := strconv.ParseFloat(text, 32)
		return float32(f), err
	},
	"Double": func(text string) (any, error) { return strconv.ParseFloat(text, 64) },
	"Date":   func(text string) (any, error) { return parseBoundTime(text) },
	"Instant": func(text string) (any, error) {
		t, err := parseBoundTime(text)
		return gremlin.Instant{Time: t}, err
	},
	"UUID": func(text string) (any, error) {
		if !uuidText.MatchString(text) {
			return nil, errors.New("expected 32 hex digits in five groups")
		}
		return gremlin.UUID(text), nil
	},
	"Character": func(text string) (any, error) {
		if len(utf16.Encode([]rune(text))) != 1 {
			return nil, errors.New("expected one character")
		}
		return gremlin.Char(text), nil
	},
}

func parseInteger[T int8 | int16 | int32 | int64](bits int) func(string) (any, error) {
	return func(text string) (any, error) {
		n, err := strconv.ParseInt(text, 10, bits)
		return T(n), err
	}
}

func parseBoundTime(text string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	return time.Time{}, errors.New("expected 2024-05-17 or 2024-05-17T09:30:00Z")
}

// Variables are the values that a script gets by name.
type Variables struct {
	declarations string // in Groovy; each takes its value from the binding boundValues
	values       map[string]any
}

// ParseVariables reads the values of --bind.
func ParseVariables(binds []string) (Variables, error) {
	v := Variables{values: map[string]any{}}
	for _, bind := range binds {
		name, value, err := parseBind(bind)
		if _, repeated := v.values[name]; repeated {
			err = fmt.Errorf("%s is bound twice", name)
		}
		if err != nil {
			return Variables{}, exit.Usagef("--bind %.60q: %w", bind, err)
		}
		v.values[name] = value
		v.declarations += fmt.Sprintf("def %s = %s.get('%[1]s'); ", name, boundValues)
	}
	return v, nil
}

func parseBind(bind string) (name string, value any, err error) {
	name, text, found := strings.Cut(bind, "=")
	name, typeName, typed := strings.Cut(name, ":")
	switch {
	case !found || !variableName.MatchString(name):
		return "", nil, errors.New("expected NAME=VALUE or NAME:TYPE=VALUE, with a NAME of letters, digits and _")
	case slices.Contains(takenNames, name) || groovy.IsKeyword(name):
		return "", nil, fmt.Errorf("%s has a meaning already; choose another name", name)
	case !utf8.ValidString(text):
		return "", nil, errors.New("the value is not UTF-8 text")
	case !typed:
		return name, inferValue(text), nil
	}
	for known, parse := range bindTypes {
		if !strings.EqualFold(known, typeName) {
			continue
		}
		value, err := parse(text)
		if err != nil {
			return "", nil, fmt.Errorf("the value is no %s: %w", known, cmp.Or(errors.Unwrap(err), err))
		}
		return name, value, nil
	}
	return "", nil, fmt.Errorf("the types are %s", strings.Join(slices.Sorted(maps.Keys(bindTypes)), ", "))
}

// inferValue gives a number the type that it would have as a literal in Gremlin.
func inferValue(text string) any {
	if text == "true" || text == "false" {
		return text == "true"
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && plainInteger.MatchString(text) {
		if n == int64(int32(n)) {
			return int32(n)
		}
		return n
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil && plainDecimal.MatchString(text) {
		if shortest := strconv.FormatFloat(f, 'f', -1, 64); text == shortest || text == shortest+".0" {
			return f
		}
	}
	return text
}
