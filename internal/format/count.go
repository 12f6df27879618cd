package format

import (
	"iter"
)

// Count is a number that a file declares about itself.
type Count struct {
	Line     int64  // that declares it
	What     string // in the plural, such as "edges"
	Declared int64
}

// Check returns a *parsers.Error unless the file has as many as it declares. A decoder calls it at the end of its file,
// and a Cutter has a Tally do so.
func (c Count) Check(notes *Notes, found int64) error {
	switch {
	case found < c.Declared:
		return notes.Errorf(c.Line, "the file declares %d %s but has only %d, so it may have been cut off; if it is whole, correct this line",
			c.Declared, c.What, found)
	case found > c.Declared:
		return notes.Errorf(c.Line, "the file declares %d %s but has %d; if they all belong there, correct this line", c.Declared, c.What, found)
	}
	return nil
}

// Tallied is a Cutter whose file is also judged as a whole, which no chunk can do by itself.
type Tallied interface {
	// NewTally starts one reading of the file.
	NewTally() Tally
}

// Tally sees the chunks of a file in order, as they are cut. Where the cuts fall must not change its verdict.
type Tally interface {
	Add(chunk []byte, line int64)
	// End refuses the file, or returns the records that it implies beyond its text, if any. It may add notices.
	End(notes *Notes) (*Implied, error)
}

// Implied are records that follow those of a file's text, such as the vertices that a matrix has no entry for.
// The items are part of the file's digest, and so of a job's identity.
type Implied struct {
	Grammar Grammar // of a run of the items
	Items   iter.Seq[[]byte]
}
