package testservers

import (
	"archive/zip"
	"cmp"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"jgload/internal/local"
)

// OpenSearchOptions change a small server that starts cheaply.
type OpenSearchOptions struct {
	Elasticsearch bool     // Elasticsearch 6.8 instead, which Maven fetches
	Port          int      // instead of a free one
	Flags         []string // for the JVM, instead of those for a small heap and a cheap start
	Settings      []string // of opensearch.yml, as KEY=VALUE
}

// OpenSearch is a cluster of one node. It asks for no login; a SearchFront does.
type OpenSearch struct {
	*Process
	Address string // HOST:PORT
	URL     string // for --search and testgraph.NewSearchAt
}

// StartOpenSearch needs opensearch on PATH, where `make test` puts it. It returns when the server is ready.
func StartOpenSearch(t Owner, options OpenSearchOptions) *OpenSearch {
	t.Helper()
	port := cmp.Or(options.Port, FreePort(t))
	// Not t.TempDir, whose parent only this account may enter.
	dir, err := os.MkdirTemp("", "opensearch-")
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })

	flags := options.Flags
	if flags == nil {
		flags = slices.Concat(cheapStart, []string{"-Xms512m", "-Xmx512m", "-XX:ReservedCodeCacheSize=240m"})
	}
	flags = slices.Concat(flags, []string{"-Djava.io.tmpdir=tmp", "-Dlog4j2.disable.jmx=true"})
	settings := []string{
		"discovery.type=single-node", "network.host=127.0.0.1", fmt.Sprint("http.port=", port), fmt.Sprint("transport.port=", FreePort(t)),
		"cluster.routing.allocation.disk.threshold_enabled=false",
	}
	program, variable := "opensearch", "OPENSEARCH"
	if options.Elasticsearch {
		program, variable = "elasticsearch", "ES"
		copySearchServer(t, dir, fetchElasticsearch(t))
	} else {
		copySearchServer(t, dir, installedOpenSearch(t), "geo")
		// That breaker would count garbage, and refuse every request until the JVM cares to collect it.
		settings = append(settings, "indices.breaker.total.use_real_memory=false")
		// JanusGraph knows no version 2, and this makes it 7.10.2. OpenSearch 3 lacks the setting, so JanusGraph refuses that.
		settings = append(settings, "compatibility.override_main_response_version=true")
	}
	var args []string
	for key, value := range settingsMap(t, append(settings, options.Settings...)) {
		args = append(args, "-E"+key+"="+value)
	}
	writeFiles(t, filepath.Join(dir, "config"), map[string]string{"jvm.options": strings.Join(flags, "\n") + "\n"})

	java, err := filepath.EvalSymlinks(defaultJava(t))
	check(t, err)
	process := newProgram(t, dir, filepath.Join(dir, "bin", program), local.NewLaunch(nil, args, "indices into cluster_state"))
	process.env = []string{"JAVA_HOME=" + filepath.Dir(filepath.Dir(java)), "HOME=" + dir, variable + "_TMPDIR=" + filepath.Join(dir, "tmp")}
	for _, inherited := range []string{"_HOME", "_JAVA_HOME", "_JAVA_OPTS", "_PATH_CONF"} {
		process.env = append(process.env, variable+inherited+"=")
	}
	if os.Geteuid() == 0 {
		process.account = giveToNobody(t, dir) // OpenSearch does not run as root.
	}
	address := hostPort("127.0.0.1", port)
	server := &OpenSearch{Process: process, Address: address, URL: "http://" + address}
	server.Start()
	return server
}

// Start starts a server that has ended, on the same data and port, and returns when its indexes answer.
func (s *OpenSearch) Start() {
	s.t.Helper()
	s.Process.Start()
	health, err := http.Get(s.URL + "/_cluster/health?wait_for_status=yellow&wait_for_no_initializing_shards=true&timeout=5m")
	check(s.t, err)
	health.Body.Close()
	if health.StatusCode != http.StatusOK {
		s.t.Fatalf("the health of the OpenSearch at %s: %s", s.Address, health.Status)
	}
}

func installedOpenSearch(t Owner) fs.FS {
	t.Helper()
	program, err := exec.LookPath("opensearch")
	if err != nil {
		t.Fatalf("%v; scripts/test-tools.sh installs it, and prints the folders to put on PATH", err)
	}
	program, err = filepath.EvalSymlinks(program)
	check(t, err)
	return os.DirFS(filepath.Dir(filepath.Dir(program)))
}

// Maven Central has no whole server of a later series.
const elasticsearchPOM = `<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>jgload</groupId><artifactId>elasticsearch-runtime</artifactId><version>1</version><packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.elasticsearch.distribution.zip</groupId><artifactId>elasticsearch-oss</artifactId>
      <version>6.8.23</version><type>zip</type>
    </dependency>
  </dependencies>
</project>`

func fetchElasticsearch(t Owner) fs.FS {
	t.Helper()
	archive, err := zip.OpenReader(filepath.Join(fetchJars(t, "elasticsearch", "", []byte(elasticsearchPOM)), "elasticsearch-oss-6.8.23.zip"))
	check(t, err)
	t.Cleanup(func() { archive.Close() })
	files, err := fs.Sub(archive, "elasticsearch-6.8.23")
	check(t, err)
	return files
}

// copySearchServer gives a server a home of its own, since the account that runs it may not reach the installed one.
// The fewer modules it has, the sooner it starts.
func copySearchServer(t Owner, dir string, installed fs.FS, moreModules ...string) {
	t.Helper()
	parts := []string{"bin", "config", "lib"}
	modules := []string{"analysis-common", "ingest-common", "lang-painless", "mapper-extras", "reindex", "transport-netty4"}
	for _, module := range append(modules, moreModules...) {
		parts = append(parts, "modules/"+module)
	}
	for _, part := range parts {
		files, err := fs.Sub(installed, part)
		check(t, err)
		check(t, os.CopyFS(filepath.Join(dir, part), files))
	}
	for _, empty := range []string{"logs", "plugins", "tmp"} {
		check(t, os.Mkdir(filepath.Join(dir, empty), 0o700))
	}
}

func giveToNobody(t Owner, dir string) *syscall.Credential {
	t.Helper()
	nobody, err := user.Lookup("nobody")
	check(t, err)
	uid, err := strconv.Atoi(nobody.Uid)
	check(t, err)
	gid, err := strconv.Atoi(nobody.Gid)
	check(t, err)
	check(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Lchown(path, uid, gid)
	}))
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}
