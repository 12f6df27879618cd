package generate

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"jgload/internal/smallfile"
)

// receiptName is the file that tells generated files from a user's own of the same names. It has a line "NAME SIZE" for each.
// The name is entered before the file is begun and the size once it is whole, so a killed run's files are known too.
const receiptName = ".jgload-generate"

// readReceipt returns the sizes by path. A size is empty if its file was not finished.
func readReceipt(dir string) (sizes map[string]string, err error) {
	text, err := smallfile.Read(filepath.Join(dir, receiptName), 1<<20, fs.ErrInvalid)
	if err != nil {
		return nil, err
	}
	sizes = map[string]string{}
	for line := range strings.Lines(string(text)) {
		name, size, _ := strings.Cut(strings.TrimSpace(line), " ")
		if isGeneratedName(name) {
			sizes[filepath.Join(dir, name)] = size
		}
	}
	return sizes, nil
}

// withReceipt enters a file, or a folder of parts, around the call that writes it.
func withReceipt(receipt *os.File, path string, write func() error) error {
	if _, err := receipt.WriteString(filepath.Base(path)); err != nil {
		return err
	}
	if err := write(); err != nil {
		return err
	}
	_, size, err := partsOf(path)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(receipt, " %d\n", size)
	return err
}

var partName = regexp.MustCompile(`^part-\d{5}(\.gz)?$`)

// partsOf returns a file itself or the parts in a folder, and their size. It refuses whatever else it finds.
func partsOf(path string) (parts []string, size int64, err error) {
	err = filepath.WalkDir(path, func(part string, entry fs.DirEntry, err error) error {
		if err != nil || part == path && entry.IsDir() {
			return err
		}
		if !entry.Type().IsRegular() || part != path && !partName.MatchString(entry.Name()) {
			return refuse(part)
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		parts = append(parts, part)
		size += info.Size()
		return nil
	})
	return parts, size, err
}

func refuse(path string) error {
	return fmt.Errorf("%q was not written by generate, or was changed since; move it, or choose another --out", path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// findEarlier returns the paths of the graph that was generated in a folder. It refuses one that the user has changed.
func findEarlier(dir string) (paths []string, err error) {
	sizes, err := readReceipt(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	for _, path := range slices.Sorted(maps.Keys(sizes)) {
		if !exists(path) {
			continue
		}
		_, size, err := partsOf(path)
		if err != nil {
			return nil, err
		}
		if sizes[path] != "" && sizes[path] != strconv.FormatInt(size, 10) {
			return nil, refuse(path)
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// checkRoom returns what must go before the files are written. It refuses if a file of the user's is in their way.
func checkRoom(dir string, files Files) (earlier []string, err error) {
	earlier, err = findEarlier(dir)
	if err != nil {
		return nil, err
	}
	for _, path := range files.paths() {
		if exists(path) && !slices.Contains(earlier, path) {
			return nil, refuse(path)
		}
	}
	return earlier, nil
}

// makeRoom removes a generated graph of any format, since what is left of it would be loaded with the new one.
func makeRoom(dir string, files Files) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	earlier, err := checkRoom(dir, files)
	if err != nil {
		return err
	}
	// A folder of parts loses its size as it is removed, so all are first entered as unfinished.
	var names []byte
	for _, path := range earlier {
		names = fmt.Appendln(names, filepath.Base(path))
	}
	if err := os.WriteFile(filepath.Join(dir, receiptName), names, 0o666); err != nil {
		return err
	}
	return remove(dir, earlier)
}

// remove deletes generated files, and then their receipt.
func remove(dir string, paths []string) error {
	for _, path := range paths {
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	return os.Remove(filepath.Join(dir, receiptName))
}
