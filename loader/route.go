package loader

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync"

	"jgload/internal/client/cassandra"
	"jgload/internal/client/deliver"
	"jgload/internal/graph/ledger"
	"jgload/internal/local"
	"jgload/internal/source/file"
	"jgload/internal/work"
)

// Below these sizes of input, CQL is about as quick as a delivery, and leaves no small files. docs/performance.md has the times.
const (
	smallForImport = 256 << 10
	smallForStream = 3 << 20
)

// deliverFunc hands a folder of SSTables to Cassandra.
type deliverFunc func(ctx context.Context, keyspace, table, dir string) error

// route is a job's engine, and its way to Cassandra.
type route struct {
	engine, delivery string
	// deliver is nil unless SSTables are to be delivered.
	deliver deliverFunc
	// prepare, if set, does early what the first delivery would have to. The deliveries report its failure.
	prepare func(context.Context) error
	close   func()
	// lease is that of the step that writes. No delivery begins without it.
	lease *ledger.Lease
}

// chooseRoute settles auto, says why, and starts the delivery's JVM so that it is up when the files are.
func (j *job) chooseRoute(ctx context.Context, files []*file.File) (*route, error) {
	var size int64
	for _, file := range files {
		size += file.PlainSize
	}
	tools := deliver.Options{CassandraHome: j.opt.CassandraHome, Home: j.opt.Home}
	links, err := j.deliveryLinks()
	if err != nil {
		return nil, err
	}
	jmx, ring := j.jmxAddress(), j.session.Ring
	canImport := sync.OnceValue(func() bool {
		return ring.IsOneLocalNode() && jmx != "" && deliver.CanImport(ctx, tools) && deliver.FirstClosed(ctx, jmx) == ""
	})
	checkRing := sync.OnceValue(func() error {
		if len(ring.Nodes) == 1 {
			return nil // The check after each delivery is enough for so unlikely a change.
		}
		return j.session.CheckRing(ctx)
	})

	r := &route{engine: j.opt.Engine, delivery: j.opt.Deliver, close: func() {}}
	why := ""
	if r.engine == auto {
		switch {
		case r.delivery != auto:
			r.engine, why = engineSSTable, ", as --deliver is given"
		case size < smallForImport || size < smallForStream && !canImport():
			r.engine, why = engineCQL, ", as the input is small"
		case !canImport() && !deliver.CanStream(ctx, tools):
			r.engine, why = engineCQL, ", as Cassandra's tools are not at hand; --engine sstable fetches them, and is much faster"
		case !canImport() && links.streamsInTheClear():
			r.engine, why = engineCQL, ", as CQL is encrypted and streaming would not be; --stream-tls is much faster"
		default:
			r.engine, why = engineSSTable, ", the fastest for this much input"
			// A JMX port that was only guessed may be another node's, or lead to one that cannot see our files. Streaming is then the way out.
			mayStream := j.opt.JMX == "" || !canImport()
			if obstacle := j.obstacleToFiles(ctx, checkRing, mayStream); obstacle != "" {
				r.engine, why = engineCQL, ", as "+obstacle
			}
		}
	}
	j.result.Engine = r.engine
	if r.engine == engineCQL {
		j.notice("engine: cql" + why)
		if !j.session.ReadsWhatItWrites() {
			j.notice(fmt.Sprintf("at --consistency %s a read at QUORUM may miss a write, so repair the keyspace before the next load, "+
				"which could else create a vertex again", j.session.Config.Consistency))
		}
		return r, nil
	}

	if r.delivery == auto {
		if r.delivery = deliverStream; canImport() {
			r.delivery = deliverImport
		}
	}
	switch {
	case r.delivery == deliverImport && !ring.IsOneLocalNode():
		return nil, work.Refuse("--deliver import feeds one node on this machine, but the ring has %d, the first at %s; use --deliver stream",
			len(ring.Nodes), ring.Nodes[0].Address)
	case r.delivery == deliverImport && jmx == "":
		return nil, work.Refuse("Cassandra is not on its usual port, so its JMX port cannot be guessed; give --jmx HOST:PORT")
	}
	j.notice(fmt.Sprintf("engine: sstable%s; delivery: %s", why, r.delivery))
	if r.delivery == deliverNone || j.opt.DryRun {
		return r, nil
	}
	if r.delivery == deliverStream && links.streamsInTheClear() {
		j.notice("streaming is not encrypted; a cluster with internode encryption needs --stream-tls")
	}
	if err := checkRing(); errors.Is(err, cassandra.ErrNoGossip) {
		j.notice(fmt.Sprintf("%v, so make sure that no node is joining or leaving: it would miss the files", err))
	} else if err != nil {
		return nil, explainRing(err)
	}
	return r, j.startDelivery(ctx, r, tools, links, jmx)
}

// obstacleToFiles says why SSTables would not reach every replica now, or nothing.
func (j *job) obstacleToFiles(ctx context.Context, checkRing func() error, mayStream bool) string {
	if !mayStream {
		return ""
	}
	nodes := j.session.Ring.Nodes
	if len(nodes) > 1 {
		if absent := j.session.Absent(ctx); len(absent) > 0 {
			return fmt.Sprintf("streaming needs every node, and %s does not answer", absent[0])
		}
	}
	var ports []string
	for _, node := range nodes {
		ports = append(ports, node.StorageEndpoint())
	}
	if closed := deliver.FirstClosed(ctx, ports...); closed != "" {
		return fmt.Sprintf("streaming needs the storage port, and %s cannot be reached from here", closed)
	}
	err := checkRing()
	switch {
	case errors.Is(err, cassandra.ErrRingMoves):
		return err.Error()
	case errors.Is(err, cassandra.ErrNoGossip):
		return fmt.Sprintf("a node that is joining or leaving would miss SSTables, and %v; if none is, --engine sstable is much faster", err)
	}
	return ""
}

// jmxAddress guesses only where the guess cannot be another Cassandra's.
func (j *job) jmxAddress() string {
	port := j.session.Ring.Nodes[0].Port
	ports, running, _ := local.RunningPorts(j.opt.Home)
	switch {
	case j.opt.JMX != "":
		return j.opt.JMX
	case running && ports.CQL == port:
		return net.JoinHostPort("127.0.0.1", strconv.Itoa(ports.JMX))
	case port == local.DefaultPorts.CQL && !(running && ports.JMX == local.DefaultPorts.JMX):
		return net.JoinHostPort("127.0.0.1", strconv.Itoa(local.DefaultPorts.JMX))
	}
	return ""
}
