package harness

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
)

// Workspace owns the files and servers of one invocation. It stands where testservers expects a test.
type Workspace struct {
	Dir      string // absolute, and removed at the end
	cleanups []func()
}

func newWorkspace(parent string) (*Workspace, error) {
	parent, err := filepath.Abs(parent)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(parent, "jgload-bench-")
	return &Workspace{Dir: dir}, err
}

func (w *Workspace) Helper()          {}
func (w *Workspace) Cleanup(f func()) { w.cleanups = append(w.cleanups, f) }

func (w *Workspace) Fatalf(format string, args ...any) { w.Fatal(fmt.Sprintf(format, args...)) }

func (w *Workspace) Fatal(args ...any) {
	w.close()
	log.Fatal(args...)
}

func (w *Workspace) TempDir() string {
	dir, err := os.MkdirTemp(w.Dir, "temp-")
	if err != nil {
		w.Fatal(err)
	}
	return dir
}

func (w *Workspace) close() {
	for _, cleanup := range slices.Backward(w.cleanups) {
		cleanup()
	}
	os.RemoveAll(w.Dir)
}
