// Package preflight is the loader's side of JanusGraph Server: it asks for the graph's settings and catalog, refuses
// what the encoder does not cover, has the server confirm the encoding, and has it read back what was written.
package preflight

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"jgload/internal/client/cassandra"
	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/definitions"
	"jgload/internal/janus"
	"jgload/internal/work"
	"jgload/schema"
)

// requestTimeout ends a request to a server that has stalled.
const requestTimeout = 5 * time.Minute

// Graph is what the server says of a graph.
type Graph struct {
	Settings    janus.Settings  `json:"settings"`
	Definitions definitions.All `json:"definitions"`
	Catalog     *janus.Catalog  `json:"-"`

	Version        string   `json:"version"`
	Instance       string   `json:"instance"`
	StoreManager   string   `json:"storeManager"`
	StorageVersion string   `json:"storageVersion"`
	Hosts          []string `json:"hosts"`
	Port           int      `json:"port"`
	Keyspace       string   `json:"keyspace"`
	CustomIDs      bool     `json:"customIDs"`
	AssignsTime    bool     `json:"assignsTime"`
	Constraints    bool     `json:"constraints"`
	Cache          bool     `json:"cache"`
	CacheMillis    int64    `json:"cacheMillis"`
	BeganMillis    int64    `json:"began"` // the server's clock as it began and ended its answer
	EndedMillis    int64    `json:"ended"`

	// Instances is the number of processes that have the graph open. It is counted only if there is a cache.
	Instances int `json:"instances"`
	// LocalLevels says that the server claims ids, reads or writes at a consistency level that asks only its own data center.
	LocalLevels bool `json:"localLevels"`
	// Wrapped says that JanusGraph has wrapped the store manager, as it does for metrics.enabled.
	Wrapped bool `json:"wrapped"`
	// LedgerInVariables says that the graph is on Cassandra, and yet has a ledger where other backends keep it.
	LedgerInVariables bool `json:"ledgerInVariables"`

	// Lead bounds how far this machine's clock is ahead of the server's.
	Lead Interval `json:"-"`
}

// Describe asks the server about its graph. The catalog includes assumed, if that is not nil.
func Describe(ctx context.Context, server *gremlin.Client, assumed *schema.Schema) (*Graph, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	g, asked := &Graph{}, time.Now()
	if err := server.SubmitJSON(ctx, groovy.Describe, definitions.Request{Server: true}.Bindings(), g); err != nil {
		return nil, fmt.Errorf("asking JanusGraph Server for the graph's settings: %w", err)
	}
	if err := g.compareClocks(ctx, server, asked); err != nil {
		return nil, err
	}
	g.Keyspace, g.Settings.IDTable = storedName(g.Keyspace), storedName(g.Settings.IDTable)
	g.Catalog = janus.NewCatalog(&g.Definitions)
	if assumed != nil {
		g.Catalog.Assume(assumed)
	}
	if err := g.Catalog.Link(); err != nil {
		return nil, work.Refuse("jgload cannot write this graph's schema: %v", err)
	}
	return g, nil
}

// storedName reads a name as CQL does, which is how JanusGraph's driver takes it.
func storedName(name string) string {
	if len(name) > 2 && name[0] == '"' {
		return strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
	}
	return strings.ToLower(name)
}

// Uncovered is the refusal of a graph that only the gremlin engine can write.
type Uncovered struct{ error }

func (u Uncovered) Unwrap() error { return u.error }

func uncovered(format string, args ...any) error { return Uncovered{work.Refuse(format, args...)} }

// CheckCells refuses a graph whose cells jgload cannot read, even through the server.
func (g *Graph) CheckCells() error {
	if g.StorageVersion != "2" {
		return work.Refuse("the graph has graph.storage-version %s; jgload writes only version 2", g.StorageVersion)
	}
	return nil
}

// CheckIDs refuses a graph that no engine can write.
func (g *Graph) CheckIDs() error {
	if g.CustomIDs {
		return work.Refuse("the graph has graph.set-vertex-id=true; jgload claims ids, which could collide with the ones that its users choose")
	}
	return g.CheckCells()
}

// CheckReadable refuses a graph whose cells jgload cannot read from Cassandra.
func (g *Graph) CheckReadable() error {
	switch {
	case g.StoreManager != "CQLStoreManager":
		return uncovered("the graph is stored by %s, not in Cassandra (storage.backend=cql)", g.StoreManager)
	case !isAmong(g.Version, janusGraphSeries):
		return Uncovered{untested("the server", "JanusGraph", g.Version, janusGraphSeries)}
	}
	return g.CheckCells()
}

// Check refuses a graph whose settings the direct engines do not cover.
func (g *Graph) Check() error {
	switch err := cmp.Or(g.CheckIDs(), g.CheckReadable()); {
	case err != nil:
		return err
	case g.Constraints:
		return uncovered("the graph has schema.constraints=true, and only the server checks which labels may have which properties and edges")
	case !g.AssignsTime && g.Settings.TimeUnit != "MICRO":
		return uncovered("the graph has graph.assign-timestamp=false with graph.timestamps=%s, so its cells are stamped in two units", g.Settings.TimeUnit)
	}
	return g.checkClock()
}

// Connect opens a session with the graph's keyspace, or refuses a backend that only speaks Cassandra's protocol.
func Connect(ctx context.Context, config cassandra.Config) (*cassandra.Session, error) {
	session, err := cassandra.Connect(ctx, config)
	if errors.Is(err, cassandra.ErrOtherDialect) {
		return nil, uncovered("%v", err)
	}
	return session, err
}

// CheckKeyspace refuses a keyspace that is not the server's own, or not in a form that jgload writes.
func (g *Graph) CheckKeyspace(ctx context.Context, session *cassandra.Session) error {
	if !isAmong(session.Ring.Release, cassandraSeries) {
		return Uncovered{untested("the storage backend", "Cassandra", session.Ring.Release, cassandraSeries)}
	}
	if !strings.HasSuffix(session.Ring.Partitioner, ".Murmur3Partitioner") {
		return uncovered("Cassandra uses %s, not Murmur3Partitioner", session.Ring.Partitioner)
	}
	registered := false
	registration := []byte("system-registration." + g.Instance + ".startup-time")
	err := session.Rows(ctx, "system_properties", [][]byte{[]byte("configuration")}, [][]byte{registration}, nil, nil, 0, func(*cassandra.Cell) bool {
		registered = true
		return false
	})
	if registered || cassandra.IsTransient(err) || ctx.Err() != nil {
		return err
	}
	return work.Refuse("the server's instance %s is not registered in the keyspace %s at %s, so that is not its graph; "+
		"give the right ones with --cassandra and --keyspace", g.Instance, session.Config.Keyspace, strings.Join(session.Config.Hosts, ","))
}
