package loader

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"jgload/internal/graph/ledger"
)

// A job's SSTables lie in these folders of --sstable-dir:
//
//	jgload-ID             files that wait for a later command; in --temp-dir, the copies of its pipes
//	jgload-ID.SHARD.RUN   those of one process that delivers them, which no other that has the same job disturbs
const folderPrefix = "jgload-"

var folderName = regexp.MustCompile(`^` + folderPrefix + `[^.]+(\.\d+\.[a-z2-7]{6})?$`)

func jobFolder(dir, id string) string { return filepath.Join(dir, folderPrefix+id) }

// makeFolder makes the folder in which this process writes.
func (j *job) makeFolder() (string, error) {
	dir := jobFolder(j.opt.SSTableDir, j.entry.ID)
	if j.route.delivery != deliverNone {
		dir += fmt.Sprintf(".%d.%s", j.opt.Shard, strings.ToLower(rand.Text()[:6]))
	}
	if err := os.MkdirAll(dir, 0o700); err != nil || j.opt.ImportGroup == "" {
		return dir, err
	}
	// A node that runs as another user must pass, also to the files that wait. The files are private until they are its turn.
	os.Chmod(jobFolder(j.opt.SSTableDir, j.entry.ID), 0o711)
	return dir, os.Chmod(dir, 0o711)
}

// noteFolders lets `jobs undo` and `jobs abandon` find what a killed command left.
func (j *job) noteFolders() {
	if len(j.pipes) > 0 && !slices.Contains(j.entry.SSTableDirs, j.opt.TempDir) {
		j.entry.SSTableDirs = append(j.entry.SSTableDirs, j.opt.TempDir)
	}
	if j.route.engine == engineSSTable && !slices.Contains(j.entry.SSTableDirs, j.opt.SSTableDir) {
		j.entry.SSTableDirs = append(j.entry.SSTableDirs, j.opt.SSTableDir)
	}
}

// removeFolders removes those of jgload's folders that are dead, by their name less the prefix. What cannot be removed
// is left for the next command to try.
func removeFolders(dir string, dead func(name string) bool) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() && folderName.MatchString(entry.Name()) && dead(entry.Name()[len(folderPrefix):]) {
			os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

// removeEarlierRuns frees the disk of the processes from which this one has taken over.
func (w *writer) removeEarlierRuns() {
	earlier := w.entry.ID + "."
	if w.sharded() {
		earlier += fmt.Sprint(w.opt.Shard, ".")
	}
	removeFolders(w.opt.SSTableDir, func(name string) bool {
		return strings.HasPrefix(name, earlier) && strings.Count(name, ".") == 2 &&
			(w.files == nil || folderPrefix+name != filepath.Base(w.files.Dir))
	})
}

// removeLeftovers removes the files of jobs that will write no more, from the given folders and those that the ledger
// names. The folders of another graph's jobs stay.
func removeLeftovers(l *ledger.Ledger, dirs ...string) {
	over, planned := map[string]bool{}, map[string]string{}
	for _, entry := range l.Jobs {
		over[entry.ID] = entry.State != ledger.Planned && entry.State != ledger.Writing
		if replaced, ok := planned[entry.Fingerprint]; ok {
			over[replaced] = true
		}
		if entry.State == ledger.Planned {
			planned[entry.Fingerprint] = entry.ID
		}
		dirs = append(dirs, entry.SSTableDirs...)
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		removeFolders(dir, func(name string) bool {
			id, _, _ := strings.Cut(name, ".")
			return over[id]
		})
	}
}
