package format

// Partition is what a file's Hive folders, such as country=NO, say of all its rows. The outermost folder comes first.
type Partition []Folder

// Folder is a column that a file does not hold itself, as it has the same value in each row.
type Folder struct {
	Name  string
	value string
	used  bool
}

// NewFolder takes an empty text for no value.
func NewFolder(name, value string) Folder { return Folder{Name: name, value: value} }

// Names returns those of the columns.
func (p Partition) Names() []string {
	names := make([]string, len(p))
	for i, folder := range p {
		names[i] = folder.Name
	}
	return names
}

// Use returns the text of a column, which is empty for no value, and makes it a part of the file's identity.
// A format calls it while it inspects the file, for just those columns that reach its records.
func (p Partition) Use(column int) string {
	p[column].used = true
	return p[column].value
}

// Used returns the name and the value of each column that Use was called for.
func (p Partition) Used() (used [][2]string) {
	for _, folder := range p {
		if folder.used {
			used = append(used, [2]string{folder.Name, folder.value})
		}
	}
	return used
}
