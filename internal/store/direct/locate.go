package direct

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/magiconair/properties"

	"jgload/internal/client/access"
	"jgload/internal/client/cassandra"
	"jgload/internal/store"
	"jgload/internal/work"
)

// Address is what the user says of where the graph is stored. All of it is optional.
type Address struct {
	Hosts       []string
	Keyspace    string
	GraphConfig string // a JanusGraph properties file
	Access      access.Options
}

const defaultPort = 9042

// Locate returns where the graph is stored: as the flags say, or else the properties file, or else the server.
func Locate(g *store.Info, given Address, notice func(string)) (config cassandra.Config, err error) {
	config = cassandra.Config{Hosts: g.Hosts, Port: cmp.Or(g.Port, defaultPort), Keyspace: g.Keyspace, LocalPeers: g.LocalLevels}
	if given.GraphConfig != "" {
		if err := applyFile(g, given.GraphConfig, &config, &given.Access, notice); err != nil {
			return config, work.Refuse("--graph-config: %v", err)
		}
	}
	if len(given.Hosts) > 0 {
		config.Hosts = given.Hosts
	}
	if given.Keyspace != "" {
		config.Keyspace = cassandra.StoredName(given.Keyspace)
	}
	config.Access, err = access.Cassandra.Load(given.Access)
	return config, err
}

func applyFile(g *store.Info, path string, config *cassandra.Config, with *access.Options, notice func(string)) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := (&properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}).LoadBytes(bytes.TrimPrefix(text, []byte("\ufeff")))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	settings := map[string]string{}
	for key, value := range file.Map() {
		settings[key] = strings.TrimSpace(value)
	}

	if backend := settings["storage.backend"]; backend != "" && backend != "cql" && !strings.HasSuffix(backend, ".CQLStoreManager") {
		return fmt.Errorf("%s has storage.backend=%s; jgload writes only to Cassandra (cql)", path, backend)
	}
	if err := applyAccess(settings, with); err != nil {
		return fmt.Errorf("%s has %w", path, err)
	}
	if hosts := settings["storage.hostname"]; hosts != "" {
		config.Hosts = strings.FieldsFunc(hosts, func(r rune) bool { return r == ',' || r == ' ' })
	}
	if port := settings["storage.port"]; port != "" {
		config.Port, err = strconv.Atoi(port)
		if err != nil {
			return fmt.Errorf("%s has storage.port=%s; expected a number", path, port)
		}
	}
	config.Keyspace = cmp.Or(cassandra.StoredName(cmp.Or(settings["storage.cql.keyspace"], settings["graph.graphname"])), config.Keyspace)

	for _, stored := range []struct {
		name  string
		value any
	}{
		{"ids.block-size", g.Settings.BlockSize},
		{"ids.authority.wait-time", g.Settings.WaitMillis},
		{"ids.store-name", g.Settings.IDTable},
		{"ids.authority.conflict-avoidance-tag-bits", g.Settings.TagBits},
		{"cluster.max-partitions", g.Settings.MaxPartitions},
		{"graph.timestamps", g.Settings.TimeUnit},
	} {
		if given := settings[stored.name]; given != "" && !strings.EqualFold(given, fmt.Sprint(stored.value)) {
			notice(fmt.Sprintf("%s has %s=%s, but the graph has stored %v, which is used", path, stored.name, given, stored.value))
		}
	}
	return nil
}

// applyAccess takes from the settings what the flags leave open. The file's password goes only with the file's user.
func applyAccess(settings map[string]string, with *access.Options) error {
	user := settings["storage.username"]
	with.User = cmp.Or(with.User, user)
	if with.User == user && user != "" {
		with.Password = cmp.Or(with.Password, settings["storage.password"])
	}
	isOn := func(name string) bool { return strings.EqualFold(settings[name], "true") }
	if !isOn("storage.cql.ssl.enabled") {
		return nil
	}
	with.TLS = true
	switch {
	case settings["storage.cql.ssl.truststore.location"] != "" && with.CAFile == "":
		return errors.New("storage.cql.ssl.truststore.location, a Java store; give its certificates as PEM with --cassandra-ca")
	case isOn("storage.cql.ssl.client-authentication-enabled") && with.CertFile == "":
		return errors.New("storage.cql.ssl.client-authentication-enabled=true; " +
			"give the certificate and key as PEM with --cassandra-cert and --cassandra-key")
	}
	return nil
}
