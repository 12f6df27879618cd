package location

import (
	"encoding/hex"
	"path"
	"strings"
	"unicode/utf8"

	"jgload/internal/format"
)

// hiveNull is how Hive, Spark and Arrow name the folder of the rows that have no value.
const hiveNull = "__HIVE_DEFAULT_PARTITION__"

// partitionBelow reads a file's folders from the first that the given path, or glob, does not spell out.
func partitionBelow(given string, file Object) format.Partition {
	if !strings.Contains(file.Path, "=") {
		return nil
	}
	spelt := strings.Split(path.Clean(given), "/")
	folders := strings.Split(path.Dir(file.Path), "/")
	if file.Archive != "" {
		folders[strings.Count(path.Clean(file.Archive), "/")] = "." // the archive's own name is a file's, and gives no column
	}
	for len(spelt) > 0 && len(folders) > 0 && (spelt[0] == folders[0] || folders[0] == ".") {
		spelt = spelt[1:]
		folders = folders[1:]
	}
	var partition format.Partition
	for _, folder := range folders {
		name, value, found := strings.Cut(folder, "=")
		if !found || name == "" {
			continue
		}
		if value == hiveNull {
			value = ""
		}
		partition = append(partition, format.NewFolder(unescapeHive(name), unescapeHive(value)))
	}
	return partition
}

// unescapeHive reads %2F as a slash. Unlike in a URL, a percent sign that starts no escape stands for itself.
func unescapeHive(text string) string {
	var plain []byte
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '%' && i+2 < len(text) {
			if escaped, err := hex.DecodeString(text[i+1 : i+3]); err == nil {
				c = escaped[0]
				i += 2
			}
		}
		plain = append(plain, c)
	}
	if !utf8.Valid(plain) {
		return text
	}
	return string(plain)
}
