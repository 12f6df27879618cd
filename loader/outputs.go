package loader

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"jgload/internal/work"
)

// How a rejects file and a report begin. No other file is overwritten.
var (
	rejectsStart = regexp.MustCompile(`^\{"file":"(?:[^"\\]|\\.)*","line":-?\d+,"reason":"`)
	reportStart  = regexp.MustCompile(`^<!DOCTYPE html>\n(?s:.{0,1000})<title>jgload: `)
)

// checkOutputs refuses to write the rejects or the report over anything but an earlier one.
func (o *Options) checkOutputs() error {
	if o.RejectsFile != "" && isSamePath(o.RejectsFile, o.ReportFile) {
		return work.Refuse("--rejects and --report both name %s", o.ReportFile)
	}
	return errors.Join(checkOutput("--rejects", o.RejectsFile, rejectsStart), checkOutput("--report", o.ReportFile, reportStart))
}

func isSamePath(a, b string) bool {
	a, _ = filepath.Abs(a)
	b, _ = filepath.Abs(b)
	return a == b
}

func checkOutput(flag, path string, start *regexp.Regexp) error {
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

// openPrivate opens a file for writing that only its owner may read, even if it existed. mode is os.O_TRUNC or os.O_APPEND.
func openPrivate(path string, mode int) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode().Perm()&0o077 != 0 {
		if err := os.Chmod(path, info.Mode().Perm()&0o700); err != nil {
			return nil, err
		}
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o600)
}

func writePrivate(path string, content []byte) error {
	file, err := openPrivate(path, os.O_TRUNC)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
