package main

import (
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"jgload/internal/cli/exit"
)

func TestSignalExits130(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		silent, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer silent.Close()
		command := exec.Command("jgload", "query", "--gremlin", "ws://"+silent.Addr().String(), "1")
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		go func() {
			if conn, err := silent.Accept(); err == nil {
				defer conn.Close()
				command.Process.Signal(signal)
				<-t.Context().Done()
			}
		}()
		command.Wait()
		if code := command.ProcessState.ExitCode(); code != exit.Interrupted {
			t.Errorf("%v: exit code %d, want %d", signal, code, exit.Interrupted)
		}
	}
}

func TestAnInterruptSaysWhetherTheCommandResumes(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"edges": "1 2\n", "schema.yaml": "vertexLabels: [a]\n"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const stopped, resumes = "jgload: interrupted\n", "jgload: interrupted; the same command resumes\n"
	for line, want := range map[string]string{
		"load --edge-list edges": resumes, "jobs undo last": resumes, "schema apply schema.yaml": resumes,
		"load --edge-list edges --dry-run": stopped, "schema plan schema.yaml": stopped, "verify": stopped,
		"export --out backup": stopped, "query 1": stopped,
	} {
		silent, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer silent.Close()
		ctx, interrupt := context.WithCancel(t.Context())
		go func() {
			conn, err := silent.Accept()
			if interrupt(); err == nil {
				conn.Close()
			}
		}()
		var stderr strings.Builder
		code := run(ctx, append(strings.Fields(line), "--gremlin", "ws://"+silent.Addr().String()), io.Discard, &stderr)
		if code != exit.Interrupted || stderr.String() != want {
			t.Errorf("%s: exit code %d and %q, want %d and %q", line, code, &stderr, exit.Interrupted, want)
		}
	}
}
