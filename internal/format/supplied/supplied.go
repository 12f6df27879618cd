// Package supplied writes and reads the copy of the records that a program supplies.
package supplied

import "jgload/internal/format"

// Copy writes the copy, and counts the records.
var Copy = format.CopyRecords
