package harness

import (
	"crypto/sha256"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/prometheus/procfs"
)

const (
	idleWindow = 500 * time.Millisecond
	idleShare  = 0.9 // of all cores' time
)

// Setup is what the runs of one invocation have in common.
type Setup struct {
	Started   time.Time `json:"started"`
	Hardware  string    `json:"hardware"`
	Binary    string    `json:"binary"` // start of its SHA-256
	Settings  string    `json:"settings"`
	Baselines string    `json:"baselines"`
}

func describeSetup(opt Options, baselines string) (Setup, error) {
	binary, err := os.ReadFile(opt.Jgload)
	if err != nil {
		return Setup{}, fmt.Errorf("%w; run `make build`, or name the binary with --jgload", err)
	}
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return Setup{}, fmt.Errorf("the benchmark needs Linux: %w", err)
	}
	memory, err := proc.Meminfo()
	if err != nil {
		return Setup{}, err
	}
	return Setup{
		Started: time.Now().UTC(),
		Hardware: fmt.Sprintf("%d cores of %s, %s of memory, %s/%s",
			runtime.NumCPU(), processorName(proc), ByteSize(float64(*memory.MemTotalBytes)), runtime.GOOS, runtime.GOARCH),
		Binary:    fmt.Sprintf("%.6x", sha256.Sum256(binary)),
		Settings:  strings.Join(opt.GraphSettings, " "),
		Baselines: baselines,
	}, nil
}

// coresRest watches the cores for a moment, and reports whether they were idle.
func coresRest() (bool, error) {
	idleBefore, allBefore, err := coreSeconds()
	if err != nil {
		return false, err
	}
	time.Sleep(idleWindow)
	idle, all, err := coreSeconds()
	return idle-idleBefore >= idleShare*(all-allBefore), err
}

func coreSeconds() (idle, all float64, err error) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return 0, 0, err
	}
	stat, err := proc.Stat()
	c := stat.CPUTotal
	return c.Idle, c.User + c.Nice + c.System + c.Idle + c.Iowait + c.IRQ + c.SoftIRQ, err
}

// CPUSeconds returns the processor time of a process so far, with that of its children that have ended.
func CPUSeconds(pid int) (float64, error) {
	const ticksPerSecond = 100
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0, err
	}
	stat, err := process.Stat()
	return stat.CPUTime() + float64(stat.CUTime+stat.CSTime)/ticksPerSecond, err
}
