package location

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
)

func expandLocal(path string) (objects []Object, err error) {
	roots := []string{path}
	if _, statErr := os.Stat(path); statErr != nil {
		matches, err := filepath.Glob(path)
		if err != nil {
			return nil, notFound("%s: %w", path, err)
		}
		if len(matches) == 0 {
			return nil, notFound("no input found: %w", statErr)
		}
		roots = slices.DeleteFunc(matches, func(match string) bool { return hides(filepath.Clean(path), filepath.Clean(match)) })
	}
	for _, root := range roots {
		objects, err = appendFiles(objects, root, nil)
		if err != nil {
			return nil, &NotFoundError{err}
		}
	}
	return objects, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// hides says whether a match has an ignored name, of a file or a folder, where the pattern does not ask for one.
func hides(pattern, match string) bool {
	for ; match != filepath.Dir(match); pattern, match = filepath.Dir(pattern), filepath.Dir(match) {
		if ignored(filepath.Base(match)) && !ignored(filepath.Base(pattern)) {
			return true
		}
	}
	return false
}

// appendFiles follows symbolic links, which filepath.WalkDir would pass over in silence, but not in circles.
func appendFiles(objects []Object, path string, parents []os.FileInfo) ([]Object, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.Mode().IsRegular():
		return append(objects, Object{Path: path, Size: info.Size(), Open: opener(path)}), nil
	case !info.IsDir():
		return append(objects, Object{Path: path}), nil
	case slices.ContainsFunc(parents, func(p os.FileInfo) bool { return os.SameFile(p, info) }):
		return objects, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if ignored(entry.Name()) {
			continue
		}
		objects, err = appendFiles(objects, filepath.Join(path, entry.Name()), append(parents, info))
		if err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func opener(path string) func(context.Context) (Content, error) {
	return func(context.Context) (Content, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, &NotFoundError{err}
		}
		return file, nil
	}
}

// OfFile returns an open file under another name. It stays open when its readers are closed.
func OfFile(name string, file *os.File) (Object, error) {
	info, err := file.Stat()
	if err != nil {
		return Object{}, err
	}
	open := func(context.Context) (Content, error) { return section{io.NewSectionReader(file, 0, info.Size())}, nil }
	return Object{Path: name, Size: info.Size(), Open: open}, nil
}

type section struct{ *io.SectionReader }

func (section) Close() error { return nil }
