package local

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"jgload/internal/client/gremlin"
)

var errGraphClosed = errors.New("one of its graphs is closed")

// serverConfig is what differs from one JanusGraph Server to another.
type serverConfig struct {
	port                 int
	channelizer, manager string                       // Java classes
	graphs               map[string]map[string]string // the properties of each
}

func (s *servers) startJanusGraph(ctx context.Context, with settings) error {
	s.notice("Starting JanusGraph Server")
	config := serverConfig{with.Ports.Gremlin, s.channelizer(), "jgload.GraphManager", map[string]map[string]string{}}
	for _, name := range with.graphNames() {
		config.graphs[name] = with.properties(name)
		if err := s.makeIndexDirectories(config.graphs[name]); err != nil {
			return err
		}
	}
	launch, err := config.write(s.janusGraphJars, s.janusGraph.confDir())
	if err != nil {
		return err
	}
	jars := []string{"-cp", classPath(filepath.Join(s.janusGraphJars, "*"), s.pluginJar)} // Of two class paths, Java takes the later.
	flags := slices.Concat(s.ownerFlags(), jars, heapArgs(with.JanusGraphHeap, 20, "3g"))
	if err := s.janusGraph.startAndAwait(ctx, s.java, launch, flags); err != nil {
		if ctx.Err() == nil {
			_, cause := s.reachSearchServers(ctx, with)
			err = errors.Join(err, cause)
		}
		return err
	}
	return s.awaitJanusGraph(ctx, with)
}

// JanusGraphLaunch writes a server's configuration to conf, and returns how to start it there, without the plugin.
func JanusGraphLaunch(jars, conf string, port int, graph map[string]string) (Launch, error) {
	return serverConfig{
		port:        port,
		channelizer: "org.apache.tinkerpop.gremlin.server.channel.WsAndHttpChannelizer",
		manager:     "org.janusgraph.graphdb.management.JanusGraphManager",
		graphs:      map[string]map[string]string{FirstGraph: graph},
	}.write(jars, conf)
}

func propertiesFile(graph string) string { return graph + ".properties" }

// write puts the configuration into conf, and returns how to start the server there.
func (c serverConfig) write(jars, conf string) (Launch, error) {
	files := map[string]string{}
	for name, properties := range c.graphs {
		files[name] = propertiesFile(name)
		if err := writeProperties(filepath.Join(conf, files[name]), properties); err != nil {
			return Launch{}, err
		}
	}
	// Scripts mostly wait for Cassandra or for an index, so there are more threads than cores.
	pool := max(12, 2*runtime.NumCPU())
	server := map[string]any{"Port": c.port, "Pool": pool, "Channelizer": c.channelizer, "Manager": c.manager, "Graphs": files}
	launch := Launch{jvmArgs(janusGraph, jars), []string{"org.janusgraph.graphdb.server.JanusGraphServer", "server.yaml"}, "Channel started"}
	return launch, writeConfig(conf, janusGraph, server, "server.yaml", "init.groovy")
}

func (s *servers) awaitJanusGraph(ctx context.Context, with settings) error {
	return s.janusGraph.await(ctx, func() (bool, error) {
		err := probeJanusGraph(ctx, with)
		if errors.Is(err, errGraphClosed) {
			return false, err
		}
		return err == nil, nil
	})
}

// probeJanusGraph returns nil if the server runs scripts, and has the graphs of the settings open.
func probeJanusGraph(ctx context.Context, with settings) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	open, err := runScript(ctx, with.Ports, "", "graphs-are-open.groovy", map[string]any{"names": with.graphNames()})
	if err == nil && !slices.Equal(open, []any{true}) {
		return errGraphClosed
	}
	return err
}

// runScript sends an embedded script to the server. Its `graph` is the named one, if a name is given.
func runScript(ctx context.Context, ports Ports, graph, file string, bindings map[string]any) ([]any, error) {
	client, err := gremlin.Dial(ctx, gremlin.Config{URL: ports.GremlinURL(), Graph: graph})
	if err != nil {
		return nil, err
	}
	defer client.Close()
	return client.Submit(ctx, string(embedded(janusGraph, file)), bindings)
}

// askOpenGraph runs an embedded script on a graph, and returns nothing if the server does not answer.
func (s *servers) askOpenGraph(ctx context.Context, graph, file string) []any {
	if alive, _ := s.janusGraph.alive(); !alive {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	results, _ := runScript(ctx, s.saved.Ports, graph, file, nil)
	return results
}

// runGroovy runs an embedded script in a JVM that has the server's jars and folder, and opens no graph. It reads and prints JSON.
func (s *servers) runGroovy(ctx context.Context, file string, input, output any) error {
	text, err := json.Marshal(input)
	if err != nil {
		return err
	}
	command := exec.CommandContext(ctx, s.java, append(jvmArgs(janusGraph, s.janusGraphJars), "-XX:TieredStopAtLevel=1",
		"groovy.ui.GroovyMain", "-e", string(embedded(janusGraph, file)))...)
	command.Dir = s.janusGraph.confDir()
	if err := os.MkdirAll(command.Dir, 0o700); err != nil {
		return err
	}
	var stderr bytes.Buffer
	command.Stdin, command.Stderr = bytes.NewReader(text), &stderr
	printed, err := command.Output()
	if err == nil {
		err = json.Unmarshal([]byte(lastLines(string(printed), 1)), output)
	}
	if err != nil {
		return fmt.Errorf("%w\n%s", err, lastLines(withoutStackFrames(stderr.Bytes()), 8))
	}
	return nil
}
