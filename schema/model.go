package schema

// Schema is what a graph declares, or what a schema file asks of it. Every list keeps the order of creation.
type Schema struct {
	VertexLabels []string
	EdgeLabels   []EdgeLabel
	PropertyKeys []PropertyKey
	Indexes      []Index
	EdgeIndexes  []EdgeIndex

	PropertyIndexes []PropertyIndex
	// VertexLabelSettings has the settings of those VertexLabels that have any, by name.
	VertexLabelSettings map[string]Settings

	// Notes say what a dumped graph has beyond the fields above. Write prints them as comments.
	Notes []string

	source *source // nil unless read from a file
}

// EdgeLabel is a kind of edge.
type EdgeLabel struct {
	Name         string
	Multiplicity Multiplicity
	Settings     Settings
}

// PropertyKey is a typed property name, shared by vertices and edges.
type PropertyKey struct {
	Name        string
	Type        Type
	Cardinality Cardinality
	// Class stands in for an Untyped Type. It is a class of JanusGraph's that has no Type, such as Object or byte[].
	Class    string
	Settings Settings
}

// Index finds elements by property values across the whole graph.
type Index struct {
	Name    string
	Element Element
	Keys    []string
	Unique  bool
	Label   string // if set, only elements with this label are indexed
	Backend string // if set, the index is mixed and lives in this indexing backend

	Settings Settings
}

// EdgeIndex is a vertex-centric index: it orders the edges of one label at each vertex.
type EdgeIndex struct {
	Name       string
	Label      string
	Keys       []string
	Direction  Direction
	Descending bool
}

// PropertyIndex is a vertex-centric index that orders the values of one key at each vertex, by their meta-properties.
type PropertyIndex struct {
	Name       string
	Key        string
	Keys       []string
	Descending bool
}

// Multiplicity limits how many edges of one label may meet at a vertex.
type Multiplicity uint8

// The multiplicities, as JanusGraph defines them.
const (
	Multi Multiplicity = iota
	Simple
	Many2One
	One2Many
	One2One
)

// Cardinality limits how many values of one key a vertex may have.
type Cardinality uint8

// The cardinalities, as JanusGraph defines them.
const (
	Single Cardinality = iota
	Set
	List
)

// Element is what an index finds.
type Element uint8

// The elements that an index can find.
const (
	Vertex Element = iota
	Edge
	Property // found by its meta-properties; the index's Label is then a property key
)

// Direction is the end of an edge from which it is seen.
type Direction uint8

// The directions.
const (
	Both Direction = iota
	Out
	In
)

// The names that JanusGraph and schema files use, in the order of the constants.
var (
	multiplicityNames = []string{"MULTI", "SIMPLE", "MANY2ONE", "ONE2MANY", "ONE2ONE"}
	cardinalityNames  = []string{"SINGLE", "SET", "LIST"}
	elementNames      = []string{"vertex", "edge", "property"}
	directionNames    = []string{"BOTH", "OUT", "IN"}
)

// classNames are the values of PropertyKey.Class.
var classNames = []string{
	"Object", "Duration", "HashMap", "byte[]", "short[]", "int[]", "long[]", "float[]", "double[]", "char[]", "boolean[]", "String[]",
}

func (m Multiplicity) String() string { return multiplicityNames[m] }
func (c Cardinality) String() string  { return cardinalityNames[c] }
func (e Element) String() string      { return elementNames[e] }
func (d Direction) String() string    { return directionNames[d] }
