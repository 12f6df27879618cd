package file

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"jgload/internal/format"
	"jgload/internal/source/file/location"
	"jgload/parsers"
)

// expand returns the files that an input names.
func expand(ctx context.Context, finder *location.Finder, in parsers.Input) ([]location.Object, error) {
	if in.Content != nil {
		object, err := location.OfFile(in.Path, in.Content)
		return []location.Object{object}, err
	}
	if own := lookUp(in.Format).expand; own != nil {
		return own(ctx, finder, in.Path)
	}
	return finder.Find(ctx, in.Path)
}

// expandList reads a list of files. A name that is no file, folder or glob is a regular expression, as in neo4j-admin.
func expandList(ctx context.Context, finder *location.Finder, list string) (objects []location.Object, err error) {
	paths := strings.Split(list, ",")
	if _, err := os.Stat(list); err == nil {
		paths = []string{list}
	}
	for _, path := range paths {
		path = strings.TrimSpace(path)
		found, err := matchRegexp(ctx, finder, path)
		if err == nil && len(found) == 0 {
			found, err = finder.Find(ctx, path)
		}
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

// matchRegexp goes before a glob, which would find only some of what part-.*\.csv or part[0-9]* mean.
func matchRegexp(ctx context.Context, finder *location.Finder, path string) ([]location.Object, error) {
	folder, name := filepath.Split(path)
	pattern, err := regexp.Compile("^(?:" + name + ")$")
	if _, statErr := os.Stat(path); err != nil || statErr == nil || !strings.ContainsAny(name, `*+[(\{?|`) {
		return nil, nil
	}
	return finder.FindByName(ctx, folder, pattern)
}

// blameUser makes a usage error of a path that names nothing, or that the user may not read.
func blameUser(err error) error {
	if _, ok := errors.AsType[*location.NotFoundError](err); ok {
		return format.Usagef("%v", err)
	}
	return err
}
