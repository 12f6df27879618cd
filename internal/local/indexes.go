package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
)

// A Lucene directory has a folder for each mixed index.
var (
	indexDirectoryKey = regexp.MustCompile(`^index\.[^.]+\.directory$`)
	mixedIndexName    = regexp.MustCompile(`^[\pL\pN]+$`)
	luceneMarker      = regexp.MustCompile(`^(write\.lock|(pending_)?segments_[0-9a-z]+)$`)
	luceneSegmentFile = regexp.MustCompile(`^_[0-9a-z]+(_.*)?\.[0-9a-z]+$`)
)

// indexDirectories returns the Lucene directories that graph settings name. The server reads them from its own folder.
func (s *servers) indexDirectories(graph map[string]string) []string {
	var dirs []string
	for _, key := range slices.Sorted(maps.Keys(graph)) {
		if !indexDirectoryKey.MatchString(key) {
			continue
		}
		dir := graph[key]
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(s.janusGraph.confDir(), dir)
		}
		dirs = append(dirs, dir)
	}
	return dirs
}

// makeIndexDirectories comes before the server, which would let every account read those that it makes.
func (s *servers) makeIndexDirectories(graph map[string]string) error {
	for _, dir := range s.indexDirectories(graph) {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return fmt.Errorf("make the directory of an index: %w", err)
		}
	}
	return nil
}

// storedIndexDirectories asks a server that answers for the directories in force, as a script may have set some in the graph.
func (s *servers) storedIndexDirectories(ctx context.Context, graph string) []string {
	var dirs []string
	for _, dir := range s.askOpenGraph(ctx, graph, "index-directories.groovy") {
		dirs = append(dirs, fmt.Sprint(dir))
	}
	return dirs
}

// indexesToDelete returns the Lucene directories of some graphs.
func (s *servers) indexesToDelete(ctx context.Context, graphs []string) ([]string, error) {
	var own []string
	for _, graph := range graphs {
		own = slices.Concat(own, s.indexDirectories(s.saved.setFor(graph)), s.storedIndexDirectories(ctx, graph))
	}
	return own, s.checkIndexesAreEmpty(own)
}

// checkIndexesAreEmpty refuses a directory that holds an index already, unless it is the graph's own. It may be another
// graph's, and the empty graph would answer from it.
func (s *servers) checkIndexesAreEmpty(own []string) error {
	for _, dir := range s.indexDirectories(s.wanted.setFor(s.graph)) {
		if slices.ContainsFunc(own, func(other string) bool { return isSameFolder(dir, other) }) {
			continue
		}
		files, err := luceneFiles(dir)
		if err != nil {
			return err
		}
		if len(files) > 0 {
			return optionErrorf("%s holds a Lucene index that is not this graph's: delete it, or --set another directory",
				filepath.Dir(files[0]))
		}
	}
	return nil
}

// checkIndexesAreApart refuses a directory that another graph of the home has: each would find the other's elements.
func (s *servers) checkIndexesAreApart() error {
	for _, dir := range s.indexDirectories(s.wanted.setFor(s.graph)) {
		isSame := func(other string) bool {
			return filepath.Clean(dir) == filepath.Clean(other) || isSameFolder(dir, other)
		}
		for _, graph := range s.wanted.graphNames() {
			if graph != s.graph && slices.ContainsFunc(s.indexDirectories(s.wanted.setFor(graph)), isSame) {
				return optionErrorf("%s has the indexes of the graph %s: --set another directory", dir, graph)
			}
		}
	}
	return nil
}

func isSameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// deleteIndexes removes only Lucene's own files, since a directory may be one that holds other things too.
func deleteIndexes(dirs []string) error {
	for _, dir := range dirs {
		files, err := luceneFiles(dir)
		if err != nil {
			return err
		}
		for _, file := range files {
			if err := os.Remove(file); err != nil {
				return fmt.Errorf("delete the graph's Lucene index: %w", err)
			}
			syscall.Rmdir(filepath.Dir(file)) // It goes with its last file.
		}
	}
	return nil
}

// luceneFiles lists the files of the mixed indexes in a directory. Those that mark a folder as an index come last in
// it, so that a deletion that is interrupted can be finished.
func luceneFiles(dir string) ([]string, error) {
	folders, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read the directory of an index: %w", err)
	}
	var files []string
	for _, folder := range folders {
		if !mixedIndexName.MatchString(folder.Name()) {
			continue
		}
		var segments, markers []string
		entries, _ := os.ReadDir(filepath.Join(dir, folder.Name())) // What cannot be listed is no index of this server's.
		for _, entry := range entries {
			path := filepath.Join(dir, folder.Name(), entry.Name())
			switch {
			case !entry.Type().IsRegular():
			case luceneMarker.MatchString(entry.Name()):
				markers = append(markers, path)
			case luceneSegmentFile.MatchString(entry.Name()):
				segments = append(segments, path)
			}
		}
		if len(markers) > 0 {
			files = slices.Concat(files, segments, markers)
		}
	}
	return files, nil
}
