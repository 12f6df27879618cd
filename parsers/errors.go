package parsers

import "fmt"

// Error is bad input that stops the reading of a file.
type Error struct {
	File string
	Line int64
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

// UsageError is a wrong or missing path or option.
type UsageError struct{ Message string }

func (e *UsageError) Error() string { return e.Message }
