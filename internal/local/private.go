package local

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
)

// homeEntries are the names of all that jgload puts in a home.
var homeEntries = []string{"agent", "cassandra-data", "conf", "console", "jobs", "lib", "log", "run", "settings.json", "syncs", "tmp"}

// makePrivate closes a home to other accounts. A home that is also a folder for other things keeps its own mode, so
// what the servers write there is closed as well.
func makePrivate(home string) error {
	cassandra, janusGraph := cassandraProcess(home), janusGraphProcess(home)
	modes := map[string]fs.FileMode{
		dataDir(home): 0o700, janusGraph.confDir(): 0o700,
		cassandra.logPath(): 0o600, janusGraph.logPath(): 0o600,
	}
	for path, mode := range modes {
		if err := os.Chmod(path, mode); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("close the home to other accounts: %w", err)
		}
	}

	entries, err := os.ReadDir(home)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !slices.Contains(homeEntries, entry.Name()) }) {
		return nil
	}
	// A volume that is mounted as the home may belong to root.
	if err := os.Chmod(home, 0o700); err != nil && !errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("close the home to other accounts: %w", err)
	}
	return nil
}
