// Package route chooses a job's engine and its way to Cassandra, and hands SSTables over by that way.
package route

import (
	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/job"
	"jgload/internal/work"
)

// Engine is what writes a job's elements.
type Engine string

// Delivery is how SSTables reach Cassandra.
type Delivery string

// auto is the Engine or the Delivery that jgload picks. An empty one means the same.
const auto = "auto"

// The engines.
const (
	SSTable Engine = "sstable"
	CQL     Engine = "cql"
	Gremlin Engine = ledger.ServerEngine
)

// The deliveries.
const (
	Import Delivery = "import"
	Stream Delivery = "stream"
	None   Delivery = "none"
)

// Options are what the user asks of a route. loader.Options describes the fields.
type Options struct {
	Engine        Engine
	Deliver       Delivery
	SSTableDir    string
	CassandraHome string
	JMX           string
	ImportGroup   string
	Rate          int64
	Reindex       bool
}

func isAuto[T ~string](choice T) bool { return choice == "" || choice == auto }

// MayUseServer reports whether the job has, or may turn to, the gremlin engine.
func (o Options) MayUseServer() bool {
	return o.Engine == Gremlin || isAuto(o.Engine) && isAuto(o.Deliver)
}

// Fit checks the options, alone and with a connection, and returns the connection that they need.
func (o Options) Fit(c graph.Connection) (graph.Connection, error) {
	if err := job.CheckChoice("--engine", o.Engine, auto, SSTable, CQL, Gremlin); err != nil {
		return c, err
	}
	if err := job.CheckChoice("--deliver", o.Deliver, auto, Import, Stream, None); err != nil {
		return c, err
	}
	switch {
	case o.Rate < 0:
		return c, work.Refuse("--rate is %d; expected vertices and edges a second, or 0 for no limit", o.Rate)
	case (o.Engine == CQL || o.Engine == Gremlin) && !isAuto(o.Deliver):
		return c, work.Refuse("--deliver is for the sstable engine; leave it out with --engine %s", o.Engine)
	case c.ServerOnly && !o.MayUseServer():
		return c, work.Refuse("--server-only needs the gremlin engine; leave out --engine and --deliver")
	}
	c.ServerOnly = c.ServerOnly || o.Engine == Gremlin
	if o.Reindex {
		c.Search = []string{graph.NoSearch}
	}
	return c, nil
}
