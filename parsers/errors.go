package parsers

import "fmt"

// Error is bad input that stops the reading of a file.
type Error struct {
	File string // the path, or the name of an input that has none
	Line int64  // from 1; in Parquet and SQL, the row; 0 if no line is to blame
	Err  error
}

// Error starts with FILE:LINE:, as far as those are known.
func (e *Error) Error() string {
	switch {
	case e.File == "":
		return fmt.Sprint(e.Err)
	case e.Line == 0:
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// UsageError is a wrong or missing path or option.
type UsageError struct{ Message string }

// Error returns the message.
func (e *UsageError) Error() string { return e.Message }
