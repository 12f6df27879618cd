package job

import (
	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"
)

// FreeDisk is how many bytes a folder has room for.
func FreeDisk(dir string) (free int64, isKnown bool) {
	var stat unix.Statfs_t
	err := unix.Statfs(dir, &stat)
	return int64(stat.Bavail) * int64(stat.Bsize), err == nil
}

// Bytes is a size for a message.
func Bytes(n int64) string { return humanize.IBytes(uint64(n)) }
