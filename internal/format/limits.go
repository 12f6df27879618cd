package format

// These limits bound the memory that any input can take.
const (
	// MaxRecordSize stops a runaway quote, or a file without line ends.
	MaxRecordSize = 16 << 20
	// MaxValues bounds one record, whose values take far more room once parsed than as text.
	MaxValues = 100_000
	// MaxDepth bounds the nesting of JSON, XML and GML.
	MaxDepth = 100
	// MaxColumns stops a file whose property names are data.
	MaxColumns = 10_000
)
