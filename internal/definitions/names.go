package definitions

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// nameSeparator joins the parts of JanusGraph's internal names.
	nameSeparator      = "\x1e"
	reservedCharacters = `{}"` + nameSeparator
)

// DefaultLabel is the label of a vertex that has none. It exists in every graph without being declared.
const DefaultLabel = "vertex"

var reservedWords = []string{"key", "label", "vertex", "edge", "element", "property"}

// IsReserved reports whether CheckTypeName refuses a name.
func IsReserved(name string) bool { return CheckTypeName(name) != nil }

// CheckTypeName says why JanusGraph would refuse a name for a property key, an edge label or a new vertex label.
func CheckTypeName(name string) error {
	switch {
	case slices.Contains(reservedWords, strings.ToLower(name)):
		return fmt.Errorf("JanusGraph reserves the names %s, in any case; choose another", strings.Join(reservedWords, ", "))
	case strings.HasPrefix(name, "~"):
		return errors.New("JanusGraph reserves names that begin with ~; choose another")
	}
	return checkName(name, reservedCharacters)
}

// CheckIndexName is CheckTypeName for a composite or a mixed index.
func CheckIndexName(name string) error { return checkName(name, nameSeparator) }

// VertexCentricName returns the user's name for a vertex-centric index, from the name of its type.
func VertexCentricName(stored string) string { return stored[strings.LastIndex(stored, ":")+1:] }

// CheckVertexCentricName is CheckTypeName for a vertex-centric index, which is stored as a type named OWNER-ID:NAME.
func CheckVertexCentricName(name string) error { return checkName(name, reservedCharacters+":") }

// CheckParameterName is CheckTypeName for a parameter of a mixed index.
func CheckParameterName(name string) error {
	if name == "mapping" || name == "status" {
		return errors.New("JanusGraph sets this parameter itself")
	}
	return checkName(name, "")
}

func checkName(name, forbidden string) error {
	i := strings.IndexAny(name, forbidden)
	switch {
	case strings.TrimSpace(name) == "":
		return errors.New("the name is blank")
	case !utf8.ValidString(name):
		return errors.New("the name is not valid UTF-8")
	case i >= 0:
		return fmt.Errorf("JanusGraph reserves the character %q in such names; choose another name", name[i])
	}
	return nil
}
