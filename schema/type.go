package schema

import "strings"

// Type is the data type of a property key.
type Type uint8

// The types, named after JanusGraph's Java classes. Untyped is the absence of a declaration.
const (
	Untyped Type = iota
	String
	Character
	Boolean
	Byte
	Short
	Integer
	Long
	Float
	Double
	Date
	Instant
	UUID
	Geoshape
)

var typeNames = []string{
	"untyped", "String", "Character", "Boolean", "Byte", "Short", "Integer", "Long",
	"Float", "Double", "Date", "Instant", "UUID", "Geoshape",
}

// TypeNames lists the types for a message.
const TypeNames = "String, Character, Boolean, Byte, Short, Integer, Long, Float, Double, Date, Instant, UUID or Geoshape"

// otherTypeNames are those of Neptune, neo4j-admin, GraphML and SQL.
var otherTypeNames = map[string]Type{
	"text": String, "char": Character, "bool": Boolean, "int": Integer, "datetime": Date, "timestamp": Instant, "point": Geoshape,
}

func (t Type) String() string { return typeNames[t] }

// ParseType returns the type that a flag, a header, a mapping or a schema file names, in any case. Beside the types'
// own names it takes Text, Char, Bool, Int, Datetime, Timestamp and Point.
func ParseType(name string) (t Type, ok bool) {
	for t := String; t <= Geoshape; t++ {
		if strings.EqualFold(t.String(), name) {
			return t, true
		}
	}
	t, ok = otherTypeNames[strings.ToLower(name)]
	return t, ok
}
