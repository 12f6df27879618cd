package route

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"jgload/internal/client/access"
	"jgload/internal/client/cassandra"
	"jgload/internal/client/streaming"
	"jgload/internal/store/direct/sstables"
)

// patienceWithAStream outlasts a short break of the storage port, and a node's learning of a new table.
const patienceWithAStream = 10 * time.Second

// stream returns once every replica has the sets of a folder.
func (c *Courier) stream(ctx context.Context, folder sstables.Folder) error {
	site := c.tools.site
	session := site.cluster.Session
	send, err := c.sender(folder)
	if err != nil {
		return err
	}
	advice := fmt.Sprintf("check that their port %d can be reached from here, and that --stream-tls and its certificates "+
		"fit their internode encryption, or use --engine cql", session.Ring.Nodes[0].StoragePort)
	return c.persist(ctx, folder.Dir, doubt{advice, patienceWithAStream}, func(ctx context.Context) error {
		// The ring may have changed since the command began, and a node takes a whole set without asking whose it is.
		if err := checkRingAgain(ctx, session); err != nil {
			return err
		}
		return send(ctx)
	})
}

// sender returns a function that tries once to send a folder.
func (c *Courier) sender(folder sstables.Folder) (func(context.Context) error, error) {
	site := c.tools.site
	if site.asked.CassandraHome == "" {
		session := site.cluster.Session
		sets, err := folder.Addressed(session.Ring.Placement)
		s := &shipment{session: session, tls: site.links.stream.TLS, table: folder.Table, sets: sets}
		return s.send, err
	}
	loader, err := c.tools.loader()
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) error { return loader.Deliver(ctx, folder.Keyspace, folder.Table, folder.Dir) }, folder.Check()
}

// shipment is the sets of a folder, each with the replicas that still lack it.
type shipment struct {
	session *cassandra.Session
	tls     *access.TLS
	table   string
	sets    []streaming.Set
}

func (s *shipment) send(ctx context.Context) error {
	id, found, err := s.session.TableID(ctx, s.table)
	if err != nil {
		return err
	}
	if !found {
		return fmt.Errorf("the cluster has no table %s", s.session.Table(s.table))
	}
	plan := streaming.Plan{Table: id, Sets: s.sets, Answers: s.answers}
	if s.tls != nil {
		plan.TLS = s.session.StreamTLS(s.tls)
	}
	served, err := plan.Send(ctx)
	for i := range s.sets {
		s.sets[i].Nodes = slices.DeleteFunc(s.sets[i].Nodes, func(node string) bool { return slices.Contains(served, node) })
	}
	return explainStream(err)
}

func (s *shipment) answers(ctx context.Context, endpoint string) bool {
	nodes := s.session.Ring.Nodes
	at := slices.IndexFunc(nodes, func(node cassandra.Node) bool { return node.StorageEndpoint() == endpoint })
	return s.session.Call(ctx, nodes[at]).Answers
}

func explainStream(err error) error {
	if err == nil {
		return nil
	}
	if unread, ok := errors.AsType[streaming.ReadError](err); ok {
		return sstables.Damage{Cause: unread}
	}
	if errors.Is(err, streaming.ErrVersion) {
		return fmt.Errorf("%w; name a Cassandra distribution with --cassandra-home, to stream by its sstableloader", err)
	}
	if refused := access.Stream.Explain(err.Error()); refused != nil {
		return fmt.Errorf("streaming: %w", refused)
	}
	return err
}
