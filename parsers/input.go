package parsers

import "os"

// Stdin is the path of standard input.
const Stdin = "-"

// Input is a file, a folder, a glob, an s3:// address or Stdin.
type Input struct {
	// Path may, for neo4j-admin's formats, be several with commas between them, of which the first has the header.
	Path   string
	Format Format
	// Labels are, for neo4j-admin's formats, those of all nodes, or the one type of the relationships that name none.
	Labels []string
	// Mapping is needed by the format Mapped.
	Mapping *Mapping
	// Options, if set, replace the job's.
	Options *Options
	// SQL, if set, gives the rows of the format Mapped, and Path is not needed. The loader turns it into Content.
	SQL *SQL
	// Records, if set, are what is read, Path only names them, and Format is not needed. The loader turns them into Content.
	Records Records
	// Content, if set, is what is read, and Path only names it. The caller closes it.
	Content *os.File
}

// SQL is a table or a query in MySQL.
type SQL struct {
	Table string // NAME or DATABASE.NAME
	Query string
	// Watermark, if set, is a column whose value rises. A job then takes only the rows that are new since the last.
	Watermark string
}
