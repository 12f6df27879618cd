package local

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"jgload/internal/local/java"
)

// The plugin is our Java code inside the servers. Besides the guard, it has what JanusGraph Server needs to end a failed
// request's transactions (GraphManager.java) and to run graph algorithms (InMemoryStrategy.java).
//
//go:embed plugin/*.java
var pluginSources embed.FS

func classPath(entries ...string) string {
	return strings.Join(entries, string(filepath.ListSeparator))
}

// buildPlugin returns the path of the plugin's jar, which it compiles on first use.
func (s *servers) buildPlugin(ctx context.Context) (string, error) {
	sources, _ := fs.Glob(pluginSources, "plugin/*.java")
	version := sha256.New()
	version.Write(JanusGraphPOM()) // New jars give the plugin a new name, and that restarts a server that has the old ones.
	for _, name := range sources {
		text, _ := pluginSources.ReadFile(name)
		version.Write(text)
	}
	jar := filepath.Join(s.home, "agent", fmt.Sprintf("plugin-%.8x.jar", version.Sum(nil)))
	if _, err := os.Stat(jar); err == nil {
		return jar, nil
	}

	work, err := os.MkdirTemp("", "jgload-plugin-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	if err := os.CopyFS(work, pluginSources); err != nil {
		return "", err
	}
	// Cassandra brings Eclipse's compiler, so a Java without one will do. It inherits the JVM's class path,
	// and fails if a jar there has classes in the JDK's packages, as some of the servers' do.
	libraries := findJars(s.janusGraphJars,
		"netty-", "gremlin-", "tinkergraph-", "janusgraph-", "guava-", "commons-configuration2-", "slf4j-api-")
	jars := classPath(slices.Concat(findJars(s.cassandraJars, "ecj-", "asm-"), libraries)...)
	compiler := []string{"-XX:TieredStopAtLevel=1", "-cp", jars, "org.eclipse.jdt.internal.compiler.batch.Main"}
	command := exec.CommandContext(ctx, s.java, slices.Concat(compiler, []string{"-11", "-proc:none", "-nowarn", "-d", "."}, sources)...)
	command.Dir = work
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("compile the servers' plugin: %w\n%s", err, lastLines(string(output), 12))
	}
	content, err := java.AgentJar(work, "jgload.CassandraGuard")
	if err != nil {
		return "", err
	}
	return jar, writeFile(jar, content)
}
