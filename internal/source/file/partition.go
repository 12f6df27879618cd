package file

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"jgload/internal/format"
	"jgload/parsers"
)

// checkPartition refuses a folder's name that would put invalid text into the graph.
func checkPartition(partition format.Partition, notes *format.Notes) error {
	for _, column := range partition.Used() {
		if folder := column[0] + "=" + column[1]; !utf8.ValidString(folder) {
			return notes.Errorf(1, "found the folder %q, expected a name in UTF-8", folder)
		}
	}
	return nil
}

// noticeLostFolder tells of the first file that lies in a Hive folder and yet gets no column from it. That happens when
// the shell has expanded a glob, and in the formats that have no tables.
func noticeLostFolder(files []*File) {
	for _, f := range files {
		folder := path.Base(path.Dir(f.Path))
		name, _, isHive := strings.Cut(folder, "=")
		isRead := len(f.object.Partition) > 0 && (f.Format == parsers.Table || f.object.Partition.Used() != nil)
		hasColumn := slices.ContainsFunc(f.Columns, func(c format.Column) bool { return c.Name == name })
		if isHive && !isRead && !hasColumn && f.Format != parsers.Mapped {
			f.Notices = append(f.Notices, fmt.Sprintf("%s: the folder %s gives no column; "+
				"only plain tables and mappings get one, from the folders below the path that is given", f.Path, folder))
			return
		}
	}
}
