package schema

import (
	"strings"

	"jgload/internal/yamlfile"
)

// FileError is a mistake in a schema. File is empty for a schema that a program built, and Line is 0 if unknown.
type FileError struct {
	File string
	Line int
	Err  error
}

func (e *FileError) Error() string {
	if e.File == "" {
		return "schema: " + e.Err.Error()
	}
	return (*yamlfile.Error)(e).Error()
}

func (e *FileError) Unwrap() error { return e.Err }

// ConflictError lists the names that the graph and the schema define differently, or the values that several vertices
// share though a new index wants them unique.
type ConflictError struct {
	heading   string
	conflicts []string // each ends its line
	advice    string
}

func (e *ConflictError) Error() string {
	return e.heading + ":\n" + strings.Join(e.conflicts, "") + e.advice
}
