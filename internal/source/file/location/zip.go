package location

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"jgload/parsers"
)

// maxDirectory bounds an archive's list of members, which is held in memory. It has room for a job's most files.
const maxDirectory = 128 << 20

// intoArchive splits a path such as graph.zip/nodes.csv.
var intoArchive = regexp.MustCompile(`(?is)^(.*\.zip)/(.*)$`)

var (
	errNoDirectory = errors.New("the zip archive is truncated or damaged, or is one part of several: its list of files cannot be read")
	errWorkbook    = errors.New("found a workbook, which is not read; save each sheet as CSV")
)

func hasZipName(file string) bool { return strings.EqualFold(path.Ext(file), ".zip") }

// StartsZip knows the start of an archive, also of an empty one and of one in parts.
func StartsZip(start string) bool {
	return hasAnyPrefix(start, "PK\x03\x04", "PK\x05\x06", "PK\x07\x08")
}

// isZip goes by the content. In S3, where a look costs a request, it looks only if the name suggests an archive.
func isZip(ctx context.Context, object Object) (bool, error) {
	isNamed := hasZipName(object.Path)
	if object.Archive != "" || strings.Contains(object.Path, "://") && !isNamed {
		return false, nil
	}
	content, err := object.Open(ctx)
	if err != nil {
		return false, err
	}
	defer content.Close()
	start, err := readPart(content, 0, 4)
	if err != nil || StartsZip(start) || !isNamed {
		return StartsZip(start), err
	}
	// The last part of a split archive shows what it is only at its end.
	const endSize = 22
	end, err := readPart(content, max(object.Size-endSize, 0), 4)
	return len(start) < 4 || StartsZip(end), err
}

// readPart returns less at the end of the file.
func readPart(content io.ReaderAt, offset int64, size int) (string, error) {
	part := make([]byte, size)
	n, err := content.ReadAt(part, offset)
	if err == io.EOF {
		err = nil
	}
	return string(part[:n]), err
}

// listMembers returns the files of an archive that a path or a glob within it selects.
func (f *Finder) listMembers(ctx context.Context, archive Object, pattern string) (listing, error) {
	content, err := archive.Open(ctx)
	if err != nil {
		return listing{}, err
	}
	defer content.Close()
	entries, err := readDirectory(content, archive.Size)
	if err != nil {
		return listing{}, blameArchive(archive.Path, err)
	}
	root := archive.Path + "/"
	var all []Object
	byPath := map[string]*zip.File{}
	for _, entry := range entries {
		name, isFile := memberName(entry)
		if !isFile {
			continue
		}
		object := Object{Path: root + name, Size: int64(entry.UncompressedSize64), Archive: archive.Path, Piped: archive.Piped}
		if byPath[object.Path] != nil && !ignored(path.Base(name)) {
			return listing{}, blameArchive(object.Path, errors.New("the archive has several files of this name; pack it again, with each once"))
		}
		byPath[object.Path] = entry
		all = append(all, object)
	}
	found := newSelection(pattern).among(root, all)
	if i := slices.IndexFunc(all, func(o Object) bool { return o.Path == root+pattern }); i >= 0 {
		found = listing{objects: all[i : i+1]} // a name such as a[1].csv is no glob
	}
	if len(found.objects)+len(found.unfinished) == 0 && pattern != "" {
		return listing{}, notFound("no input found: %s has no %s", archive.Path, pattern)
	}
	for i := range found.objects {
		object := &found.objects[i]
		m, err := newMember(archive, byPath[object.Path], f.TempDir)
		if err != nil {
			return listing{}, blameArchive(object.Path, err)
		}
		object.Open = m.open
	}
	return found, nil
}

// readDirectory refuses what only looks like an archive of data.
func readDirectory(content io.ReaderAt, size int64) ([]*zip.File, error) {
	source := &readAhead{from: io.NewSectionReader(content, 0, size), limit: maxDirectory}
	directory, err := zip.NewReader(source, size)
	switch {
	case err == errReadLimit:
		return nil, fmt.Errorf("the archive's list of files is longer than the limit of %d MiB", maxDirectory>>20)
	case isOfStorage(err):
		return nil, err
	case err != nil && err != zip.ErrInsecurePath: // no name is ever used to write a file
		return nil, errNoDirectory
	}
	source.limit = 0
	room := uint64(size)
	for _, entry := range directory.File {
		if slices.Contains([]string{"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml", "Index/Document.iwa"}, entry.Name) {
			return nil, errWorkbook
		}
		if entry.CompressedSize64 > room || int64(entry.UncompressedSize64) < 0 {
			return nil, errors.New("the zip archive is damaged, or is one part of several: its files take more room than it has")
		}
		room -= entry.CompressedSize64
	}
	return directory.File, nil
}

// memberName returns a path below the archive, whatever the entry claims.
func memberName(entry *zip.File) (name string, isFile bool) {
	name = entry.Name
	if !utf8.ValidString(name) {
		name, _ = charmap.CodePage437.NewDecoder().String(name) // the format's default
	}
	name = strings.ReplaceAll(name, `\`, "/") // as Windows PowerShell writes it
	isFolder := strings.HasSuffix(name, "/") || entry.Mode().IsDir()
	return path.Clean("/" + name)[1:], !isFolder || entry.UncompressedSize64 > 0
}

// isOfStorage tells a failure to read from a fault in what was read.
func isOfStorage(err error) bool {
	return errors.As(err, new(*fs.PathError)) || errors.As(err, new(*NotFoundError))
}

func blameArchive(file string, err error) error {
	if isOfStorage(err) {
		return err
	}
	return &parsers.Error{File: file, Err: err}
}
