package testservers

import (
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// untilInputEnds runs its arguments, and kills its process group when the other end of standard input is closed.
const untilInputEnds = `exec 3<&0; { read -r _ <&3; kill -9 0; } & exec "$@" </dev/null 3<&-`

// tiedCommand returns a command that is killed when its input is closed, which the death of this program does too.
func tiedCommand(t Owner, variables []string, program string, args ...string) (command *exec.Cmd, input io.Closer) {
	t.Helper()
	command = exec.Command("sh", append([]string{"-c", untilInputEnds, "sh", program}, args...)...)
	command.Env = append(os.Environ(), variables...)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := command.StdinPipe()
	check(t, err)
	return command, input
}

// startProgram runs a server that is no JVM until the test ends.
func startProgram(t Owner, variables []string, name string, args ...string) (kill func()) {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Fatalf("%v; scripts/test-tools.sh installs it, and prints the folders to put on PATH", err)
	}
	command, input := tiedCommand(t, variables, path, args...)
	check(t, command.Start())
	kill = sync.OnceFunc(func() {
		input.Close()
		command.Wait()
	})
	t.Cleanup(kill)
	return kill
}

// retry waits for a server that is starting.
func retry(t Owner, try func() error) {
	t.Helper()
	err := try()
	for deadline := time.Now().Add(2 * time.Minute); err != nil && time.Now().Before(deadline); {
		time.Sleep(200 * time.Millisecond)
		err = try()
	}
	check(t, err)
}
