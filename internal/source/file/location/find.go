package location

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"jgload/parsers"
)

// Finder turns paths into files that can be read any number of times.
type Finder struct {
	// CopyPipe returns a file with all that a pipe or Stdin gives, which the caller closes at the end. Without it they are refused.
	CopyPipe func(path string) (*os.File, error)
	// TempDir is where a member of an archive is unpacked if it is read out of order. It is the system's if empty.
	TempDir string
}

// listing is what a path selects.
type listing struct {
	objects    []Object
	unfinished []string // the paths that show that a writer is not done
}

// Find returns the files that a path names: the file itself, all below a folder or in a zip archive, or all that match a
// glob. They come in natural order, part-2 before part-10. Hidden files and Hadoop's markers are left out.
func (f *Finder) Find(ctx context.Context, given string) ([]Object, error) {
	found, err := f.list(ctx, given)
	if err != nil {
		return nil, err
	}
	return f.prepare(ctx, given, found)
}

// FindByName is like Find for those files of a folder whose names match. The folder is empty or ends with a slash.
// It returns nothing if the folder cannot be listed.
func (f *Finder) FindByName(ctx context.Context, folder string, name *regexp.Regexp) ([]Object, error) {
	glob := folder + "*"
	found, _ := f.list(ctx, glob)
	isElsewhere := func(file string) bool { return path.Dir(file) != path.Dir(glob) }
	found.objects = slices.DeleteFunc(found.objects, func(o Object) bool {
		return isElsewhere(o.Path) || !name.MatchString(path.Base(o.Path))
	})
	found.unfinished = slices.DeleteFunc(found.unfinished, isElsewhere)
	if len(found.objects) == 0 {
		return nil, nil
	}
	return f.prepare(ctx, glob, found)
}

// list takes a path that names nothing for one that leads into an archive, as graph.zip/nodes.csv does.
func (f *Finder) list(ctx context.Context, given string) (listing, error) {
	found, err := listFiles(ctx, given)
	_, isMissing := errors.AsType[*NotFoundError](err)
	split := intoArchive.FindStringSubmatch(given)
	if split == nil || len(found.objects) > 0 || err != nil && !isMissing {
		return found, err
	}
	archives, err := listFiles(ctx, split[1])
	if err != nil {
		return listing{}, err
	}
	found.unfinished = append(found.unfinished, archives.unfinished...)
	for _, archive := range archives.objects {
		if !hasZipName(archive.Path) || archive.Open == nil {
			continue
		}
		members, err := f.listMembers(ctx, archive, split[2])
		if err != nil {
			return listing{}, err
		}
		found.objects = append(found.objects, members.objects...)
		found.unfinished = append(found.unfinished, members.unfinished...)
	}
	return found, nil
}

func listFiles(ctx context.Context, given string) (listing, error) {
	switch scheme, _, isURL := strings.Cut(given, "://"); {
	case given == parsers.Stdin:
		return listing{objects: []Object{{Path: given}}}, nil
	case strings.Contains(given, "**") && !exists(given):
		return listing{}, notFound("%s: ** is not supported; a folder is read with all below it, and */*/part-* names a depth", given)
	case !isURL:
		return listLocal(given)
	case scheme == "s3" || scheme == "s3a":
		return listBucket(ctx, given)
	case scheme == "hdfs":
		return listing{}, notFound("%s: HDFS is read through standard input: hdfs dfs -cat PATH | jgload load ... -", given)
	default:
		return listing{}, notFound("%s://: expected a local path, s3://, or - for standard input", scheme)
	}
}

// prepare puts a copy in the place of each pipe, and its members in the place of each archive.
func (f *Finder) prepare(ctx context.Context, given string, found listing) ([]Object, error) {
	if len(found.unfinished) > 0 {
		return nil, refuseUnfinished(found.unfinished[0])
	}
	if len(found.objects) == 0 {
		return nil, notFound("no input found: %s holds no files, other than hidden ones", given)
	}
	slices.SortFunc(found.objects, func(a, b Object) int { return cmp.Or(compareNatural(a.Path, b.Path), cmp.Compare(a.Path, b.Path)) })
	prepared := make([]Object, 0, len(found.objects))
	for _, object := range found.objects {
		object, err := f.copyIfPipe(object)
		if err != nil {
			return nil, err
		}
		object.Partition = partitionBelow(given, object)
		files, err := f.unpackIfZip(ctx, given, object)
		if err != nil {
			return nil, err
		}
		prepared = append(prepared, files...)
	}
	return prepared, nil
}

func (f *Finder) copyIfPipe(object Object) (Object, error) {
	switch {
	case object.Open != nil:
		return object, nil
	case f.CopyPipe == nil:
		return object, notFound("%s is not a regular file: an input is read more than once, so save a pipe's content first", object.Path)
	}
	copied, err := f.CopyPipe(object.Path)
	if err != nil {
		return object, err
	}
	object, err = OfFile(object.Path, copied)
	object.Piped = true
	return object, err
}

func (f *Finder) unpackIfZip(ctx context.Context, given string, object Object) ([]Object, error) {
	isArchive, err := isZip(ctx, object)
	if err != nil || !isArchive {
		return []Object{object}, err
	}
	members, err := f.listMembers(ctx, object, "")
	if err != nil {
		return nil, err
	}
	if len(members.objects)+len(members.unfinished) == 0 {
		return nil, notFound("no input found: %s holds no files, other than hidden ones", object.Path)
	}
	return f.prepare(ctx, given, members)
}
