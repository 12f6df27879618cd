package deliver

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

// tether runs its arguments beside a watcher that kills their process group once standard input ends.
// That happens when the tool is done and when we die, even by SIGKILL.
const tether = `exec 3<&0; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-`

// tool is a program, and the ways to hand it a secret.
type tool struct {
	program string
	env     []string // added to ours
	input   string   // if set, is what the program reads, once, at inputPath
}

const inputPath = "/dev/fd/4"

// run runs the tool to its end and returns what it printed.
func (t tool) run(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", tether, "sh", t.program}, args...)...)
	cmd.Env = append(os.Environ(), t.env...)
	if t.input != "" {
		read, write, err := os.Pipe()
		if err != nil {
			return "", err
		}
		defer read.Close()
		go func() {
			defer write.Close()
			write.WriteString(t.input) // fails only if the tool has ended
		}()
		cmd.ExtraFiles = []*os.File{nil, read}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 5 * time.Second
	if _, err := cmd.StdinPipe(); err != nil {
		return "", err
	}
	printed, err := cmd.CombinedOutput()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil {
		return "", withOutput(fmt.Errorf("%s: %w", filepath.Base(t.program), err), string(printed))
	}
	return string(printed), nil
}

func findScript(cassandraHome, name string) (string, error) {
	path, err := filepath.Abs(filepath.Join(cassandraHome, "bin", name))
	if err == nil {
		_, err = exec.LookPath(path)
	}
	if err != nil {
		return "", fmt.Errorf("--cassandra-home must name a Cassandra distribution: %w", err)
	}
	return path, nil
}

// toolError is a failure, with all that the tool printed.
type toolError struct {
	cause   error
	printed string
}

func withOutput(err error, printed string) error { return &toolError{err, printed} }

func (e *toolError) Unwrap() error { return e.cause }

// Error adds the tool's last lines to the cause, without the frames of stack traces.
func (e *toolError) Error() string {
	const keptLines, keptWidth = 8, 500
	var useful []string
	for line := range strings.Lines(e.printed) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "at ") && !strings.HasPrefix(line, "... ") && line != "-- StackTrace --" {
			useful = append(useful, fmt.Sprintf("\n  %.*s", keptWidth, line))
		}
	}
	return e.cause.Error() + strings.Join(useful[max(0, len(useful)-keptLines):], "")
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const kept = 32 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-kept):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}
