package testservers

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"jgload/internal/local"
	"jgload/internal/local/java"
)

func home(t Owner) string {
	t.Helper()
	home, err := local.DefaultHome()
	check(t, err)
	return home
}

var versionProperty = regexp.MustCompile(`(<\w+\.version>)[^<]+`)

// fetchJars returns the folder of a server's jars in the default home. An empty version is that of the pom.
func fetchJars(t Owner, server, version string, pom []byte) string {
	t.Helper()
	if other := versionProperty.ReplaceAll(pom, []byte("${1}"+version)); version != "" && !bytes.Equal(other, pom) {
		server, pom = server+"-"+version, other
	}
	jars, err := local.FetchJars(context.Background(), home(t), server, pom, func(notice string) { t.Logf("%s", notice) })
	check(t, err)
	return jars
}

func isBeforeJanusGraph1(version string) bool { return strings.HasPrefix(version, "0.") }

func janusGraphJars(t testing.TB, version string) string {
	t.Helper()
	pom := local.JanusGraphPOM()
	if isBeforeJanusGraph1(version) {
		// Its Cassandra 3.11 would bring a snakeyaml and a netty that are too old for the server.
		const backend = "<artifactId>janusgraph-cql</artifactId>"
		pom = bytes.Replace(pom, []byte(backend), []byte(backend+
			"<exclusions><exclusion><groupId>org.apache.cassandra</groupId><artifactId>cassandra-all</artifactId></exclusion></exclusions>"), 1)
	}
	return fetchJars(t, "janusgraph", version, pom)
}

func isBeforeCassandra4(version string) bool { return strings.HasPrefix(version, "3.") }

func cassandraJars(t testing.TB, version string) string {
	t.Helper()
	pom := local.CassandraPOM()
	if isBeforeCassandra4(version) {
		// It needs this artifact to start, but does not depend on it.
		pom = bytes.Replace(pom, []byte("</dependencies>"), []byte("<dependency><groupId>org.apache.cassandra</groupId>"+
			"<artifactId>cassandra-thrift</artifactId><version>${cassandra.version}</version></dependency></dependencies>"), 1)
	}
	return fetchJars(t, "cassandra", version, pom)
}

// olderYAML renames the keys of cassandra.yaml that a version does not know yet, and adds those that it still needs.
func olderYAML(version string) map[string]any {
	if !strings.HasPrefix(version, "4.0.") && !isBeforeCassandra4(version) {
		return nil
	}
	yaml := map[string]any{"commitlog_sync_period": nil, "commitlog_sync_period_in_ms": 10000}
	for _, limit := range []string{"stream_throughput_outbound", "inter_dc_stream_throughput_outbound"} {
		yaml[limit] = nil
		yaml["entire_sstable_"+limit] = nil
		yaml[limit+"_megabits_per_sec"] = 0
	}
	if isBeforeCassandra4(version) {
		yaml["start_native_transport"] = true
		yaml["start_rpc"] = false
	}
	return yaml
}

func defaultJava(t Owner) string {
	t.Helper()
	path, err := java.Find(context.Background())
	check(t, err)
	return path
}

var installingJava sync.Mutex

// cassandraJava returns a java for a version of Cassandra. Those before 5.0 do not run on 17, nor those before 4.0 on 11.
func cassandraJava(t testing.TB, version string) string {
	t.Helper()
	release := 11
	if isBeforeCassandra4(version) {
		release = 8
	} else if !strings.HasPrefix(version, "4.") {
		return defaultJava(t)
	}
	if path := java.Installed(t.Context(), release); path != "" {
		return path
	}
	installingJava.Lock()
	defer installingJava.Unlock()
	prefix := filepath.Join(home(t), "lib", fmt.Sprint("java-", release))
	path := filepath.Join(prefix, "bin", "java")
	if _, err := os.Stat(path); err != nil {
		install := exec.CommandContext(t.Context(), "micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge",
			fmt.Sprint("openjdk=", release))
		if printed, err := install.CombinedOutput(); err != nil {
			t.Fatalf("Cassandra %s needs Java %d: install that, or micromamba to fetch it: %v\n%s", version, release, err, printed)
		}
	}
	return path
}
