package schema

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

func (t Type) String() string { return typeNames[t] }
