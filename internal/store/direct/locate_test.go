package direct_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jgload/internal/client/access"
	"jgload/internal/client/cassandra"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/internal/store/direct"
	"jgload/internal/work"
)

func locate(t *testing.T, given direct.Address, file string) (config cassandra.Config, notices []string, err error) {
	if file != "" {
		given.GraphConfig = filepath.Join(t.TempDir(), "graph.properties")
		if err := os.WriteFile(given.GraphConfig, []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	g := store.Info{Hosts: []string{"server"}, Keyspace: "servers", Settings: janus.Settings{BlockSize: 10000, TimeUnit: "MICRO"}}
	config, err = direct.Locate(&g, given, func(text string) { notices = append(notices, text) })
	return config, notices, err
}

func wantRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if _, ok := errors.AsType[*work.Refusal](err); !ok || !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v, want a refusal with %q", err, want)
	}
}

func TestLocate(t *testing.T) {
	const settings = "storage.hostname = a, b\r\n! a remark\r\n\r\nstorage.port: 9142 \r\n#storage.backend=hbase\r\n" +
		"storage.cql.keyspace=Files\r\nstorage.username=ann\r\nstorage.password=p${x}#1\r\n"
	fromFile := cassandra.Config{Hosts: []string{"a", "b"}, Port: 9142, Keyspace: "files", Access: access.Credentials{User: "ann", Password: "p${x}#1"}}
	fromFlags := fromFile
	fromFlags.Hosts, fromFlags.Keyspace = []string{"c"}, "Flags"
	for _, test := range []struct {
		name, file string
		given      direct.Address
		want       cassandra.Config
	}{
		{"the server", "", direct.Address{}, cassandra.Config{Hosts: []string{"server"}, Port: 9042, Keyspace: "servers"}},
		{"a BOM before a setting", "\ufeff" + settings, direct.Address{}, fromFile},
		{"a BOM before a comment", "\ufeff# from C:\\users\\ann\\\r\n" + settings, direct.Address{}, fromFile},
		{"flags win", settings, direct.Address{Hosts: []string{"c"}, Keyspace: `"Flags"`}, fromFlags},
	} {
		got, notices, err := locate(t, test.given, test.file)
		if diff := cmp.Diff(test.want, got); err != nil || len(notices) > 0 || diff != "" {
			t.Errorf("%s: error %v, notices %q (-want +got):\n%s", test.name, err, notices, diff)
		}
	}
}

func TestLocateTellsOfSettingsThatTheGraphOverrules(t *testing.T) {
	_, notices, err := locate(t, direct.Address{}, "ids.block-size=5\ngraph.timestamps=micro\n")
	if err != nil || len(notices) != 1 || !strings.Contains(notices[0], "ids.block-size=5, but the graph has stored 10000") {
		t.Errorf("error %v, notices %q", err, notices)
	}
}

func TestLocateRefusesWithoutShowingThePassword(t *testing.T) {
	for line, want := range map[string]string{
		"storage.backend=hbase": "only to Cassandra", "storage.port=x": "expected a number",
		`storage.password=secret\uZZ`: "graph.properties",
		"storage.cql.ssl.enabled=TRUE\nstorage.cql.ssl.truststore.location=t.jks":          "--cassandra-ca",
		"storage.cql.ssl.enabled=true\nstorage.cql.ssl.client-authentication-enabled=true": "--cassandra-cert",
	} {
		_, _, err := locate(t, direct.Address{}, "storage.password=secret\n"+line)
		if wantRefusal(t, err, want); err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("the error shows the password: %v", err)
		}
	}
}

func TestLocateJoinsTheLoginsOfFileAndFlags(t *testing.T) {
	const file = "storage.username=ann\nstorage.password=hers\nstorage.cql.ssl.enabled=true\n"
	for given, want := range map[access.Options]string{
		{}: "ann hers", {User: "ann"}: "ann hers", {Password: "new"}: "ann new", {User: "bob", Password: "his"}: "bob his",
	} {
		config, _, err := locate(t, direct.Address{Access: given}, file)
		if got := config.Access; err != nil || got.User+" "+got.Password != want || got.TLS == nil || got.TLS.AnyHost {
			t.Errorf("%+v gives %+v (%v), want %s over verified TLS", given, got, err, want)
		}
	}
	_, _, err := locate(t, direct.Address{Access: access.Options{User: "bob"}}, file)
	if err == nil || !strings.Contains(err.Error(), "JGLOAD_CASSANDRA_PASSWORD") {
		t.Errorf("another user got the file's password: %v", err)
	}
}
