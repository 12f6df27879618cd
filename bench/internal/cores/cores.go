// Package cores tells the benchmarks whether the machine is idle.
package cores

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

const (
	idleWindow = 500 * time.Millisecond
	idleShare  = 0.9 // of all cores' time
)

// Rest watches the cores for a moment, and reports whether they were idle.
func Rest() (bool, error) {
	idleBefore, allBefore, errBefore := cpuTicks()
	time.Sleep(idleWindow)
	idle, all, err := cpuTicks()
	return idle-idleBefore >= idleShare*(all-allBefore), errors.Join(errBefore, err)
}

func cpuTicks() (idle, all float64, err error) {
	stat, err := os.ReadFile("/proc/stat")
	if err != nil {
		return 0, 0, fmt.Errorf("the benchmark needs Linux: %w", err)
	}
	// cpu user nice system idle iowait irq softirq
	for i, field := range strings.Fields(string(stat))[1:8] {
		ticks, err := strconv.ParseFloat(field, 64)
		if err != nil {
			return 0, 0, err
		}
		if all += ticks; i == 3 {
			idle = ticks
		}
	}
	return idle, all, nil
}
