package local

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

const (
	startTimeout = 5 * time.Minute
	stopTimeout  = time.Minute
)

// process is one of a home's two JVMs.
//
// The JVM inherits its pid file, open and locked. The kernel drops that lock when the JVM ends, so a pid
// counts only while its file is locked, and a stale or reused one is never signalled.
type process struct {
	home, name string
	title      string // for messages
}

func cassandraProcess(home string) process  { return process{home, cassandra, "Cassandra"} }
func janusGraphProcess(home string) process { return process{home, janusGraph, "JanusGraph Server"} }

func (p process) pidPath() string { return filepath.Join(p.home, "run", p.name+".pid") }
func (p process) logPath() string { return filepath.Join(p.home, "log", p.name+".log") }
func (p process) confDir() string { return filepath.Join(p.home, "conf", p.name) }

// find reports whether the JVM lives. Its pid is 0 in the instant between its start and the record of it.
func (p process) find() (pid int, alive bool, err error) {
	file, err := os.Open(p.pidPath())
	if errors.Is(err, fs.ErrNotExist) {
		return 0, false, nil
	} else if err != nil {
		return 0, false, err
	}
	defer file.Close()
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB); !errors.Is(err, syscall.EWOULDBLOCK) {
		return 0, false, err
	}
	text, err := io.ReadAll(file)
	pid, _ = strconv.Atoi(string(bytes.TrimSpace(text)))
	return pid, true, err
}

func (p process) alive() (bool, error) {
	_, alive, err := p.find()
	return alive, err
}

// start runs the JVM in a session of its own, so that it outlives the caller and its terminal.
func (p process) start(ctx context.Context, program string, args []string) error {
	for _, dir := range []string{filepath.Dir(p.logPath()), p.confDir()} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	pidFile, err := lock(ctx, p.pidPath(), nil)
	if err != nil {
		return err
	}
	defer pidFile.Close()
	if err := pidFile.Truncate(0); err != nil {
		return err
	}
	log, err := os.OpenFile(p.logPath(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()

	command := exec.Command(program, args...)
	command.Dir = p.confDir()
	command.Stdout, command.Stderr = log, log
	command.ExtraFiles = []*os.File{pidFile}
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := command.Start(); err != nil {
		return fmt.Errorf("start %s: %w", p.title, err)
	}
	go command.Wait() // Only so that a long-lived caller collects no zombies.
	if _, err := fmt.Fprintln(pidFile, command.Process.Pid); err != nil {
		return errors.Join(err, command.Process.Kill())
	}
	return nil
}

// startAndAwait starts the JVM and waits for it to be ready. A JVM that does not get there is killed.
func (p process) startAndAwait(ctx context.Context, program string, launch Launch, flags []string) error {
	if err := p.start(ctx, program, launch.Args(flags...)); err != nil {
		return err
	}
	err := p.await(ctx, func() (bool, error) { return launch.Ready(p.logPath()) })
	if err != nil {
		return errors.Join(err, p.kill(context.WithoutCancel(ctx)))
	}
	return nil
}

// await polls until the JVM is ready, and quotes its log if it ends or takes too long.
func (p process) await(ctx context.Context, ready func() (bool, error)) error {
	limited, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("it did not answer within %v", startTimeout))
	defer cancel()
	err := poll(limited, func() (bool, error) {
		if alive, err := p.alive(); err != nil {
			return false, err
		} else if !alive {
			return false, errors.New("it exited")
		}
		return ready()
	})
	if err == nil || ctx.Err() != nil {
		return err
	}
	return fmt.Errorf("%s did not start: %w. From %s:\n%s", p.title, err, p.logPath(), LogTail(p.logPath(), 8))
}

func withoutStackFrames(log []byte) string {
	var kept []byte
	for line := range bytes.Lines(log) {
		if !bytes.HasPrefix(line, []byte("\t")) {
			kept = append(kept, line...)
		}
	}
	return string(kept)
}

// stop asks the JVM to shut down, and kills it if that takes too long.
func (p process) stop(ctx context.Context) error {
	err := p.signal(ctx, syscall.SIGTERM)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return p.kill(ctx)
	}
	return err
}

func (p process) kill(ctx context.Context) error { return p.signal(ctx, syscall.SIGKILL) }

// signal sends a signal to the JVM, if it lives, and waits for it to end.
func (p process) signal(ctx context.Context, signal syscall.Signal) error {
	pid, alive, err := p.find()
	if err != nil || !alive {
		return err
	}
	// Our JVM leads its process group. Any other pid was edited, or comes from another pid namespace.
	if group, err := syscall.Getpgid(pid); pid <= 1 || (err == nil && group != pid) {
		return fmt.Errorf("%s runs, but %s does not hold its pid: stop it by hand", p.title, p.pidPath())
	}
	if err := syscall.Kill(pid, signal); err != nil && !errors.Is(err, syscall.ESRCH) {
		return fmt.Errorf("stop %s (pid %d): %w", p.title, pid, err)
	}
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	err = poll(ctx, func() (bool, error) {
		alive, err := p.alive()
		return !alive, err
	})
	if err != nil {
		return fmt.Errorf("stop %s (pid %d): %w", p.title, pid, err)
	}
	return nil
}
