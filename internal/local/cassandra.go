package local

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gocql/gocql"
)

var systemKeyspaces = []string{"system", "system_auth", "system_distributed", "system_schema", "system_traces"}

func dataDir(home string) string { return filepath.Join(home, "cassandra-data") }

func (s *servers) startCassandra(ctx context.Context) error {
	s.notice("Starting Cassandra")
	launch, err := CassandraLaunch(s.cassandraJars, s.cassandra.confDir(), dataDir(s.home), s.wanted.Ports)
	if err != nil {
		return err
	}
	return s.cassandra.startAndAwait(ctx, s.java, launch, append(heapArgs(s.wanted.CassandraHeap, 25, "4g"), s.cassandraGuard()...))
}

// CassandraLaunch writes a node's configuration to conf, and returns how to start it there.
func CassandraLaunch(jars, conf, data string, ports Ports) (Launch, error) {
	triggers := filepath.Join(data, "triggers")
	if err := os.MkdirAll(triggers, 0o700); err != nil {
		return Launch{}, err
	}
	flags, err := cassandraArgs(jars, conf, data, ports)
	if err != nil {
		return Launch{}, err
	}
	memoryMeter := findJars(jars, "jamm-") // the agent with which Cassandra measures its objects
	if len(memoryMeter) == 0 {
		return Launch{}, fmt.Errorf("%s lacks the jamm jar: delete that folder, and the next start fetches it again", jars)
	}
	flags = append(flags,
		// Memtables outlive many collections, and a heap that shrinks must be faulted in again at the next load.
		"-XX:MaxTenuringThreshold=1", "-XX:MaxHeapFreeRatio=100",
		"-javaagent:"+memoryMeter[0],
		"-Dcassandra-foreground=yes",
		fmt.Sprintf("-Dcassandra.jmx.local.port=%d", ports.JMX),
		"-Dcassandra.triggers_dir="+triggers,
		"-Dcassandra.skip_wait_for_gossip_to_settle=0") // There is no other node to wait for.
	return Launch{flags, []string{"org.apache.cassandra.service.CassandraDaemon"}, "Startup complete"}, nil
}

func cassandraAnswers(ctx context.Context, ports Ports) bool {
	dialer := net.Dialer{Timeout: probeTimeout}
	conn, err := dialer.DialContext(ctx, "tcp", address(ports.CQL))
	if err != nil {
		return false
	}
	conn.Close()
	return true
}

func connectCassandra(ports Ports) (*gocql.Session, error) {
	cluster := gocql.NewCluster("127.0.0.1")
	cluster.Port = ports.CQL
	cluster.ProtoVersion = 4
	cluster.NumConns = 1
	cluster.Timeout = time.Minute
	cluster.Logger = log.New(io.Discard, "", 0)
	session, err := cluster.CreateSession()
	if err != nil {
		return nil, fmt.Errorf("connect to the local Cassandra: %w", err)
	}
	return session, nil
}

// userKeyspaces lists the keyspaces that are not Cassandra's own.
func userKeyspaces(ctx context.Context, session *gocql.Session) ([]string, error) {
	var names []string
	rows := session.Query("SELECT keyspace_name FROM system_schema.keyspaces").WithContext(ctx).Iter()
	for name := ""; rows.Scan(&name); {
		if !slices.Contains(systemKeyspaces, name) {
			names = append(names, name)
		}
	}
	return names, rows.Close()
}

func keyspaceExists(ctx context.Context, ports Ports, keyspace string) (bool, error) {
	session, err := connectCassandra(ports)
	if err != nil {
		return false, err
	}
	defer session.Close()
	names, err := userKeyspaces(ctx, session)
	return slices.Contains(names, keyspace), err
}

// dropKeyspaces drops the named keyspaces, or else all that are not Cassandra's own.
func dropKeyspaces(ctx context.Context, ports Ports, names ...string) error {
	session, err := connectCassandra(ports)
	if err != nil {
		return err
	}
	defer session.Close()
	if len(names) == 0 {
		names, err = userKeyspaces(ctx, session)
		if err != nil {
			return err
		}
	}
	for _, name := range names {
		// Cassandra allows only letters, digits and underscores in the name.
		if err := session.Query(`DROP KEYSPACE IF EXISTS "` + name + `"`).WithContext(ctx).Exec(); err != nil {
			return fmt.Errorf("drop keyspace %s: %w", name, err)
		}
	}
	return nil
}
