package parsers

import "os"

// Stdin is the path of standard input.
const Stdin = "-"

// Input is one source of a job: files, rows of MySQL, or a program's records.
type Input struct {
	// Path is a file, a folder, a glob, an s3:// address or Stdin. For neo4j-admin's formats it may be several with
	// commas between them, of which the first has the header.
	Path string
	// Format may be left out for a file whose content shows it.
	Format Format
	// Labels are, for neo4j-admin's formats, those of all nodes, or the one type of the relationships that name none.
	Labels []string
	// Mapping is needed by the format Mapped.
	Mapping *Mapping
	// Options, if set, replace the job's.
	Options *Options
	// SQL, if set, gives the rows of the format Mapped, and Path is not needed.
	SQL *SQL
	// Followed marks rows of MySQL that are loaded as they change; the loader sets it. Such a row need not give anything.
	Followed bool
	// Records, if set, are what is read, Path only names them, and Format is not needed.
	Records Records
	// Content, if set, is what is read, and Path only names it. The caller closes it.
	Content *os.File
}

// SQL is a table or a query in MySQL.
type SQL struct {
	Table string // NAME or DATABASE.NAME
	Query string // a SELECT, in place of Table
	// Watermark, if set, is a column whose value rises. A job then takes only the rows that are new since the last.
	Watermark string
}
