// Package processes lets tests and benchmarks look at the processes that a command has started. It needs Linux.
//
// Processes come and go while it looks, so what cannot be read counts as absent.
package processes

import (
	"slices"
	"strings"

	"github.com/prometheus/procfs"
)

// Family is a process with its descendants. It belongs to one goroutine.
type Family struct {
	head    int
	members map[int]bool // false for the machine's other processes, which are then not read again
}

// FamilyOf returns the family of a process.
func FamilyOf(pid int) *Family { return &Family{head: pid} }

// Descendants returns the ids of the process's children, of theirs, and so on.
func (f *Family) Descendants() (pids []int) {
	all, _ := procfs.AllProcs()
	members := make(map[int]bool, len(all))
	for _, p := range all {
		member, seen := f.members[p.PID]
		if !seen {
			member = descends(p.PID, f.head)
		}
		members[p.PID] = member
		if member {
			pids = append(pids, p.PID)
		}
	}
	f.members = members
	return pids
}

// Children returns the ids of a process's own children.
func Children(parent int) []int {
	return slices.DeleteFunc(FamilyOf(parent).Descendants(), func(pid int) bool { return stat(pid).PPID != parent })
}

func descends(pid, ancestor int) bool {
	for pid != 0 {
		pid = stat(pid).PPID
		if pid == ancestor {
			return true
		}
	}
	return false
}

// IsRunning is false once a process has ended, even if its parent has not waited for it.
func IsRunning(pid int) bool {
	state := stat(pid).State
	return state != "" && state != "Z"
}

// Name returns the name of a process's program.
func Name(pid int) string { return read(pid, procfs.Proc.Comm) }

// CommandLine returns a process's program and arguments, with spaces between them.
func CommandLine(pid int) string { return strings.Join(read(pid, procfs.Proc.CmdLine), " ") }

// PeakResident returns the most bytes that a process has had in memory. Unlike its rusage, it leaves out its children.
func PeakResident(pid int) int64 { return int64(read(pid, procfs.Proc.NewStatus).VmHWM) }

func stat(pid int) procfs.ProcStat { return read(pid, procfs.Proc.Stat) }

func read[T any](pid int, file func(procfs.Proc) (T, error)) (content T) {
	if p, err := procfs.NewProc(pid); err == nil {
		content, _ = file(p)
	}
	return content
}
