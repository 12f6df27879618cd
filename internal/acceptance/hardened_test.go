//go:build long

package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"jgload/internal/client/groovy"
	"jgload/internal/testing/testservers"
)

// The node knows clients by their certificate, or else by a password. It has guardrails, which hold for all but superusers.
func TestAHardenedCassandra(t *testing.T) {
	const identity, password = "spiffe://example.org/loader", testservers.StorePassword
	a := testservers.NewAuthority(t, "IP:127.0.0.1,URI:"+identity)
	ring := testservers.StartCassandra(t, testservers.CassandraOptions{YAML: map[string]any{
		"authenticator": map[string]any{
			"class_name": "org.apache.cassandra.auth.MutualTlsWithPasswordFallbackAuthenticator",
			"parameters": map[string]any{"validator_class_name": "org.apache.cassandra.auth.SpiffeCertificateValidator"},
		},
		"client_encryption_options": map[string]any{
			"enabled": true, "optional": true, "require_client_auth": true,
			"keystore": a.KeyStore, "keystore_password": password, "truststore": a.TrustStore, "truststore_password": password,
		},
		"in_select_cartesian_product_fail_threshold": 2,
		"partition_keys_in_select_fail_threshold":    3,
		// One node cannot show that a quorum of all replicas misses a local one, so it refuses to be asked for that.
		"read_consistency_levels_disallowed":  []string{"QUORUM"},
		"write_consistency_levels_disallowed": []string{"QUORUM"},
	}})
	settings := ring.GraphSettings("storage.username=cassandra", "storage.password=cassandra",
		"storage.cql.replication-strategy-class=NetworkTopologyStrategy", "storage.cql.replication-strategy-options=datacenter1,1",
		"storage.cql.only-use-local-consistency-for-system-operations=true")
	g := ownGraphOf(t, testservers.StartJanusGraph(t, testservers.JanusGraphOptions{Settings: settings}))
	g.Query(t, groovy.Store+"statements.each { jgloadStore.session.execute(it) }; []", map[string]any{"statements": []string{
		"CREATE ROLE loader WITH LOGIN = true AND PASSWORD = 'secret'", "ADD IDENTITY '" + identity + "' TO ROLE 'loader'",
	}})
	g.applySchema(chainSchema)

	byPassword := []string{"--cassandra-user", "loader", "--cassandra-password-file", g.file("password", "secret")}
	byCertificate := []string{"--cassandra-ca", a.CA, "--cassandra-cert", a.Cert, "--cassandra-key", a.Key}
	g.load(2, g.writeChain(0, 30, 9)...).says("--cassandra-user")
	var want []string
	for i, flags := range [][]string{with(byCQL, byPassword...), with(byCQL, byCertificate...), with(byStream, byCertificate...)} {
		g.load(0, with(g.writeChain(30*i, 30, 9), flags...)...)
		want = append(want, chain(30*i, 30, 9)...)
		g.holds(want...)
	}

	rows := []string{"~id,~label,name"}
	for i := range 90 {
		rows = append(rows, fmt.Sprint(i, ",item,new"))
	}
	g.load(0, with(with(updating, byCertificate...), g.file("v.csv", rows...))...)
	for i, element := range want {
		if vertex, _, ok := strings.Cut(element, " name="); ok {
			want[i] = vertex + " name=new"
		}
	}
	g.holds(want...)
	g.verifies(byCertificate...)
}

// Nothing that CQL shows says that the storage port wants TLS.
func TestInternodeEncryptionAlone(t *testing.T) {
	const password = testservers.StorePassword
	a := testservers.NewAuthority(t, "IP:127.0.0.1")
	ring := testservers.StartCassandra(t, testservers.CassandraOptions{Version: "4.1.10", YAML: map[string]any{
		"server_encryption_options": map[string]any{
			"internode_encryption": "all", "optional": false, "require_client_auth": true,
			"keystore": a.KeyStore, "keystore_password": password, "truststore": a.TrustStore, "truststore_password": password,
		},
	}})
	g := newGraph(t, ring.GraphSettings()...)
	input := func(name string) []string {
		rows := []string{"~id,text"}
		for i := range 30 {
			rows = append(rows, fmt.Sprint(name, i, ",", strings.Repeat("x", 10_000)))
		}
		return []string{g.file(name+".csv", rows...)}
	}
	g.load(0, input("a")...).says("engine: cql", "takes no stream", "--stream-tls")
	g.load(0, with(input("b"), "--stream-ca", a.CA, "--stream-cert", a.Cert, "--stream-key", a.Key)...).says("delivery: stream")
	g.answers("g.V().values('text').count()", "60")
}
