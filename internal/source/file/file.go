// Package file finds a job's files, settles their formats and cuts them into chunks.
package file

import "jgload/internal/format"

// TEMPORARY: the declarations move here.
type (
	File      = format.File
	Reader    = format.Reader
	Inspector = format.Inspector
)

// Inspect is that of the zero Inspector.
var Inspect = format.Inspect
