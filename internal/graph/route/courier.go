package route

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"jgload/internal/client/deliver"
	"jgload/internal/graph/ledger"
	"jgload/internal/store/direct/sstables"
)

var doubtOfImport = doubt{advice: "check --jmx, or use --deliver stream, as JMX with TLS needs"}

// Job is the job whose SSTables a Courier delivers.
type Job struct {
	Entry *ledger.Job
	Shard int
	// Resumed says that an earlier command, or another shard, may have written some of the job.
	Resumed bool
	// Lease holds each delivery back once the job is another process's.
	Lease *ledger.Lease
	// Blobs are those of the ledger that the entry names.
	Blobs []ledger.Blob
}

// Courier hands one job's SSTables to Cassandra. It is safe for concurrent use.
type Courier struct {
	route  *Route
	tools  *tools
	job    Job
	newest atomic.Int64 // see BuildsOn
	// Each of these makes what the files build on durable, once: by a flush before an import, and by a copy before a stream.
	flushOnce, copyOnce func(context.Context) error
}

// Courier returns nil unless the route delivers SSTables.
func (r *Route) Courier(job Job) *Courier {
	if r.tools == nil {
		return nil
	}
	c := &Courier{route: r, tools: r.tools, job: job}
	c.BuildsOn(latestUnseen(r.tools.site.graph.Ledger, job.Entry))
	c.flushOnce = once(c.flushUnsynced)
	c.copyOnce = once(c.copyUnsynced)
	return c
}

// Prepare does early what the first delivery would have to. The deliveries report its failure.
func (c *Courier) Prepare(ctx context.Context) {
	if c.tools.importer != nil {
		c.flushOnce(ctx)
	} else {
		c.copyOnce(ctx)
	}
}

// Deliver returns once every replica has the SSTables in a folder. No node takes one that is damaged.
func (c *Courier) Deliver(ctx context.Context, folder sstables.Folder) error {
	site := c.tools.site
	if c.tools.importer == nil {
		return c.streamAfterCopy(ctx, folder)
	}
	mayStream := isAuto(site.asked.Deliver) && !site.links.streamsInTheClear()
	// Both wait for the disk, and so they do it here, while the workers write the next parts.
	var waits errgroup.Group
	waits.Go(folder.Check)
	waits.Go(folder.Sync)
	if err := waits.Wait(); err != nil {
		return err
	}
	// The flush is the first use of JMX. If the user has said nothing of that, it may be another node's, or want a login.
	err := c.flushOnce(ctx)
	if err != nil && mayStream && site.asked.JMX == "" && site.links.jmx.User == "" {
		return c.streamAfterCopy(ctx, folder)
	}
	if err != nil {
		return err
	}
	err = c.persist(ctx, folder.Dir, doubtOfImport, func(ctx context.Context) error {
		return c.tools.importer.Deliver(ctx, folder.Keyspace, folder.Table, folder.Dir)
	})
	if errors.Is(err, deliver.ErrNoAccess) && mayStream {
		return c.stream(ctx, folder)
	}
	return err
}

func (c *Courier) streamAfterCopy(ctx context.Context, folder sstables.Folder) error {
	if err := c.copyOnce(ctx); err != nil {
		return err
	}
	return c.stream(ctx, folder)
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
