package private

import (
	"io"
	"os"
	"regexp"

	"jgload/internal/work"
)

// RefuseOverwrite refuses a flag's path if it holds a file that does not start as the flag's own files do.
func RefuseOverwrite(flag, path string, start *regexp.Regexp) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil // There is nothing to lose.
	}
	file, err := os.Open(path)
	if err != nil {
		return work.Refuse("%s: %v", flag, err)
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 16<<10))
	if !start.Match(head) {
		return work.Refuse("%s would overwrite %s, which %[1]s did not write; choose another name, or delete the file", flag, path)
	}
	return nil
}
