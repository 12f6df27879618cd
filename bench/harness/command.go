package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"jgload/internal/testing/processes"
)

// Sampling shares the cores with the command, so it is sparse. The kernel keeps the peak of memory between samples.
const sampleInterval = 100 * time.Millisecond

// Command is a program to run once. The end of its context interrupts it, as Ctrl-C would.
type Command struct {
	cmd            *exec.Cmd
	stdout, stderr bytes.Buffer
}

// NewCommand returns a command that has not started.
func NewCommand(ctx context.Context, program string, args ...string) *Command {
	c := &Command{cmd: exec.CommandContext(ctx, program, args...)}
	c.cmd.Stdout = &c.stdout
	c.cmd.Stderr = &c.stderr
	c.cmd.Cancel = func() error { return c.cmd.Process.Signal(os.Interrupt) }
	c.cmd.WaitDelay = 30 * time.Second
	return c
}

// Setenv adds a variable to the command's environment.
func (c *Command) Setenv(name, value string) { c.cmd.Env = append(c.cmd.Environ(), name+"="+value) }

// CopyStderr gives to what the command writes to its standard error, as it comes.
func (c *Command) CopyStderr(to io.Writer) { c.cmd.Stderr = io.MultiWriter(&c.stderr, to) }

func (c *Command) Run() error { return c.explain(c.cmd.Run()) }

func (c *Command) explain(err error) error {
	if err == nil {
		return nil
	}
	tail := c.stderr.Bytes()[max(0, c.stderr.Len()-4000):]
	return fmt.Errorf("%s %s: %w\n%s", filepath.Base(c.cmd.Path), c.cmd.Args[1], err, tail)
}

// Output returns what the command has printed.
func (c *Command) Output() string { return c.stdout.String() }

// Decode reads the JSON that the command has printed.
func (c *Command) Decode(into any) error {
	if err := json.Unmarshal(c.stdout.Bytes(), into); err != nil {
		return fmt.Errorf("reading the output of %s: %w", c.cmd.Path, err)
	}
	return nil
}

// Usage is what one command took.
type Usage struct {
	Seconds, CPUSeconds float64
	Memory              int64 // peak resident bytes of the process itself
	ToolMemory          int64 // the same, summed over the JVMs that it had running at one time
	TempBytes           int64 // in the temporary folder, and in the files that it has unlinked and holds open
}

// Watch is Run for a command whose memory and temporary files are sampled.
func (c *Command) Watch(tempDir string) (used Usage, err error) {
	start := time.Now()
	if err := c.cmd.Start(); err != nil {
		return used, err
	}
	var sampler sync.WaitGroup
	exited := make(chan struct{})
	sampler.Go(func() { used = sample(c.cmd.Process.Pid, tempDir, exited) })
	err = c.cmd.Wait()
	elapsed := time.Since(start)
	close(exited)
	sampler.Wait()
	if err != nil {
		return used, c.explain(err)
	}
	used.Seconds = elapsed.Seconds()
	used.CPUSeconds = (c.cmd.ProcessState.UserTime() + c.cmd.ProcessState.SystemTime()).Seconds()
	return used, nil
}

func sample(pid int, tempDir string, exited <-chan struct{}) (peak Usage) {
	family := processes.FamilyOf(pid)
	for {
		var tools int64
		for _, child := range family.Descendants() {
			if processes.Name(child) == "java" {
				tools += processes.PeakResident(child)
			}
		}
		size, _ := FolderSize(tempDir)
		peak.Memory = max(peak.Memory, processes.PeakResident(pid))
		peak.ToolMemory = max(peak.ToolMemory, tools)
		peak.TempBytes = max(peak.TempBytes, size+unlinkedBytes(pid))
		select {
		case <-exited:
			return peak
		case <-time.After(sampleInterval):
		}
	}
}

// unlinkedBytes adds up the disk under a process's open files that no folder lists. What cannot be read counts as closed.
func unlinkedBytes(pid int) (total int64) {
	const blockBytes = 512
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	sizes := map[uint64]int64{} // by inode, since a file may be open twice
	for _, path := range descriptors {
		var file syscall.Stat_t
		if syscall.Stat(path, &file) == nil && file.Nlink == 0 {
			sizes[file.Ino] = file.Blocks * blockBytes
		}
	}
	for _, size := range sizes {
		total += size
	}
	return total
}

// FolderSize adds up the files under dir, leaving out those that vanish while it looks.
func FolderSize(dir string) (total int64, err error) {
	add := func(file fs.DirEntry) error {
		info, err := file.Info()
		if err == nil {
			total += info.Size()
		}
		return err
	}
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			err = add(entry)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	return total, err
}
