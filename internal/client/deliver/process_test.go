//go:build servers

package deliver

import (
	"bufio"
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"jgload/internal/sstable/sstabletest"
)

// TestMain lets the test binary play a load that is about to be killed.
func TestMain(m *testing.M) {
	ctx := context.Background()
	if fifo := os.Getenv("DELIVER_TEST_FIFO"); fifo != "" {
		tool{program: "/bin/sh"}.run(ctx, "-c", `exec >"$0"; echo started; sleep 3600; true`, fifo)
	} else if address := os.Getenv("DELIVER_TEST_JMX"); address != "" {
		if d, err := StartImport(ctx, Options{Home: os.Getenv("JGLOAD_HOME")}, ImportOptions{JMX: address}); err == nil {
			<-d.agent.ended
		}
	} else {
		m.Run()
	}
}

// Each child holds something open for as long as it lives; if it survives, the test times out.
func TestChildrenDieWithUs(t *testing.T) {
	load := func(t *testing.T, env string) (kill func()) {
		cmd := exec.CommandContext(t.Context(), os.Args[0])
		cmd.Env = append(os.Environ(), env, "JGLOAD_HOME="+sstabletest.Home(t))
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		return func() { cmd.Process.Kill(); cmd.Wait() }
	}

	t.Run("script", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "fifo")
		if err := syscall.Mkfifo(path, 0o600); err != nil {
			t.Fatal(err)
		}
		kill := load(t, "DELIVER_TEST_FIFO="+path)
		fifo, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer fifo.Close()
		if _, err := bufio.NewReader(fifo).ReadString('\n'); err != nil {
			t.Fatal(err)
		}
		kill()
		if _, err := io.ReadAll(fifo); err != nil {
			t.Fatal(err)
		}
	})

	t.Run("agent", func(t *testing.T) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		kill := load(t, "DELIVER_TEST_JMX="+listener.Addr().String())
		conn, err := listener.Accept()
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		kill()
		io.Copy(io.Discard, conn)
	})
}
