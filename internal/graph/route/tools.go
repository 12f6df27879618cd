package route

import (
	"context"
	"sync"

	"jgload/internal/client/deliver"
)

// tools are the Java processes that deliver SSTables, if any do. They serve each job of a run.
type tools struct {
	site     *site
	importer *deliver.Deliverer // nil unless the delivery is by import
	// loader is the sstableloader of --cassandra-home. It is set up by its first call, since an import needs it only if that fails.
	loader func() (*deliver.Deliverer, error)

	mu      sync.Mutex
	started []*deliver.Deliverer
}

func newTools(ctx context.Context, s *site) *tools {
	t := &tools{site: s}
	t.loader = sync.OnceValues(func() (*deliver.Deliverer, error) {
		session := s.cluster.Session
		nodes := session.Ring.Nodes
		options := deliver.LoaderOptions{StoragePort: nodes[0].StoragePort, CQL: s.links.cql, Streams: s.links.stream, Names: session.Names()}
		for _, node := range nodes {
			options.Hosts = append(options.Hosts, node.String())
		}
		return t.keep(deliver.NewLoader(ctx, s.java, options))
	})
	return t
}

func (t *tools) start(ctx context.Context, delivery Delivery) (err error) {
	s := t.site
	if delivery == Stream {
		if s.asked.CassandraHome != "" {
			_, err = t.loader()
		}
		return err
	}
	// The engine checks every byte of the files, which is more than the node would.
	t.importer, err = t.keep(deliver.StartImport(ctx, s.java, deliver.ImportOptions{
		JMX: s.jmx, HostID: s.cluster.Session.Ring.Nodes[0].ID, OnlyNode: true, Checked: true, Group: s.asked.ImportGroup, Access: s.links.jmx,
	}))
	return err
}

func (t *tools) keep(d *deliver.Deliverer, err error) (*deliver.Deliverer, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil {
		t.started = append(t.started, d)
	}
	return d, err
}

func (t *tools) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, d := range t.started {
		d.Close()
	}
	t.started = nil
}
