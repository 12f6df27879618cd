package loader

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"jgload/internal/client/access"
	"jgload/internal/client/cassandra"
	"jgload/internal/client/deliver"
	"jgload/internal/graph/ledger"
)

// links are the credentials of a delivery's connections.
type links struct{ cql, stream, jmx access.Credentials }

func (j *job) deliveryLinks() (l links, err error) {
	l.cql = j.session.Config.Access
	if l.stream, err = access.Stream.Load(access.WithFilesOf(j.opt.CassandraAccess, j.opt.StreamAccess)); err != nil {
		return l, err
	}
	if access.UsesTLS(j.opt.JMXAccess) {
		return l, access.Errorf("import cannot encrypt JMX; use --deliver stream")
	}
	l.jmx, err = access.JMX.Load(j.opt.JMXAccess)
	return l, err
}

// streamsInTheClear reports whether streaming would show data that CQL hides. That is never chosen for the user.
func (l links) streamsInTheClear() bool { return l.cql.TLS != nil && l.stream.TLS == nil }

func (j *job) startDelivery(ctx context.Context, r *route, tools deliver.Options, l links, jmx string) error {
	var started []*deliver.Deliverer
	r.close = func() {
		for _, d := range started {
			d.Close()
		}
	}
	keep := func(d *deliver.Deliverer, err error) (*deliver.Deliverer, error) {
		if err == nil {
			started = append(started, d)
		}
		return d, err
	}
	ring := j.session.Ring
	streamer := sync.OnceValues(func() (*deliver.Deliverer, error) {
		options := deliver.StreamOptions{StoragePort: ring.Nodes[0].StoragePort, CQL: l.cql, Streams: l.stream, Names: j.session.Names()}
		for _, node := range ring.Nodes {
			options.Hosts = append(options.Hosts, node.String())
		}
		return keep(deliver.StartStream(ctx, tools, options))
	})
	stream := func(ctx context.Context, keyspace, table, dir string) error {
		d, err := streamer()
		if err != nil {
			return err
		}
		advice := fmt.Sprintf("check that their port %d can be reached from here, and that --stream-tls and its certificates "+
			"fit their internode encryption, or use --engine cql", ring.Nodes[0].StoragePort)
		return j.handOver(ctx, dir, advice, func(ctx context.Context) error { return d.Deliver(ctx, keyspace, table, dir) })
	}
	streamGroundwork := once(func(ctx context.Context) error { return j.streamGroundwork(ctx, stream) })
	if r.delivery == deliverStream {
		r.prepare, r.deliver = streamGroundwork, after(streamGroundwork, stream)
		_, err := streamer()
		return err
	}

	// The engine checks every byte of the files, which is more than the node would.
	importer, err := keep(deliver.StartImport(ctx, tools, deliver.ImportOptions{
		JMX: jmx, HostID: ring.Nodes[0].ID, OnlyNode: true, Checked: true, Group: j.opt.ImportGroup, Access: l.jmx,
	}))
	const advice = "check --jmx, or use --deliver stream, as JMX with TLS needs"
	flush := once(func(ctx context.Context) error {
		return j.handOver(ctx, j.opt.SSTableDir, advice, func(ctx context.Context) error {
			return importer.Flush(ctx, j.session.Config.Keyspace, j.groundworkTables()...)
		})
	})
	mayStream := j.opt.Deliver == auto && !l.streamsInTheClear()
	r.prepare = flush
	r.deliver = func(ctx context.Context, keyspace, table, dir string) error {
		// The flush is the first use of JMX. If the user has said nothing of that, it may be another node's, or want a login.
		err := flush(ctx)
		if err != nil && mayStream && j.opt.JMX == "" && l.jmx.User == "" {
			return after(streamGroundwork, stream)(ctx, keyspace, table, dir)
		}
		if err != nil {
			return err
		}
		err = j.handOver(ctx, dir, advice, func(ctx context.Context) error { return importer.Deliver(ctx, keyspace, table, dir) })
		if errors.Is(err, deliver.ErrNoAccess) && mayStream {
			return stream(ctx, keyspace, table, dir)
		}
		return err
	}
	return err
}

// once runs a step for its first caller, and gives all callers that outcome.
func once(step func(context.Context) error) func(context.Context) error {
	var first sync.Once
	var err error
	return func(ctx context.Context) error {
		first.Do(func() { err = step(ctx) })
		return err
	}
}

// after makes deliveries wait for a step.
func after(step func(context.Context) error, deliver deliverFunc) deliverFunc {
	return func(ctx context.Context, keyspace, table, dir string) error {
		if err := step(ctx); err != nil {
			return err
		}
		return deliver(ctx, keyspace, table, dir)
	}
}

// triesWhileAllAnswer ends a delivery whose failures no absent node explains.
const triesWhileAllAnswer = 3

// handOver repeats a delivery until every replica has the folder. It waits out nodes that are away, and counts a success
// only if the ring stayed at rest, since a node that is about to own a range gets no files.
func (j *job) handOver(ctx context.Context, dir, advice string, attempt func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, j.session.RetryTime()+timeToDeliver(dir),
		fmt.Errorf("the delivery of %s has stalled; run the same command again", dir))
	defer cancel()
	var absent []cassandra.Node
	var failure error
	unexplained := 0
	err := j.session.RetryIf(ctx, func() error {
		// A stream that is bound to fail would still send the other nodes their share once more.
		if len(absent) > 0 {
			if absent = j.session.Absent(ctx); len(absent) > 0 {
				return fmt.Errorf("the Cassandra node %s does not answer, and SSTables must reach every replica: %w", absent[0], failure)
			}
		}
		if err := j.route.lease.Hold(ctx); err != nil {
			return err
		}
		failure = attempt(ctx)
		return failure
	}, func(err error) bool {
		if err == ledger.ErrOvertaken {
			return false
		}
		if _, refused := errors.AsType[*access.Error](err); refused || errors.Is(err, deliver.ErrNoAccess) || errors.Is(err, deliver.ErrBrokenOff) {
			return false
		}
		if len(absent) == 0 {
			if absent = j.session.Absent(ctx); len(absent) == 0 {
				unexplained++
			}
		}
		return unexplained < triesWhileAllAnswer
	})
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case unexplained == triesWhileAllAnswer:
		return fmt.Errorf("%w\nAll nodes answer over CQL, so %s", err, advice)
	case err != nil:
		return err
	}
	if err := j.session.CheckRing(ctx); !errors.Is(err, cassandra.ErrNoGossip) {
		return explainRing(err)
	}
	return nil
}

// timeToDeliver is far more than a folder needs. A tool would wait for ever for a node that froze halfway.
func timeToDeliver(dir string) time.Duration {
	const slowestBytesPerSecond = 100 << 10
	limit := 15 * time.Minute
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			limit += time.Duration(info.Size()/slowestBytesPerSecond) * time.Second
		}
	}
	return limit
}

func explainRing(err error) error {
	if errors.Is(err, cassandra.ErrRingMoves) {
		return fmt.Errorf("%w, so SSTables could miss a replica; run the same command again once it is at rest, or with --engine cql", err)
	}
	return err
}
