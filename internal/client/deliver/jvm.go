package deliver

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jgload/internal/local/java"
)

//go:embed agent/*.java
var sources embed.FS

// program is the classes of some of the sources, of which the first is the one to start.
type program []string

var (
	importer = program{"Importer", "Agent", "Link"}
	// This goes into the JVM of a distribution's sstableloader, which takes neither PEM files nor a private password.
	loaderPlugin = program{"Link", "Login", "Encryption"}
)

// jarName is in a compiled program's folder. As a Java agent, it joins the class path whatever a script makes of that.
const jarName = "program.jar"

// leanFlags suit a JVM that mostly waits, on cores that the load needs. The first gives it the serial collector, but unlike
// naming that, does not stop it from starting if JAVA_TOOL_OPTIONS names another.
var leanFlags = []string{
	"-XX:+NeverActAsServerClassMachine", "-XX:TieredStopAtLevel=1", "-Xms16m", "-Xmn8m", "-XX:-UsePerfData", "-Xshare:auto",
}

// CanImport reports whether StartImport has what it needs. It starts nothing.
func CanImport(ctx context.Context, tools Options) bool {
	if tools.CassandraHome != "" {
		_, err := findScript(tools.CassandraHome, "nodetool")
		return err == nil
	}
	_, err := findJDK(ctx)
	return err == nil
}

// findJDK refuses a Java whose release file lists its modules without the compiler.
func findJDK(ctx context.Context) (string, error) {
	path, err := java.Find(ctx)
	if err != nil {
		return "", err
	}
	target, _ := filepath.EvalSymlinks(path)
	release, _ := os.ReadFile(filepath.Join(filepath.Dir(target), "..", "release"))
	if text := string(release); strings.Contains(text, "MODULES=") && !strings.Contains(text, "jdk.compiler") {
		return "", fmt.Errorf("%s has no compiler: set JAVA_HOME to a JDK", path)
	}
	return path, nil
}

// jvm is what it takes to run a program.
type jvm struct {
	classes   program
	home      string
	java      string
	classPath []string
}

func (p program) locate(ctx context.Context, home string) (j jvm, err error) {
	if home == "" {
		return j, errors.New("no home folder for the delivery agent")
	}
	j.classes = p
	j.home, err = filepath.Abs(home)
	if err != nil {
		return j, err
	}
	j.java, err = findJDK(ctx)
	return j, err
}

// plugInto compiles the program for a distribution, and returns the variable that has its tools load it.
func (p program) plugInto(ctx context.Context, tools Options) (variable string, err error) {
	j, err := p.locate(ctx, tools.Home)
	if err != nil {
		return "", err
	}
	root, err := filepath.Abs(tools.CassandraHome)
	if err != nil {
		return "", err
	}
	// A package has its scripts in /usr/bin, and its jars under /usr/share.
	for _, jars := range []string{"lib", "share/cassandra", "share/cassandra/lib"} {
		j.classPath = append(j.classPath, filepath.Join(root, jars, "*"))
	}
	folder, err := j.compiled(ctx)
	options := fmt.Sprintf(`%s "-javaagent:%s"`, os.Getenv("JAVA_TOOL_OPTIONS"), filepath.Join(folder, jarName))
	return "JAVA_TOOL_OPTIONS=" + options, err
}

// prepare returns java's arguments up to the main class.
func (j jvm) prepare(ctx context.Context) ([]string, error) {
	folder, err := j.compiled(ctx)
	return slices.Concat(leanFlags, []string{"-cp", j.classPathWith(folder), j.classes[0]}), err
}

// compiled returns the folder of the program's classes. It compiles them on first use.
func (j jvm) compiled(ctx context.Context) (string, error) {
	files := map[string][]byte{}
	version := sha256.New()
	fmt.Fprintln(version, j.java, j.classPath)
	for _, class := range j.classes {
		source, err := sources.ReadFile("agent/" + class + ".java")
		if err != nil {
			return "", err
		}
		files[class+".java"] = source
		version.Write(source)
	}
	folder := filepath.Join(j.home, "agent", fmt.Sprintf("%s-%.8x", j.classes[0], version.Sum(nil)))
	if !isCompiled(folder) {
		if err := j.compile(ctx, files, folder); err != nil {
			return "", fmt.Errorf("compile the delivery agent: %w", err)
		}
	}
	return folder, nil
}

func isCompiled(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, jarName))
	return err == nil
}

func (j jvm) classPathWith(classes string) string {
	return strings.Join(append([]string{classes}, j.classPath...), string(filepath.ListSeparator))
}

// compile makes the folder appear whole or not at all, as several loads may start at once.
func (j jvm) compile(ctx context.Context, files map[string][]byte, classes string) error {
	if err := os.MkdirAll(filepath.Dir(classes), 0o700); err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(classes), "partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)

	// A class path given to java itself has its wildcards expanded, and the compiler inherits it.
	args := slices.Concat(leanFlags, []string{"-cp", j.classPathWith(work), "com.sun.tools.javac.Main",
		"-source", "11", "-target", "11", "-proc:none", "-nowarn", "-XDstringConcat=inline", "-d", work})
	for name, source := range files {
		path := filepath.Join(work, name)
		if err := os.WriteFile(path, source, 0o600); err != nil {
			return err
		}
		args = append(args, path)
	}
	if _, err := (tool{program: j.java}).run(ctx, args...); err != nil {
		return err
	}
	jar, err := java.AgentJar(work, "jgload.Link")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(work, jarName), jar, 0o600); err != nil {
		return err
	}
	if err := os.Rename(work, classes); err != nil && !isCompiled(classes) {
		return err
	}
	return nil
}
