// Package jobfile reads the YAML file of --job. Its keys are the names of flags, and sources, which map tables to a graph.
package jobfile

import (
	"fmt"
	"path/filepath"
	"strings"

	"jgload/internal/smallfile"
	"jgload/internal/yamlfile"
	"jgload/parsers"
)

const maxSize = 1 << 20

// File is a job file. The zero value is one that has nothing in it.
type File struct {
	Path     string
	Settings map[string]Setting // by the name of the flag

	sources []*yamlfile.Node // read only by the verbs that use them
}

// Setting is the value of one key. It stays text, for the flag to parse as it does any other.
type Setting struct {
	Line   int
	Values []string
	IsList bool
}

// Read reads a job file whose settings must be among the known names. A mistake in it is a *yamlfile.Error.
func Read(path string, known map[string]bool) (*File, error) {
	data, err := smallfile.Read(path, maxSize, fmt.Errorf("%s: a job file holds settings, not data, and is at most 1 MiB", path))
	if err != nil {
		return nil, fmt.Errorf("--job: %w", err)
	}
	f := &File{Path: path, Settings: map[string]Setting{}}
	r := &yamlfile.Reader{File: path}
	root := r.Document(data, "a job file")
	if root == nil {
		return f, r.Err()
	}
	seen := map[string]bool{}
	r.Pairs(root, "a job file", `settings, such as "max-errors: 10"`, func(key, value *yamlfile.Node) {
		name := r.Text(key, "a name")
		switch {
		case seen[name]:
			r.Failf(key.Line, "%s is set twice: to repeat a flag, give a list", name)
		case name == "sources":
			f.sources = yamlfile.OneOrMore(value)
		case known[name]:
			f.Settings[name] = readSetting(r, name, key.Line, value)
		default:
			r.Failf(key.Line, "unknown setting %q: the keys are sources and the names of flags, such as max-errors", name)
		}
		seen[name] = true
	})
	return f, r.Err()
}

func readSetting(r *yamlfile.Reader, name string, line int, value *yamlfile.Node) Setting {
	setting := Setting{Line: line, IsList: yamlfile.IsList(value)}
	for _, item := range yamlfile.OneOrMore(value) {
		text, ok := yamlfile.Scalar(item)
		if !ok {
			r.Failf(line, "%s needs a value or a list of values", name)
		}
		setting.Values = append(setting.Values, text)
	}
	return setting
}

// Locate returns the path that the file means by one of its own, which is relative to the file's folder.
func (f *File) Locate(path string) string {
	if path == "" || path == parsers.Stdin || filepath.IsAbs(path) || strings.Contains(path, "://") {
		return path
	}
	return filepath.Join(filepath.Dir(f.Path), path)
}
