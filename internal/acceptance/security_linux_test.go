//go:build long

package acceptance

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jgload/internal/sstable/sstabletest"
	"jgload/internal/testing/processes"
	"jgload/internal/testing/testgraph"
	"jgload/internal/testing/testservers"
)

// secret is in every password, with characters that shells and YAML would trip over.
const secret = "s3cr$et#"

// startSecured starts servers that want a password and a client certificate on every link; JMX wants a password.
func startSecured(t *testing.T, a testservers.Authority) (*testservers.Node, *testservers.JanusGraph) {
	const password = testservers.StorePassword
	stores := func(more map[string]any) map[string]any {
		maps.Copy(more, map[string]any{
			"keystore": a.KeyStore, "keystore_password": password, "truststore": a.TrustStore, "truststore_password": password,
			"require_client_auth": true, "optional": false,
		})
		return more
	}
	ring := testservers.StartCassandra(t, testservers.CassandraOptions{
		YAML: map[string]any{
			"authenticator":             "PasswordAuthenticator",
			"client_encryption_options": stores(map[string]any{"enabled": true}),
			"server_encryption_options": stores(map[string]any{"internode_encryption": "all"}),
		},
		Files: func(int) map[string]string { return map[string]string{"jmx.password": "operator " + secret + "jmx\n"} },
		Flags: []string{"--add-exports=java.management/com.sun.jmx.remote.security=ALL-UNNAMED",
			"-Dcom.sun.management.jmxremote.authenticate=true", "-Dcom.sun.management.jmxremote.password.file=jmx.password"},
	})
	settings := ring.GraphSettings("storage.username=cassandra", "storage.password=cassandra", "storage.cql.ssl.enabled=true",
		"storage.cql.ssl.truststore.location="+a.TrustStore, "storage.cql.ssl.truststore.password="+password,
		"storage.cql.ssl.client-authentication-enabled=true", "storage.cql.ssl.keystore.location="+a.KeyStore,
		"storage.cql.ssl.keystore.storepassword="+password, "storage.cql.ssl.keystore.keypassword="+password)
	users := with(settings, "gremlin.graph=org.janusgraph.core.JanusGraphFactory", "storage.backend=cql",
		"storage.cql.local-datacenter=datacenter1", "storage.cql.keyspace=users")
	return ring.Nodes[0], testservers.StartJanusGraph(t, testservers.JanusGraphOptions{
		Settings: settings,
		Files:    map[string]string{"users.properties": strings.Join(users, "\n")},
		YAML: map[string]any{
			"channelizer": "org.apache.tinkerpop.gremlin.server.channel.WebSocketChannelizer",
			"ssl": map[string]any{
				"enabled": true, "needClientAuth": "REQUIRE",
				"keyStore": a.KeyStore, "keyStorePassword": password, "trustStore": a.TrustStore, "trustStorePassword": password,
			},
			"authentication": map[string]any{
				"authenticator": "org.janusgraph.graphdb.tinkerpop.gremlin.server.auth.JanusGraphSimpleAuthenticator",
				"config":        map[string]any{"defaultUsername": "admin", "defaultPassword": secret + "gremlin", "credentialsDb": "users.properties"},
			},
		},
	})
}

// distribution makes a folder whose scripts run Cassandra's own tools.
func distribution(t *testing.T) string {
	home := t.TempDir()
	for _, err := range []error{os.Mkdir(home+"/bin", 0o700), os.Symlink(sstabletest.Home(t)+"/lib/cassandra", home+"/lib")} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for name, class := range map[string]string{"nodetool": "NodeTool", "sstableloader": "BulkLoader"} {
		script := "#!/bin/sh\nexec '" + strings.Join(sstabletest.ToolCommand(t, class), "' '") + `' "$@"`
		if err := os.WriteFile(filepath.Join(home, "bin", name), []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return home
}

// keepsSecrets watches the command lines of a process's descendants, and its files, until it ends; then what it printed.
func (p *process) keepsSecrets(dir string) *process {
	p.t.Helper()
	for running := true; running; {
		for _, pid := range append(p.descendants(), p.cmd.Process.Pid) {
			if line := processes.CommandLine(pid); strings.Contains(line, secret) {
				p.t.Fatalf("a password is on the command line %q", line)
			}
		}
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && info.Mode()&fs.FileMode(0o077) != 0 {
				p.t.Fatalf("%s has the mode %v", entry.Name(), info.Mode())
			}
		}
		select {
		case <-p.done:
			running = false
		case <-time.After(50 * time.Millisecond):
		}
	}
	if strings.Contains(p.String(), secret) {
		p.t.Errorf("a password was printed: %v", p)
	}
	return p
}

func TestSecuredServers(t *testing.T) {
	t.Parallel()
	ours, foreign := testservers.NewAuthority(t, "IP:127.0.0.1"), testservers.NewAuthority(t, "IP:127.0.0.1")
	node, server := startSecured(t, ours)
	g := &graph{Graph: &testgraph.Graph{URL: "wss://" + server.Address + "/gremlin", Name: "graph"}, t: t, dir: t.TempDir()}
	passwordFile := func(name, password string) string { return filepath.Join(g.dir, g.file(name, password+"\r")) }
	gremlin := []string{"--gremlin-ca", ours.CA, "--gremlin-cert", ours.Cert, "--gremlin-key", ours.Key,
		"--gremlin-user", "admin", "--gremlin-password-file", passwordFile("gremlin", secret+"gremlin")}
	cql := []string{"--cassandra-ca", ours.CA, "--cassandra-cert", ours.Cert, "--cassandra-key", ours.Key, "--cassandra-user", "loader"}
	jmx := []string{"--jmx", node.JMX, "--jmx-user", "operator", "--jmx-password-file", passwordFile("jmx", secret+"jmx")}
	query := func(script string) string {
		return g.run(0, with([]string{"query", script}, gremlin...)...).stdout.String()
	}
	query(`graph.backend.storeManager.session.execute('CREATE ROLE loader WITH LOGIN = true AND PASSWORD = \'` + secret + `cql\''); []`)
	g.run(0, with([]string{"schema", "apply", g.file("schema.yaml", chainSchema)}, gremlin...)...)

	run := func(verb string, args ...[]string) *process {
		return g.startWith([]string{"JGLOAD_CASSANDRA_PASSWORD=" + secret + "cql"},
			slices.Concat(append([][]string{{verb, "--temp-dir", "temp"}}, args...)...)...).keepsSecrets(filepath.Join(g.dir, "temp"))
	}
	const size = 20
	wrong, input := passwordFile("wrong", secret), g.writeChain(0, size, 2)
	for _, c := range []struct {
		code  int
		says  string
		flags []string
	}{
		{2, "--gremlin-ca", []string{"--gremlin-ca="}},
		{2, "--gremlin-ca", []string{"--gremlin-ca", foreign.CA}},
		{2, "--gremlin-cert", []string{"--gremlin-cert=", "--gremlin-key="}},
		{2, "--gremlin-user", []string{"--gremlin-password-file", wrong}},
		{2, "--cassandra-ca", []string{"--cassandra-ca", foreign.CA}},
		{1, "--cassandra-tls", []string{"--cassandra-ca=", "--cassandra-cert=", "--cassandra-key="}},
		{2, "--cassandra-user", []string{"--cassandra-password-file", wrong}},
		{2, "--jmx-user", with(byImport, "--jmx-password-file", wrong)},
		{2, "--stream-ca", with(byStream, "--stream-ca", foreign.CA)},
		{1, "--stream-tls", byStream},
	} {
		p := run("load", input, gremlin, cql, jmx, c.flags)
		if p.says(c.says); p.cmd.ProcessState.ExitCode() != c.code {
			t.Errorf("want exit %d: %v", c.code, p)
		}
	}
	byName := &graph{Graph: &testgraph.Graph{URL: strings.Replace(g.URL, "127.0.0.1", "localhost", 1), Name: "graph"}, t: t, dir: g.dir}
	byName.run(2, with([]string{"query", "1"}, gremlin...)...).says("it is for 127.0.0.1, not localhost")
	byName.run(0, with([]string{"query", "1", "--gremlin-verify", "ca"}, gremlin...)...)

	for _, console := range []struct {
		on    *graph
		flags []string
	}{{g, gremlin}, {byName, with(gremlin, "--gremlin-verify", "ca")}} {
		console.on.stdin = strings.NewReader("graph.containsVertexLabel('item')\n")
		p := console.on.start(with([]string{"console"}, console.flags...)...).keepsSecrets(t.TempDir()).exits(0)
		if console.on.stdin = nil; p.stdout.String() != "==>true\n" {
			t.Errorf("want ==>true: %v", p)
		}
	}

	tools, stream := []string{"--cassandra-home", distribution(t)}, with(byStream, "--stream-tls")
	for i, route := range [][]string{byCQL, byImport, stream, with(byImport, tools...), with(stream, tools...)} {
		input := g.writeChain(i*size, size, 2)
		run("load", input, gremlin, cql, jmx, route).exits(0)
		run("verify", input, gremlin, cql).exits(0)
		if got, want := query("[g.V().count().next(), g.E().count().next()]"), fmt.Sprintf("%d\n%d\n", (i+1)*size, 2*(i+1)*size); got != want {
			t.Errorf("after %q the graph counts %q, want %q", route, got, want)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(g.dir, "temp", "*")); len(left) > 0 {
		t.Errorf("%q stay", left)
	}
}
