package location

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func listLocal(path string) (found listing, err error) {
	roots := []string{path}
	if _, statErr := os.Stat(path); statErr != nil {
		matches, err := filepath.Glob(path)
		if err != nil {
			return listing{}, notFound("%s: %w", path, err)
		}
		if len(matches) == 0 {
			return listing{}, notFound("no input found: %w", statErr)
		}
		found.unfinished = unfinishedAround(filepath.Clean(path), matches)
		roots = slices.DeleteFunc(matches, func(match string) bool { return hides(filepath.Clean(path), filepath.Clean(match)) })
	}
	for _, root := range roots {
		if err := found.addLocal(root, nil); err != nil {
			return listing{}, &NotFoundError{err}
		}
	}
	return found, nil
}

// unfinishedAround returns the matches that are being written, and the staging folders wherever the pattern has looked.
func unfinishedAround(pattern string, matches []string) (signs []string) {
	for _, match := range matches {
		if isPartial(match, exists) {
			signs = append(signs, match)
		}
	}
	for ; strings.ContainsAny(pattern, wildcards); pattern = filepath.Dir(pattern) {
		folders := filepath.Dir(pattern)
		beside, _ := filepath.Glob(filepath.Join(folders, "[._]*"))
		for _, path := range beside {
			if !hides(folders, filepath.Dir(path)) && isBusyStaging(path) {
				signs = append(signs, path)
			}
		}
	}
	return signs
}

// isBusyStaging reports whether a path is a staging folder with some file in it.
func isBusyStaging(path string) (isBusy bool) {
	if !isStaging(filepath.Base(path)) {
		return false
	}
	filepath.WalkDir(path+"/", func(_ string, entry fs.DirEntry, err error) error {
		isBusy = errors.Is(err, fs.ErrPermission) || err == nil && !entry.IsDir() && !ignored(entry.Name())
		if isBusy {
			return fs.SkipAll
		}
		return nil
	})
	return isBusy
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

// addLocal follows symbolic links, which filepath.WalkDir would pass over in silence, but not in circles.
func (l *listing) addLocal(path string, parents []os.FileInfo) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		l.objects = append(l.objects, Object{Path: path, Size: info.Size(), Open: opener(path)})
		return nil
	case !info.IsDir():
		l.objects = append(l.objects, Object{Path: path})
		return nil
	case slices.ContainsFunc(parents, func(p os.FileInfo) bool { return os.SameFile(p, info) }):
		return nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		below := filepath.Join(path, entry.Name())
		if isPartial(below, exists) || isBusyStaging(below) {
			l.unfinished = append(l.unfinished, below)
		}
		if ignored(entry.Name()) {
			continue
		}
		if err := l.addLocal(below, append(parents, info)); err != nil {
			return err
		}
	}
	return nil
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
