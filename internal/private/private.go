// Package private writes files that hold users' data, so that only their owner can read them.
package private

import (
	"errors"
	"os"
)

// Open opens a file for writing, and takes the rights of others away if it exists. The mode is os.O_TRUNC or os.O_APPEND.
func Open(path string, mode int) (*os.File, error) {
	info, err := os.Stat(path)
	if err == nil && info.Mode().IsRegular() && info.Mode().Perm()&0o077 != 0 {
		if err := os.Chmod(path, info.Mode().Perm()&0o700); err != nil {
			return nil, err
		}
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o600)
}

// Write replaces a file's content.
func Write(path string, content []byte) error {
	file, err := Open(path, os.O_TRUNC)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
