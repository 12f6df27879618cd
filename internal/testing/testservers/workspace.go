package testservers

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
)

// Workspace owns the files and servers of a program that is no test. It is an Owner.
type Workspace struct {
	Dir      string // absolute, and removed at the end
	cleanups []func()
	failed   bool
}

// NewWorkspace makes its folder in a parent.
func NewWorkspace(parent string) (*Workspace, error) {
	parent, err := filepath.Abs(parent)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(parent, "jgload-bench-")
	return &Workspace{Dir: dir}, err
}

func (w *Workspace) Helper()          {}
func (w *Workspace) Failed() bool     { return w.failed }
func (w *Workspace) Cleanup(f func()) { w.cleanups = append(w.cleanups, f) }

func (w *Workspace) Logf(format string, args ...any)   { log.Printf(format, args...) }
func (w *Workspace) Fatalf(format string, args ...any) { w.Fatal(fmt.Sprintf(format, args...)) }

func (w *Workspace) Fatal(args ...any) {
	w.failed = true
	w.Close()
	log.Fatal(args...)
}

func (w *Workspace) TempDir() string {
	dir, err := os.MkdirTemp(w.Dir, "temp-")
	if err != nil {
		w.Fatal(err)
	}
	return dir
}

// Close ends the servers and removes the files.
func (w *Workspace) Close() {
	for _, cleanup := range slices.Backward(w.cleanups) {
		cleanup()
	}
	os.RemoveAll(w.Dir)
}
