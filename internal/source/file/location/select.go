package location

import (
	"errors"
	"path"
	"slices"
	"strings"

	"jgload/parsers"
)

// wildcards make a glob of a path.
const wildcards = `*?[\`

// ignored knows hidden files, and what Hadoop, Spark and desktops leave beside the data.
func ignored(name string) bool {
	markers := []string{"_SUCCESS", "_metadata", "_common_metadata", "__MACOSX", "Thumbs.db", "desktop.ini"}
	return hasAnyPrefix(name, ".", "_started_", "_committed_") || slices.Contains(markers, name) || strings.HasSuffix(name, "_$folder$") ||
		isStaging(name)
}

// isStaging knows the folders in which Hadoop, Spark, Hive and Impala keep files until their job is done.
func isStaging(folder string) bool {
	return folder == "_temporary" || folder == "_impala_insert_staging" || folder == "__magic" ||
		hasAnyPrefix(folder, "__magic_job-", ".spark-staging-", ".hive-staging")
}

// isPartial knows the files that hdfs dfs, DistCp and Flink are still writing, and Databricks' mark of a write without its commit.
func isPartial(file string, exists func(path string) bool) bool {
	folder, name := path.Split(file)
	if id, isStart := strings.CutPrefix(name, "_started_"); isStart {
		return !exists(folder + "_committed_" + id)
	}
	isFlinks := strings.HasPrefix(name, ".") && strings.Contains(name, ".inprogress")
	return isFlinks || strings.HasSuffix(name, "._COPYING_") || strings.HasPrefix(name, ".distcp.tmp.")
}

func hasAnyPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func refuseUnfinished(sign string) error {
	return &parsers.Error{File: sign, Err: errors.New("this is left by a write that has not finished, so the files beside it may be " +
		"only a part of the data; wait for the writer or run it again, or remove this if the data is complete")}
}

// selection picks from a flat list of keys, as a bucket or an archive has, those that a path or a glob names.
type selection struct {
	wanted []string // a pattern for each level
	fixed  int      // how many of the first levels have no wildcard
}

func newSelection(pattern string) selection {
	var s selection
	if pattern != "" {
		s.wanted = strings.Split(strings.TrimSuffix(pattern, "/"), "/")
	}
	for s.fixed < len(s.wanted) && !strings.ContainsAny(s.wanted[s.fixed], wildcards) {
		s.fixed++
	}
	return s
}

// allows reports whether a file or folder of that name is read at a level, from 0.
func (s selection) allows(level int, name string) bool {
	if level >= len(s.wanted) {
		return !ignored(name)
	}
	return s.matches(level, name) && (!ignored(name) || ignored(s.wanted[level]))
}

func (s selection) matches(level int, name string) bool {
	if level >= len(s.wanted) {
		return true
	}
	matched, _ := path.Match(s.wanted[level], name)
	return matched
}

// judge says whether a key is selected, or else which start of it shows an unfinished write, if any does.
func (s selection) judge(key string, exists func(key string) bool) (selected bool, unfinished string) {
	names := strings.Split(key, "/")
	last := len(names) - 1
	for level, name := range names {
		isFound := level >= s.fixed // rather than named by the user
		switch {
		case level == last && isFound && s.matches(level, name) && isPartial(key, exists):
			return false, key
		case s.allows(level, name):
			continue
		case level < last && isFound && isStaging(name) && !ignored(names[last]):
			return false, strings.Join(names[:level+1], "/")
		}
		return false, ""
	}
	return len(names) >= len(s.wanted), ""
}

// among lists those of the objects that are selected. Their keys are what follows root in their paths.
func (s selection) among(root string, objects []Object) (found listing) {
	keys := make(map[string]bool, len(objects))
	for _, object := range objects {
		keys[object.Path[len(root):]] = true
	}
	for _, object := range objects {
		selected, unfinished := s.judge(object.Path[len(root):], func(key string) bool { return keys[key] })
		if selected {
			found.objects = append(found.objects, object)
		}
		if unfinished != "" {
			found.unfinished = append(found.unfinished, root+unfinished)
		}
	}
	return found
}
