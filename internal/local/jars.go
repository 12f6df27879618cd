package local

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// The names of the two servers, which are also those of their folders and files in a home.
const (
	cassandra  = "cassandra"
	janusGraph = "janusgraph"
)

// JanusGraphJars returns the folder of JanusGraph's jars in home, and fetches them if they are missing.
func JanusGraphJars(ctx context.Context, home string) (string, error) {
	return fetchJars(ctx, home, janusGraph, func(string) {})
}

// CassandraPOM returns the Maven project whose dependencies are the local Cassandra.
func CassandraPOM() []byte { return embedded(cassandra, "pom.xml") }

// JanusGraphPOM returns the Maven project whose dependencies are the local JanusGraph Server.
func JanusGraphPOM() []byte { return embedded(janusGraph, "pom.xml") }

func hasJars(home, server string, pom []byte) bool {
	fetchedFor, err := os.ReadFile(filepath.Join(home, "lib", server, "pom.xml"))
	return err == nil && bytes.Equal(fetchedFor, pom)
}

func fetchJars(ctx context.Context, home, server string, notice func(string)) (string, error) {
	return FetchJars(ctx, home, server, embedded(server, "pom.xml"), notice)
}

// FetchJars returns the folder lib/SERVER of a home, with the dependencies of a Maven project. Maven fills
// a folder beside it that is then renamed, so an interrupted download is never taken for a whole one.
func FetchJars(ctx context.Context, home, server string, pom []byte, notice func(string)) (string, error) {
	dir := filepath.Join(home, "lib", server)
	if hasJars(home, server, pom) {
		return dir, nil
	}
	held, err := lock(ctx, filepath.Join(home, "lib", ".lock"), func() { notice("Waiting for another jgload that is fetching jars") })
	if err != nil {
		return "", err
	}
	defer held.Close()
	if hasJars(home, server, pom) {
		return dir, nil
	}

	maven, err := exec.LookPath("mvn")
	if err != nil {
		return "", fmt.Errorf("fetching the %s jars needs Maven, and mvn is not on the PATH: "+
			"install it (sudo apt-get install maven, or brew install maven)", server)
	}
	notice("Fetching the " + server + " jars with Maven, once")
	partial := dir + ".partial"
	if err := os.RemoveAll(partial); err != nil {
		return "", err
	}
	defer os.RemoveAll(partial)
	if err := writeFile(filepath.Join(partial, "pom.xml"), pom); err != nil {
		return "", err
	}
	command := exec.CommandContext(ctx, maven, "--quiet", "--batch-mode", "dependency:copy-dependencies",
		"-DincludeScope=runtime", "-DoutputDirectory=.")
	command.Dir = partial
	if output, err := command.CombinedOutput(); err != nil {
		plain := strings.ReplaceAll(string(output), "\x1b[0m", "") // Maven resets the colour even in batch mode.
		return "", fmt.Errorf("fetch the %s jars with Maven (a mirror or proxy goes in ~/.m2/settings.xml): %w\n%s",
			server, err, lastLines(plain, 12))
	}
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	return dir, os.Rename(partial, dir)
}

// findJars returns the paths of the jars in dir whose names start with one of the prefixes.
func findJars(dir string, prefixes ...string) []string {
	var paths []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(entry.Name(), prefix) }) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func lastLines(text string, n int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}
