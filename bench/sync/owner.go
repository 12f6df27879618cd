package main

import (
	"fmt"
	"log"
	"os"
	"slices"
)

// owner stands where testservers expects a test.
type owner struct {
	workDir  string
	cleanups []func()
}

func (o *owner) Helper()          {}
func (o *owner) Cleanup(f func()) { o.cleanups = append(o.cleanups, f) }

func (o *owner) Fatalf(format string, args ...any) { o.Fatal(fmt.Sprintf(format, args...)) }

func (o *owner) Fatal(args ...any) {
	o.close()
	log.Fatal(args...)
}

func (o *owner) TempDir() string {
	dir, err := os.MkdirTemp(o.workDir, "jgload-bench-")
	if err != nil {
		o.Fatal(err)
	}
	o.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func (o *owner) close() {
	for _, cleanup := range slices.Backward(o.cleanups) {
		cleanup()
	}
}
