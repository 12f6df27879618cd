// Package parsers has the types that tell package loader what to read, and how.
//
// An [Input] is files in some [Format], a table or a query in MySQL ([SQL]), or a program's own [Records]. [Options]
// settle what a file cannot say about itself, such as its delimiter. A [Mapping] says which vertices and edges each row of
// a table gives. docs/formats.md describes the formats.
//
// A job fails with an [*Error] if its input is bad, and with a [*UsageError] if a path or an option is wrong.
package parsers
