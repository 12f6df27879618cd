package harness

import "github.com/prometheus/procfs"

func processorName(proc procfs.FS) string {
	if cores, _ := proc.CPUInfo(); len(cores) > 0 {
		return cores[0].ModelName
	}
	return ""
}
