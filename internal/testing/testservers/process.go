// Package testservers starts Cassandra nodes, JanusGraph Servers and others that a test may configure, stop and break, and a
// proxy that breaks connections. The first two have the jars and configuration of `jgload local`. All listen on loopback only.
//
// A server is killed when its test ends, or when the test binary dies. Methods that take no test end the one that
// started the server if they fail, so they belong to its goroutine.
package testservers

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"jgload/internal/local"
)

// Owner is as much of testing.TB as a MySQL or an OpenSearch needs, so that a benchmark can start one too.
type Owner interface {
	Helper()
	Fatal(args ...any)
	Fatalf(format string, args ...any)
	Logf(format string, args ...any)
	Failed() bool
	TempDir() string
	Cleanup(func())
}

const startTimeout = 10 * time.Minute

// cheapStart trades a JVM's top speed for less work at its start.
var cheapStart = []string{
	"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
	"-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote",
	"-Dgroovy.antlr4.cache.threshold=-1", // or the parser forgets what it has learnt after every 64 scripts
}

// Process is a server's JVM, which may be started again and again on the same files.
type Process struct {
	Dir string // its working folder, which has its configuration

	t       Owner
	program string
	launch  local.Launch
	flags   []string
	env     []string
	account *syscall.Credential // nil for that of the test

	process *os.Process
	ended   chan struct{}
}

func newProcess(t testing.TB, dir, java string, launch local.Launch, flags ...string) *Process {
	p := newProgram(t, dir, java, launch)
	p.flags = slices.Concat(cheapStart, flags)
	return p
}

// newProgram is for a server with a script that starts its JVM.
func newProgram(t Owner, dir, program string, launch local.Launch) *Process {
	p := &Process{Dir: dir, t: t, program: program, launch: launch}
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() {
			t.Logf("%s ends with:\n%s", p.Log(), local.LogTail(p.Log(), 10))
		}
	})
	return p
}

// Log returns the path of the server's output since its last start.
func (p *Process) Log() string { return filepath.Join(p.Dir, "output.log") }

// PID returns the id of the server's process since its last start.
func (p *Process) PID() int { return p.process.Pid }

// Start starts a server that has ended, and returns when it is ready.
func (p *Process) Start() {
	p.t.Helper()
	p.spawn()
	p.await()
}

func (p *Process) spawn() {
	p.t.Helper()
	log, err := os.Create(p.Log())
	check(p.t, err)
	defer log.Close()
	command, _ := tiedCommand(p.t, p.env, p.program, p.launch.Args(p.flags...)...)
	command.Dir = p.Dir
	command.SysProcAttr.Credential = p.account
	command.Stdout, command.Stderr = log, log
	check(p.t, command.Start())
	p.process = command.Process
	p.ended = make(chan struct{})
	go func(ended chan<- struct{}) {
		defer close(ended)
		command.Wait() // A server ends only by a signal, or by a failure that await reports.
	}(p.ended)
}

func (p *Process) await() {
	p.t.Helper()
	for limit := time.After(startTimeout); ; {
		ready, err := p.launch.Ready(p.Log())
		check(p.t, err)
		if ready {
			return
		}
		select {
		case <-p.ended:
			p.t.Fatalf("the server in %s ended as it started", p.Dir)
		case <-limit:
			p.t.Fatalf("the server in %s did not start within %v", p.Dir, startTimeout)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// Stop shuts the server down cleanly.
func (p *Process) Stop() { p.end(syscall.SIGCONT, syscall.SIGTERM) }

// Kill is kill -9.
func (p *Process) Kill() { p.end(syscall.SIGKILL) }

// Pause freezes the server, as a long garbage collection does. Its connections stay open.
func (p *Process) Pause() { p.signal(syscall.SIGSTOP) }

// Resume ends a Pause.
func (p *Process) Resume() { p.signal(syscall.SIGCONT) }

func (p *Process) end(signals ...os.Signal) {
	if p.process == nil {
		return
	}
	for _, signal := range signals {
		p.signal(signal)
	}
	<-p.ended
}

func (p *Process) signal(signal os.Signal) {
	if err := p.process.Signal(signal); err != nil && !errors.Is(err, os.ErrProcessDone) {
		p.t.Fatal(err)
	}
}

func check(t Owner, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
