//go:build !linux

package harness

import "github.com/prometheus/procfs"

func processorName(procfs.FS) string { return "" }
