// Package cassandra is a session with one keyspace over CQL, and what its nodes tell of themselves: the ring, their
// settings, and their counts of writes. Package direct reads and writes cells through it. A Session is safe for concurrent use.
package cassandra

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gocql/gocql"

	"jgload/internal/client/access"
)

// Config says where a keyspace is.
type Config struct {
	Hosts    []string // each HOST or HOST:PORT
	Port     int
	Keyspace string
	Access   access.Credentials

	// Consistency is for those who write data to apply. The session does not.
	Consistency Consistency
	// LocalPeers says that others read or write the keyspace at a level that asks only their own data center.
	LocalPeers bool
	RetryFor   time.Duration // retry.DefaultLimit if zero
	// Notice, if set, hears of each node that does not answer.
	Notice func(string)
}

// Session is a connection to a cluster. It reads and writes at QUORUM, as JanusGraph does by default. Beside
// LocalPeers it does so at EACH_QUORUM, since a quorum of all replicas need not meet a quorum of one data center's.
type Session struct {
	*gocql.Session
	Config Config
	Ring   Ring
	// NoRetry makes Retry try once, for a caller that must hear of every outage.
	NoRetry atomic.Bool

	lines map[string]*line // by node id
}

// Connect reads the ring and opens a session.
func Connect(ctx context.Context, config Config) (*Session, error) {
	hosts := strings.Join(config.Hosts, ",")
	contact, err := config.contact(ctx)
	if err != nil {
		if refused := access.Cassandra.Explain(err.Error()); refused != nil {
			return nil, fmt.Errorf("connecting to Cassandra at %s: %w", hosts, refused)
		}
		return nil, fmt.Errorf("cannot connect to Cassandra at %s (set it with --cassandra%s): %w", hosts, config.tlsAdvice(), err)
	}
	s := &Session{Config: config, lines: map[string]*line{}}
	s.Ring, err = readRing(ctx, contact, config.Keyspace)
	if err != nil {
		closeSession(contact)
		if errors.Is(err, ErrOtherDialect) {
			return nil, err
		}
		return nil, fmt.Errorf("reading Cassandra's ring: %w", err)
	}
	s.Ring.Placement = Place(s.Ring.Nodes, s.Ring.replication)
	for _, node := range s.Ring.Nodes {
		s.lines[node.ID] = &line{node: node}
	}
	s.lines[s.Ring.contact].session.Store(contact)

	if s.asksEachDataCenter() {
		s.Config.Consistency = cmp.Or(config.Consistency, "EACH_QUORUM")
	}
	s.Session, err = openSession(ctx, s.wholeCluster())
	if err != nil {
		closeSession(contact)
		return nil, fmt.Errorf("cannot open the keyspace %s on Cassandra at %s (set them with --keyspace and --cassandra): %w",
			config.Keyspace, hosts, err)
	}
	return s, nil
}

// wholeCluster describes a session that sends each request to a replica of its row.
func (s *Session) wholeCluster() *gocql.ClusterConfig {
	cluster := s.Config.cluster()
	cluster.Keyspace = s.Config.Keyspace // the token-aware policy knows the replicas of this keyspace only
	if s.asksEachDataCenter() {
		cluster.Consistency = gocql.EachQuorum
	}
	if len(s.Ring.Nodes) == 1 {
		cluster.AddressTranslator = reachedAt(s.Ring.Nodes[0])
	}
	// Shuffled, a request that timed out is likely to go to another replica the next time.
	nearby := gocql.DCAwareRoundRobinPolicy(s.Ring.DataCenter)
	cluster.PoolConfig.HostSelectionPolicy = gocql.TokenAwareHostPolicy(nearby, gocql.ShuffleReplicas())
	return cluster
}

// contact opens a session with the first host that answers. If none does, a refusal says more than silence.
func (c Config) contact(ctx context.Context) (*gocql.Session, error) {
	var failure error = gocql.ErrNoHosts
	for _, host := range c.Hosts {
		session, err := openSession(ctx, c.onlyNode(host))
		if err == nil || ctx.Err() != nil {
			return session, err
		}
		if access.Cassandra.Explain(failure.Error()) == nil {
			failure = err
		}
	}
	return nil, failure
}

// Close ends all connections.
func (s *Session) Close() {
	closeSession(s.Session)
	for _, l := range s.lines {
		l.close()
	}
}

// tlsAdvice is for a node that hangs up without a reason, as it does when only one side speaks TLS.
func (c Config) tlsAdvice() string {
	if c.Access.TLS == nil {
		return "; one with client encryption needs --cassandra-tls or --cassandra-ca"
	}
	return "; check that it has client encryption, and whether it wants --cassandra-cert"
}

// Table returns a table's name as it must be written in a statement.
func (s *Session) Table(name string) string { return quote(s.Config.Keyspace) + "." + quote(name) }

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Exec runs an idempotent statement.
func (s *Session) Exec(ctx context.Context, statement string, values ...any) error {
	return s.Retry(ctx, s.Query(statement, values...).WithContext(ctx).Exec)
}

// Each runs a query, and calls row after scanning each of its rows into columns, until row returns false.
// It retries page by page, so that no row is seen twice.
func (s *Session) Each(ctx context.Context, statement string, values, columns []any, row func() bool) error {
	return s.EachPage(ctx, statement, values, columns, Paging{}, row)
}

// Paging adjusts how a query is read. The zero value works.
type Paging struct {
	Size   int
	Warned func(string) // hears Cassandra's warnings
}

// EachPage is Each with a say in the paging.
func (s *Session) EachPage(ctx context.Context, statement string, values, columns []any, pages Paging, row func() bool) error {
	for state, more := []byte(nil), true; more; {
		err := s.Retry(ctx, func() error {
			query := s.Query(statement, values...).WithContext(ctx).PageState(state)
			if pages.Size > 0 {
				query.PageSize(pages.Size)
			}
			page := query.Iter()
			for _, warning := range page.Warnings() {
				if pages.Warned != nil {
					pages.Warned(warning)
				}
			}
			wanted := true
			for wanted && page.Scan(columns...) {
				wanted = row()
			}
			if err := page.Close(); err != nil {
				return err
			}
			state = page.PageState()
			more = wanted && len(state) > 0
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// TableID returns the id of one of the keyspace's tables.
func (s *Session) TableID(ctx context.Context, table string) (id gocql.UUID, found bool, _ error) {
	const query = `SELECT id FROM system_schema.tables WHERE keyspace_name = ? AND table_name = ?`
	err := s.Each(ctx, query, []any{s.Config.Keyspace, table}, []any{&id}, func() bool {
		found = true
		return false
	})
	return id, found, err
}

// StoredName reads a name as CQL does, which is how JanusGraph's driver takes it.
func StoredName(name string) string {
	if len(name) > 2 && name[0] == '"' {
		return strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
	}
	return strings.ToLower(name)
}

// DerivedID gives a new table an id that follows from another's. Two nodes that are asked at once would each give it a
// random one, and then disagree. This is the same for all, and new in a keyspace that was dropped and made again.
func DerivedID(other gocql.UUID) gocql.UUID {
	sum := sha256.Sum256(other[:])
	copy(other[10:], sum[:])
	return other
}
