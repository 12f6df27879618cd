package deliver

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// agent is a JVM that serves requests until its standard input ends. agent/Agent.java has the protocol.
type agent struct {
	cancel  context.CancelFunc
	started chan struct{} // closed once requests is set
	ended   chan struct{} // closed once err is set
	err     error
	log     tail

	mu       sync.Mutex
	requests io.Writer
	lastID   int
	waiting  map[string]chan answer
}

type answer struct {
	ok   bool
	text string
}

// startAgent fails at once if Java is not to be had, and does the rest in the background.
func startAgent(ctx context.Context, home string, p program, env []string, args ...string) (*agent, error) {
	jvm, err := p.locate(ctx, home)
	if err != nil {
		return nil, err
	}
	a := &agent{started: make(chan struct{}), ended: make(chan struct{}), waiting: map[string]chan answer{}}
	ctx, a.cancel = context.WithCancel(ctx)
	go func() {
		defer close(a.ended)
		a.err = a.run(ctx, jvm, env, args)
		if ctx.Err() != nil {
			a.err = ctx.Err()
		}
	}()
	return a, nil
}

func (a *agent) stop() {
	a.cancel()
	<-a.ended
}

// run returns why the JVM ended, which is never nil.
func (a *agent) run(ctx context.Context, jvm jvm, env, args []string) error {
	jvmArgs, err := jvm.prepare(ctx)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, jvm.java, append(jvmArgs, args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C is ours to handle
	cmd.Env = append(os.Environ(), env...)
	cmd.Stderr = &a.log
	a.requests, err = cmd.StdinPipe()
	if err != nil {
		return err
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	close(a.started)
	for lines := bufio.NewReader(answers); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			break
		}
		if !a.dispatch(strings.TrimSuffix(line, "\n")) {
			a.log.Write([]byte(line)) // the JVM prints some troubles of its own here
		}
	}
	cmd.Wait()
	return withOutput(fmt.Errorf("java ended early (%s)", cmd.ProcessState), a.log.String())
}

func (a *agent) dispatch(line string) bool {
	id, rest, _ := strings.Cut(line, " ")
	status, encoded, _ := strings.Cut(rest, " ")
	text, err := url.QueryUnescape(encoded)
	a.mu.Lock()
	defer a.mu.Unlock()
	caller, found := a.waiting[id]
	if found {
		delete(a.waiting, id)
		caller <- answer{status == "ok" && err == nil, text}
	}
	return found
}

func (a *agent) call(ctx context.Context, args ...string) error {
	var answered chan answer
	for started := a.started; ; started = nil {
		select {
		case <-started:
			if err := ctx.Err(); err != nil {
				return err
			}
			answered = a.send(args)
		case answer := <-answered:
			if !answer.ok {
				return withOutput(errors.New("it failed"), a.log.String()+answer.text)
			}
			return nil
		case <-a.ended:
			return a.err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (a *agent) send(args []string) chan answer {
	answered := make(chan answer, 1)
	a.mu.Lock()
	a.lastID++
	line := strconv.Itoa(a.lastID)
	a.waiting[line] = answered
	a.mu.Unlock()
	for _, arg := range args {
		line += " " + url.QueryEscape(arg)
	}
	// Writes to a file do not interleave. One fails only if the JVM has ended, which run reports.
	io.WriteString(a.requests, line+"\n")
	return answered
}
