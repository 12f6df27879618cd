// Package local runs a real Cassandra and a real JanusGraph Server on loopback, from their Maven artifacts.
//
// All state is in one folder, the home:
//
//	lib/cassandra, lib/janusgraph   the jars, each folder with the pom.xml that it was fetched for
//	agent/                          compiled Java, such as the plugin that runs inside the servers
//	conf/                           configuration, rewritten from the embedded files at every start
//	cassandra-data/                 Cassandra's data
//	log/                            each server's output since its last start
//	run/                            each server's pid file, locked for as long as the server lives
//	settings.json                   ports, heaps, who may connect, the graphs and their settings, with a format version
//
// Several processes may use one home at once: whatever changes it holds a file lock.
package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

const pollInterval = 50 * time.Millisecond

// DefaultHome returns JGLOAD_HOME, or else jgload's folder in the user's data folder, as an absolute path.
func DefaultHome() (string, error) {
	if home := os.Getenv("JGLOAD_HOME"); home != "" {
		return filepath.Abs(home)
	}
	if data := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(data) {
		return filepath.Join(data, "jgload"), nil
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w: set JGLOAD_HOME to a folder for jgload's files", err)
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(user, "Library", "Application Support", "jgload"), nil
	}
	return filepath.Join(user, ".local", "share", "jgload"), nil
}

// lock waits for an exclusive lock on path, and calls waiting once if another process holds it.
// The lock lasts until every copy of the returned file is closed.
func lock(ctx context.Context, path string, waiting func()) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	err = poll(ctx, func() (bool, error) {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return true, err
		}
		if waiting != nil {
			waiting()
			waiting = nil
		}
		return false, nil
	})
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return file, nil
}

// poll calls check until it is done or fails.
func poll(ctx context.Context, check func() (done bool, err error)) error {
	for {
		if done, err := check(); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pollInterval):
		}
	}
}

// writeFile replaces path in one step, so that a concurrent reader never sees half of it.
func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(content)
	if err := errors.Join(err, temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}
