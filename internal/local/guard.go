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

// The servers have no login, and run whatever code they are sent. The guard is Java code inside both JVMs that turns away
// other accounts and web pages. It judges a connection as it opens, and stays out of the way of its data.
//
//go:embed guard/*.java
var guardSources embed.FS

// The values of Options.OpenTo.
const (
	OpenToOwner    = "owner"    // the account that started the servers, and root
	OpenToAccounts = "accounts" // every account on the machine
	OpenToAnyone   = "anyone"   // web pages too
)

const (
	plainChannelizer   = "org.apache.tinkerpop.gremlin.server.channel.WsAndHttpChannelizer"
	guardedChannelizer = "jgload.GremlinGuard"
)

func (s *servers) ownerFlags() []string {
	if s.wanted.OpenTo != OpenToOwner {
		return nil
	}
	return []string{fmt.Sprintf("-Djgload.owner=%d", os.Geteuid())}
}

// cassandraGuard returns the JVM flags that put the guard into Cassandra.
func (s *servers) cassandraGuard() []string {
	if s.wanted.OpenTo == OpenToAnyone {
		return nil
	}
	return append(s.ownerFlags(), "--add-opens=java.base/javax.net=ALL-UNNAMED", "-javaagent:"+s.guardJar)
}

// janusGraphGuard returns JanusGraph Server's channelizer, and the JVM flags that it needs.
func (s *servers) janusGraphGuard() (channelizer string, flags []string) {
	if s.wanted.OpenTo == OpenToAnyone {
		return plainChannelizer, nil
	}
	// Of two class paths, Java takes the later.
	return guardedChannelizer, append(s.ownerFlags(), "-cp", classPath(filepath.Join(s.janusGraphJars, "*"), s.guardJar))
}

func classPath(entries ...string) string {
	return strings.Join(entries, string(filepath.ListSeparator))
}

// buildGuard returns the path of the guard's jar, which it compiles on first use.
func (s *servers) buildGuard(ctx context.Context) (string, error) {
	sources, _ := fs.Glob(guardSources, "guard/*.java")
	version := sha256.New()
	for _, name := range sources {
		text, _ := guardSources.ReadFile(name)
		version.Write(text)
	}
	jar := filepath.Join(s.home, "agent", fmt.Sprintf("guard-%.8x.jar", version.Sum(nil)))
	if _, err := os.Stat(jar); err == nil {
		return jar, nil
	}

	work, err := os.MkdirTemp("", "jgload-guard-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	if err := os.CopyFS(work, guardSources); err != nil {
		return "", err
	}
	// Cassandra brings Eclipse's compiler, so a Java without one will do. It inherits the JVM's class path,
	// and fails if a jar there has classes in the JDK's packages, as some of the servers' do.
	jars := classPath(slices.Concat(findJars(s.cassandraJars, "ecj-", "asm-"), findJars(s.janusGraphJars, "netty-", "gremlin-"))...)
	compiler := []string{"-XX:TieredStopAtLevel=1", "-cp", jars, "org.eclipse.jdt.internal.compiler.batch.Main"}
	command := exec.CommandContext(ctx, s.java, slices.Concat(compiler, []string{"-11", "-proc:none", "-nowarn", "-d", "."}, sources)...)
	command.Dir = work
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("compile the servers' guard: %w\n%s", err, lastLines(string(output), 12))
	}
	content, err := java.AgentJar(work, "jgload.CassandraGuard")
	if err != nil {
		return "", err
	}
	return jar, writeFile(jar, content)
}
