package testservers

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jgload/internal/local"
)

// JanusGraphOptions change what `jgload local` would run.
type JanusGraphOptions struct {
	Version string         // such as 0.6.4
	YAML    map[string]any // top-level keys of server.yaml; a nil value removes one
	// Settings are those of the server's own graph, as KEY=VALUE. They must name a Cassandra, as its GraphSettings do.
	Settings []string
	HBase    *HBase            // if set, it stores the graph instead
	Flags    []string          // for the JVM
	Env      []string          // as NAME=VALUE
	Files    map[string]string // are written beside server.yaml
}

// JanusGraph is a server whose own graph is `graph`, in the keyspace janusgraph. testgraph.NewAt opens more in it.
type JanusGraph struct {
	*Process
	Address string // HOST:PORT
	URL     string // for --gremlin, unless it has TLS
}

// StartJanusGraph returns when the server is ready.
func StartJanusGraph(t testing.TB, options JanusGraphOptions) *JanusGraph {
	t.Helper()
	jars, backend := "", []string{"storage.backend=cql", "storage.cql.local-datacenter=datacenter1", "storage.cql.request-timeout=120000"}
	if options.HBase != nil {
		jars, backend = hbaseJanusGraphJars(t), options.HBase.graphSettings()
	} else {
		jars = janusGraphJars(t, options.Version)
	}
	graph := settingsMap(t, slices.Concat(backend, []string{
		"gremlin.graph=org.janusgraph.core.JanusGraphFactory", "schema.default=none", "ids.authority.wait-time=100",
		"graph.unique-instance-id=test-server", "graph.replace-instance-if-exists=true",
	}, options.Settings))
	if graph["storage.hostname"] == "" {
		t.Fatal("the settings name no Cassandra, so the graph would be that of `jgload local`")
	}
	conf, ports := t.TempDir(), local.Ports{Gremlin: FreePort(t)}
	launch, err := local.JanusGraphLaunch(jars, conf, ports.Gremlin, graph)
	check(t, err)
	serverYAML := filepath.Join(conf, "server.yaml")
	if isBeforeJanusGraph1(options.Version) {
		olderNames := strings.NewReplacer("gremlin.util.ser.", "gremlin.driver.ser.", "SerializerV3", "SerializerV3d0")
		editFile(t, serverYAML, func(text []byte) []byte { return []byte(olderNames.Replace(string(text))) })
	}
	overrideYAML(t, serverYAML, options.YAML)
	writeFiles(t, conf, options.Files)
	// JanusGraph 0.6 brings logback, which would otherwise log every request.
	writeFiles(t, conf, map[string]string{"logback.xml": `<configuration>
		<appender name="out" class="ch.qos.logback.core.ConsoleAppender"><encoder><pattern>%level %msg%n</pattern></encoder></appender>
		<root level="INFO"><appender-ref ref="out"/></root></configuration>`})

	server := &JanusGraph{
		Process: newProcess(t, conf, defaultJava(t), launch,
			append([]string{"-Xmx768m", "-Dlogback.configurationFile=logback.xml"}, options.Flags...)...),
		Address: hostPort("127.0.0.1", ports.Gremlin), URL: ports.GremlinURL(),
	}
	server.env = options.Env
	server.Start()
	return server
}
