package filescan

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/dustin/go-humanize"

	"jgload/internal/client/cassandra"
	"jgload/internal/client/deliver"
	"jgload/internal/client/streaming"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/internal/work"
)

const (
	// smallTable is the size on one node below which CQL is about as quick, and flushes nothing.
	smallTable = 4 << 20
	// cqlRate is about how many bytes of a table each worker scans in a second over CQL.
	cqlRate = 6 << 20
	// ampleRate is a limit on a node's streaming that no longer matters.
	ampleRate = 100 << 20
)

const liftLimit = "lifting its limits on streaming is much faster"

// Open returns nil for a graph that is too small to gain by files. The Reader of any other one says with its first scan which
// way it takes, and why.
func Open(ctx context.Context, overCQL store.Reader, session *cassandra.Session, opt Options) (*Reader, error) {
	size, err := session.SizeOnNode(ctx, janus.EdgeStore.String())
	if err != nil || size < smallTable && !opt.Required {
		return nil, err
	}
	limit, err := session.StreamLimit(ctx)
	if err != nil {
		return nil, err
	}
	r := &Reader{Reader: overCQL, session: session, opt: opt, size: size, fetcher: &streaming.Fetcher{}}
	if opt.TLS != nil {
		r.fetcher.TLS = session.StreamTLS(opt.TLS)
		r.fetcher.Certificate = opt.TLS.Client
	}
	r.isLimited = limit > 0 && limit < ampleRate && !opt.Required
	r.obstacle = r.findObstacle(limit)
	if r.obstacle != nil && opt.Required {
		return nil, work.Refuse("--scan sstable cannot be had, as %v", r.obstacle)
	}
	r.reachNodes = sync.OnceValue(func() error { return r.findNodes(ctx) })
	return r, nil
}

// findNodes notes those that are down, and fails unless the others' storage ports are open.
func (r *Reader) findNodes(ctx context.Context) error {
	ring := r.session.Ring
	if len(ring.Nodes) > 1 {
		r.absent = r.session.Absent(ctx)
	}
	present := cassandra.Without(ring.Holders(), r.absent)
	if port := deliver.FirstClosed(ctx, cassandra.StorageEndpoints(present)...); port != "" {
		return fmt.Errorf("the storage port %s cannot be reached from here", port)
	}
	return nil
}

// findObstacle leaves it to the first fetch to find out whether the nodes and this machine can reach each other.
func (r *Reader) findObstacle(limit int64) error {
	ring := r.session.Ring
	copiesFetched := ring.Replicas/2 + 1
	switch {
	case ring.Unknown != nil:
		return fmt.Errorf("jgload cannot tell which nodes have a row, since %w", ring.Unknown)
	case ring.IsLoopbackElsewhere():
		return errors.New("the node is reached through another address than its own, so it cannot stream to this machine")
	case r.opt.TLS == nil && r.session.Config.Access.TLS != nil && !r.opt.Required:
		return errors.New("CQL is encrypted and streaming would not be; --stream-tls with --stream-cert is much faster")
	case r.opt.TLS != nil && r.opt.TLS.Client == nil:
		return errors.New("a node that streams to this machine wants to see a certificate, which --stream-cert gives")
	case r.isLimited && limit*int64(len(ring.Holders())) < int64(cqlRate*r.opt.Workers*copiesFetched):
		return fmt.Errorf("a node streams only %s a second; %s", humanize.IBytes(uint64(limit)), liftLimit)
	}
	return nil
}

func (r *Reader) adviceOnLimit() string {
	if r.isLimited {
		return ", at Cassandra's pace; " + liftLimit
	}
	return ""
}
