package local

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"runtime"
	"slices"

	"jgload/internal/client/gremlin"
)

var errGraphClosed = errors.New("its graph is closed")

func (s *servers) startJanusGraph(ctx context.Context, with settings) error {
	s.notice("Starting JanusGraph Server")
	graph := with.tunables()
	maps.Copy(graph, with.wiring())
	if err := s.makeIndexDirectories(graph); err != nil {
		return err
	}
	channelizer, flags := s.janusGraphGuard()
	launch, err := janusGraphLaunch(s.janusGraphJars, s.janusGraph.confDir(), with.Ports.Gremlin, channelizer, graph)
	if err != nil {
		return err
	}
	if err := s.janusGraph.startAndAwait(ctx, s.java, launch, append(flags, heapArgs(with.JanusGraphHeap, 20, "3g")...)); err != nil {
		return err
	}
	return s.awaitJanusGraph(ctx, with.Ports)
}

// JanusGraphLaunch writes a server's configuration to conf, and returns how to start it there, with no guard.
func JanusGraphLaunch(jars, conf string, port int, graph map[string]string) (Launch, error) {
	return janusGraphLaunch(jars, conf, port, plainChannelizer, graph)
}

func janusGraphLaunch(jars, conf string, port int, channelizer string, graph map[string]string) (Launch, error) {
	// Scripts mostly wait for Cassandra or for an index, so there are more threads than cores.
	server := map[string]any{"Port": port, "Pool": max(12, 2*runtime.NumCPU()), "Channelizer": channelizer}
	if err := writeConfig(conf, janusGraph, server, "server.yaml", "init.groovy"); err != nil {
		return Launch{}, err
	}
	launch := Launch{jvmArgs(janusGraph, jars), []string{"org.janusgraph.graphdb.server.JanusGraphServer", "server.yaml"}, "Channel started"}
	return launch, writeProperties(filepath.Join(conf, "graph.properties"), graph)
}

func (s *servers) awaitJanusGraph(ctx context.Context, ports Ports) error {
	return s.janusGraph.await(ctx, func() (bool, error) {
		err := probeJanusGraph(ctx, ports)
		if errors.Is(err, errGraphClosed) {
			return false, err
		}
		return err == nil, nil
	})
}

// probeJanusGraph returns nil if the server runs scripts on an open graph.
func probeJanusGraph(ctx context.Context, ports Ports) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	client, err := gremlin.Dial(ctx, gremlin.Config{URL: ports.GremlinURL()})
	if err != nil {
		return err
	}
	defer client.Close()
	open, err := client.Submit(ctx, "g.graph.isOpen()", nil)
	if err == nil && !slices.Equal(open, []any{true}) {
		return errGraphClosed
	}
	return err
}
