package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Sampling shares the cores with the command, so it is sparse. The kernel keeps the peak of memory between samples.
const sampleInterval = 100 * time.Millisecond

// usage is what one command took.
type usage struct {
	seconds, cpuSeconds float64
	memory              int64 // peak resident bytes of the process itself
	toolMemory          int64 // the same, summed over the JVMs that it had running at one time
	tempBytes           int64
}

// watch runs a command to its end and returns its standard output.
func watch(ctx context.Context, command []string, tempDir string) ([]byte, usage, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 30 * time.Second

	var used usage
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return nil, used, err
	}
	var sampler sync.WaitGroup
	exited := make(chan struct{})
	sampler.Go(func() {
		for {
			used.sample(strconv.Itoa(cmd.Process.Pid), tempDir)
			select {
			case <-exited:
				return
			case <-time.After(sampleInterval):
			}
		}
	})
	err := cmd.Wait()
	elapsed := time.Since(start)
	close(exited)
	sampler.Wait()
	if err != nil {
		tail := stderr.Bytes()[max(0, stderr.Len()-4000):]
		return nil, used, fmt.Errorf("%s: %w\n%s", filepath.Base(command[0]), err, tail)
	}
	used.seconds = elapsed.Seconds()
	used.cpuSeconds = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	return stdout.Bytes(), used, nil
}

// sample reads /proc, because the peak that wait4 reports mixes a process with its children. Processes and files
// come and go meanwhile, so what cannot be read counts as nothing.
func (u *usage) sample(pid, tempDir string) {
	u.memory = max(u.memory, peakResident(pid))
	var tools int64
	for _, child := range descendants(pid) {
		if procField(child+"/status", "Name") == "java" {
			tools += peakResident(child)
		}
	}
	u.toolMemory = max(u.toolMemory, tools)
	size, _ := folderSize(tempDir)
	u.tempBytes = max(u.tempBytes, size)
}

func peakResident(pid string) int64 { return kibibytes(procField(pid+"/status", "VmHWM")) }

func descendants(pid string) []string {
	var all []string
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for _, child := range strings.Fields(string(children)) {
			all = append(append(all, child), descendants(child)...)
		}
	}
	return all
}

// procField returns the value of the first "name: value" line in a file under /proc, or "".
func procField(file, name string) string {
	content, _ := os.ReadFile("/proc/" + file)
	for line := range strings.Lines(string(content)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// kibibytes turns "123 kB" into bytes.
func kibibytes(value string) int64 {
	n, _ := strconv.ParseInt(strings.TrimSuffix(value, " kB"), 10, 64)
	return n * 1024
}

// folderSize adds up the files under dir, leaving out those that vanish while it looks.
func folderSize(dir string) (total int64, err error) {
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil {
				total += info.Size()
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	return total, err
}
