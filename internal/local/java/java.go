// Package java finds a Java runtime for Cassandra 5.0 and JanusGraph 1.1, which run on Java 17 and 11 only.
//
// It keeps no state and is safe for concurrent use.
package java

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// supported lists the major versions that Cassandra 5.0 starts on, best first.
var supported = []int{17, 11}

// Find returns the path of a java that can run Cassandra 5.0 and its tools: that of JAVA_HOME or
// the PATH if it fits, else one from the places where package managers install JDKs.
func Find(ctx context.Context) (string, error) {
	var chosen []string
	if home := os.Getenv("JAVA_HOME"); home != "" {
		chosen = append(chosen, filepath.Join(home, "bin", "java"))
	}
	if path, err := exec.LookPath("java"); err == nil {
		chosen = append(chosen, path)
	}
	return pick(ctx, chosen, installed())
}

// Installed returns the path of a java of one major version from the places where package managers install JDKs, or "".
func Installed(ctx context.Context, version int) string {
	return withVersion(ctx, installed(), version)
}

func withVersion(ctx context.Context, paths []string, version int) string {
	for _, path := range paths {
		if majorVersion(ctx, path) == version {
			return path
		}
	}
	return ""
}

// pick prefers any supported java among those the user chose to the best of the others.
func pick(ctx context.Context, chosen, others []string) (string, error) {
	var unfit []string
	for _, path := range chosen {
		version := majorVersion(ctx, path)
		if slices.Contains(supported, version) {
			return filepath.Abs(path)
		}
		if version != 0 {
			unfit = append(unfit, fmt.Sprintf("%s is Java %d", path, version))
		}
	}
	for _, want := range supported {
		if path := withVersion(ctx, others, want); path != "" {
			return path, nil
		}
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	install := "sudo apt-get install openjdk-17-jdk-headless"
	if runtime.GOOS == "darwin" {
		install = "brew install openjdk@17"
	}
	return "", fmt.Errorf("need Java 17 or 11, but %s: set JAVA_HOME to one, or install it (%s)",
		cmp.Or(strings.Join(unfit, " and "), "found no Java"), install)
}

// installed returns the javas in the usual places, or in those that JGLOAD_JDKS lists instead.
func installed() []string {
	homes := []string{
		"/usr/lib/jvm/*",
		"/usr/lib64/jvm/*",
		"/Library/Java/JavaVirtualMachines/*/Contents/Home",
		"/opt/homebrew/opt/openjdk@*/libexec/openjdk.jdk/Contents/Home",
		"/usr/local/opt/openjdk@*/libexec/openjdk.jdk/Contents/Home",
	}
	if user, err := os.UserHomeDir(); err == nil {
		homes = append(homes, filepath.Join(user, ".sdkman/candidates/java/*"), filepath.Join(user, ".jdks/*"))
	}
	if own, set := os.LookupEnv("JGLOAD_JDKS"); set {
		homes = filepath.SplitList(own)
	}
	var paths []string
	for _, home := range homes {
		matches, _ := filepath.Glob(filepath.Join(home, "bin", "java"))
		paths = append(paths, matches...)
	}
	return paths
}

// versionPattern matches a JDK's release file and the output of java -version. Java 8 calls itself 1.8.
var versionPattern = regexp.MustCompile(`(?m)(?:^JAVA_VERSION=| version )"(?:1\.)?(\d+)`)

// majorVersion returns 0 for anything that is not a working java.
func majorVersion(ctx context.Context, path string) int {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return 0
	}
	text, err := os.ReadFile(filepath.Join(filepath.Dir(target), "..", "release"))
	if err != nil {
		// A version manager's shim has no release file, so only it can tell.
		text, _ = exec.CommandContext(ctx, path, "-version").CombinedOutput()
	}
	match := versionPattern.FindSubmatch(text)
	if match == nil {
		return 0
	}
	version, _ := strconv.Atoi(string(match[1]))
	return version
}
