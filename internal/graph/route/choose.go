package route

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync"

	"jgload/internal/client/access"
	"jgload/internal/client/cassandra"
	"jgload/internal/client/deliver"
	"jgload/internal/client/streaming"
	"jgload/internal/graph"
	"jgload/internal/job"
	"jgload/internal/local"
	"jgload/internal/work"
)

// Below these sizes of input, CQL is about as quick as a delivery, and leaves no small files.
const (
	smallInput = 256 << 10
	// smallPerSet is for each file set that the ring cuts a table into.
	smallPerSet = 64 << 10
	// smallUpdate is for a streamed job that may update, since that may have to wait for the nodes' commit logs.
	smallUpdate = 16 << 20
)

// site is what this machine and the cluster allow. What takes time to find out is asked only if it matters.
type site struct {
	asked   Options
	graph   *graph.Graph
	space   *work.Space
	cluster *graph.Cluster
	java    deliver.Options
	links   links
	jmx     string // empty if it is neither given nor safe to guess

	canImport func() bool
	checkRing func() error
}

func survey(ctx context.Context, run *job.Run, g *graph.Graph, asked Options) (*site, error) {
	cluster := g.Cluster()
	links, err := linksOf(cluster)
	if err != nil {
		return nil, err
	}
	ring := cluster.Session.Ring
	s := &site{asked: asked, graph: g, space: run.Space, cluster: cluster, links: links, jmx: asked.JMX}
	s.java = deliver.Options{CassandraHome: asked.CassandraHome, Home: run.Home}
	if s.jmx == "" {
		s.jmx = guessJMX(run.Home, ring.Nodes[0].Port)
	}
	s.canImport = sync.OnceValue(func() bool {
		return ring.IsOneLocalNode() && s.jmx != "" && deliver.CanImport(ctx, s.java) && deliver.FirstClosed(ctx, s.jmx) == ""
	})
	s.checkRing = sync.OnceValue(func() error {
		if len(ring.Nodes) == 1 {
			return nil // The check after each delivery is enough for so unlikely a change.
		}
		return cluster.Session.CheckRing(ctx)
	})
	return s, nil
}

// guessJMX guesses only where the guess cannot be another Cassandra's.
func guessJMX(home string, cqlPort int) string {
	ports, running, _ := local.RunningPorts(home)
	switch {
	case running && ports.CQL == cqlPort:
		return net.JoinHostPort("127.0.0.1", strconv.Itoa(ports.JMX))
	case cqlPort == local.DefaultPorts.CQL && !(running && ports.JMX == local.DefaultPorts.JMX):
		return net.JoinHostPort("127.0.0.1", strconv.Itoa(local.DefaultPorts.JMX))
	}
	return ""
}

// links are the credentials of a delivery's connections.
type links struct{ cql, stream, jmx access.Credentials }

func linksOf(cluster *graph.Cluster) (links, error) {
	given := cluster.Connection
	stream, err := cluster.StreamAccess()
	if err != nil {
		return links{}, err
	}
	if access.UsesTLS(given.JMXAccess) {
		return links{}, access.Errorf("import cannot encrypt JMX; use --deliver stream")
	}
	jmx, err := access.JMX.Load(given.JMXAccess)
	return links{cql: cluster.Session.Config.Access, stream: stream, jmx: jmx}, err
}

// streamsInTheClear reports whether streaming would show data that CQL hides. That is never chosen for the user.
func (l links) streamsInTheClear() bool { return l.cql.TLS != nil && l.stream.TLS == nil }

// chooseEngine returns with the engine a reason that completes a sentence, unless the user named the engine.
func (s *site) chooseEngine(ctx context.Context, load Load) (_ Engine, why string) {
	switch {
	case !isAuto(s.asked.Engine):
		return s.asked.Engine, ""
	case !isAuto(s.asked.Deliver):
		return SSTable, ", as --deliver is given"
	case load.Size < smallInput || !s.canImport() && load.Size < s.smallForStream(load):
		return CQL, ", as the input is small"
	case !s.canImport() && s.asked.CassandraHome != "" && !deliver.HasLoader(s.java):
		return CQL, ", as --cassandra-home has no bin/sstableloader; without that flag, the load is much faster"
	case !s.canImport() && s.links.streamsInTheClear():
		return CQL, ", as CQL is encrypted and streaming would not be; --stream-tls is much faster"
	}
	// A JMX port that was only guessed may be another node's, or lead to one that cannot see our files. Streaming is then the way out.
	if s.asked.JMX == "" || !s.canImport() {
		if obstacle := s.obstacleToStreaming(ctx); obstacle != "" {
			return CQL, ", as " + obstacle
		}
	}
	return SSTable, ", the fastest for this much input"
}

func (s *site) smallForStream(load Load) int64 {
	size := int64(cutterFor(s.cluster, s.space).FewestSets()) * smallPerSet
	if load.MayUpdate {
		return max(size, smallUpdate)
	}
	return size
}

// obstacleToStreaming says why SSTables would not reach every replica now, or nothing.
func (s *site) obstacleToStreaming(ctx context.Context) string {
	if err := s.checkPlacement(); err != nil {
		return err.Error()
	}
	session := s.cluster.Session
	if len(session.Ring.Nodes) > 1 {
		if absent := session.Absent(ctx); len(absent) > 0 {
			return fmt.Sprintf("streaming needs every replica, and %s does not answer", absent[0])
		}
	}
	ports := cassandra.StorageEndpoints(session.Ring.Holders())
	if closed := deliver.FirstClosed(ctx, ports...); closed != "" {
		return fmt.Sprintf("streaming needs the storage port, and %s cannot be reached from here", closed)
	}
	if session.Ring.IsLoopbackElsewhere() {
		return fmt.Sprintf("the node is reached through another address than its own, so the storage port %s may not be its own", ports[0])
	}
	switch err := s.tryStreaming(ctx, ports); {
	case errors.Is(err, streaming.ErrVersion):
		return fmt.Sprintf("%v; the sstableloader of --cassandra-home is much faster", err)
	case err != nil:
		return fmt.Sprintf("%v; if the cluster has internode encryption, --stream-tls is much faster", err)
	}
	err := s.checkRing()
	switch {
	case errors.Is(err, cassandra.ErrRingMoves):
		return err.Error()
	case errors.Is(err, cassandra.ErrNoGossip):
		return fmt.Sprintf("a node that is joining or leaving would miss SSTables, and %v; if none is, --engine sstable is much faster", err)
	}
	return ""
}

// checkPlacement fails if jgload would stream by itself, and cannot tell where to.
func (s *site) checkPlacement() error {
	if unknown := s.cluster.Session.Ring.Unknown; unknown != nil && s.asked.CassandraHome == "" {
		return fmt.Errorf("jgload cannot tell which nodes an SSTable belongs to, since %w", unknown)
	}
	return nil
}

// tryStreaming finds nodes that want TLS or another protocol, where nobody has asked for streaming. Whoever gave --stream-tls
// is better served by the delivery's error than by CQL, which may be in the clear.
func (s *site) tryStreaming(ctx context.Context, ports []string) error {
	if s.canImport() || s.asked.CassandraHome != "" || s.links.stream.TLS != nil {
		return nil
	}
	return streaming.Try(ctx, ports)
}

func (s *site) announceCQL(run *job.Run, why string) {
	run.Notice("engine: cql" + why)
	if session := s.cluster.Session; !session.ReadsWhatItWrites() {
		run.Notice(fmt.Sprintf("at --consistency %s a read at QUORUM may miss a write, so repair the keyspace before the next load, "+
			"which could else create a vertex again", session.Config.Consistency))
	}
}

func (s *site) chooseDelivery() (Delivery, error) {
	ring := s.cluster.Session.Ring
	switch asked := s.asked.Deliver; {
	case isAuto(asked) && s.canImport():
		return Import, nil
	case isAuto(asked):
		return Stream, nil
	case asked == Import && !ring.IsOneLocalNode():
		return "", work.Refuse("--deliver import feeds one node on this machine, but the ring has %d, the first at %s; use --deliver stream",
			len(ring.Nodes), ring.Nodes[0].Address)
	case asked == Import && s.jmx == "":
		return "", work.Refuse("Cassandra is not on its usual port, so its JMX port cannot be guessed; give --jmx HOST:PORT")
	}
	return s.asked.Deliver, nil
}

// checkForFiles fails if the ring is moving, and warns of what it cannot rule out.
func (s *site) checkForFiles(run *job.Run, delivery Delivery) error {
	if err := s.checkPlacement(); err != nil {
		return work.Refuse("%v; use --engine cql, or stream by the sstableloader of --cassandra-home", err)
	}
	if delivery == Stream && s.links.streamsInTheClear() {
		run.Notice("streaming is not encrypted; a cluster with internode encryption needs --stream-tls")
	}
	err := s.checkRing()
	if errors.Is(err, cassandra.ErrNoGossip) {
		run.Notice(fmt.Sprintf("%v, so make sure that no node is joining or leaving: it would miss the files", err))
		return nil
	}
	return explainRing(err)
}

func explainRing(err error) error {
	if errors.Is(err, cassandra.ErrRingMoves) {
		return fmt.Errorf("%w, so SSTables could miss a replica; run the same command again once it is at rest, or with --engine cql", err)
	}
	return err
}
