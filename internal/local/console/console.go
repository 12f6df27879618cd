// Package console runs Apache TinkerPop's Gremlin Console, connected to a graph.
//
// Its jars are in lib/console of the home, and its history and plugins in console/. The console compiles Connect.groovy,
// which reads its settings as JSON from file descriptor 3: no secret is on a command line, in a variable or on a disk.
// Several consoles may share a home.
package console

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"jgload/internal/client/access"
	"jgload/internal/client/gremlin"
	"jgload/internal/local"
	"jgload/internal/local/java"
)

var (
	//go:embed pom.xml
	pom []byte
	//go:embed Connect.groovy
	connectScript []byte
)

// plugins are those that the console's own distribution activates.
const plugins = `org.apache.tinkerpop.gremlin.console.jsr223.DriverGremlinPlugin
org.apache.tinkerpop.gremlin.console.jsr223.UtilitiesGremlinPlugin
`

// Options say which graph a console is for, and where it reads and writes.
type Options struct {
	Home, URL, Graph string
	Access           access.Options
	// Interactive asks for a prompt. Otherwise the console prints only results, and ends at the first error.
	Interactive    bool
	Notice         func(string)
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Run returns the console's exit code. Once the console runs, signals end it and the context does not,
// since at its prompt Ctrl-C only stops a query.
func Run(ctx context.Context, opt Options) (code int, err error) {
	if err := checkServer(ctx, opt); err != nil {
		return 0, err
	}
	settings, err := encodeSettings(opt)
	if err != nil {
		return 0, err
	}
	scripts, err := os.MkdirTemp("", "jgload-console-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(scripts)
	command, err := prepare(ctx, opt, scripts)
	if err != nil {
		return 0, err
	}
	command.Stdin = opt.Stdin
	command.Stdout = opt.Stdout
	command.Stderr = opt.Stderr
	return supervise(command, settings, opt.Interactive)
}

// checkServer finds a wrong address, login or graph before anything is fetched, and in jgload's words.
func checkServer(ctx context.Context, opt Options) error {
	client, err := gremlin.Dial(ctx, gremlin.Config{URL: opt.URL, Graph: opt.Graph, Access: opt.Access})
	if err != nil {
		return err
	}
	defer client.Close()
	_, err = client.Submit(ctx, "[]", nil)
	return err
}

func prepare(ctx context.Context, opt Options, scripts string) (*exec.Cmd, error) {
	javaPath, err := java.Find(ctx)
	if err != nil {
		return nil, err
	}
	home, err := filepath.Abs(opt.Home)
	if err != nil {
		return nil, err
	}
	jars, err := local.FetchJars(ctx, home, "console", pom, opt.Notice)
	if err != nil {
		return nil, err
	}
	state, start := filepath.Join(home, "console"), filepath.Join(scripts, "start.groovy")
	ext := filepath.Join(state, "ext")
	// Java would log that it has made the folder of its preferences.
	if err := errors.Join(os.MkdirAll(ext, 0o700), os.MkdirAll(filepath.Join(state, ".java", ".userPrefs"), 0o700)); err != nil {
		return nil, err
	}
	files := map[string][]byte{filepath.Join(scripts, "Connect.groovy"): connectScript, start: []byte(":register Connect\n:connect\n")}
	if _, err := os.Stat(filepath.Join(ext, "plugins.txt")); err != nil {
		files[filepath.Join(ext, "plugins.txt")] = []byte(plugins)
	}
	for path, content := range files {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return nil, err
		}
	}

	args := []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8", "-Duser.home=" + state, "-Dtinkerpop.ext=" + ext,
		"-cp", filepath.Join(jars, "*") + string(filepath.ListSeparator) + scripts}
	mode := []string{"-i"}
	if !opt.Interactive {
		args, mode = append(args, "-Djline.terminal=none"), []string{"--color", "-e"} // --color turns it off
	}
	args = append(append(args, "org.apache.tinkerpop.gremlin.console.Console"), mode...)
	// Without an argument after it, the console would split the path at its spaces.
	return exec.Command(javaPath, append(args, start, "jgload")...), nil
}

// supervise hands the settings to the console, and waits for its end.
func supervise(command *exec.Cmd, settings []byte, interactive bool) (code int, err error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer ours.Close()
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	command.ExtraFiles = []*os.File{theirs}
	err = command.Start()
	theirs.Close()
	if err != nil {
		return 0, err
	}

	ended := make(chan error, 1)
	go func() {
		ours.Write(settings) // It fails only if the console has ended, which Wait reports.
		ours.Close()
		ended <- command.Wait()
	}()
	var stopped error
	for {
		select {
		case received := <-signals:
			if received != os.Interrupt || !interactive {
				stopped = fmt.Errorf("the console was stopped: %v", received)
				command.Process.Signal(syscall.SIGTERM)
			}
		case err := <-ended:
			if stopped != nil {
				return 0, stopped
			}
			if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
				return exit.ExitCode(), nil
			}
			if err != nil {
				return 0, fmt.Errorf("the console ended: %w", err)
			}
			return 0, nil
		}
	}
}
