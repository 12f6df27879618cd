package direct

import (
	"cmp"
	"fmt"
	"strings"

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
	settings, err := access.ReadGraphConfig(path)
	if err != nil {
		return err
	}
	if backend := settings["storage.backend"]; backend != "" && backend != "cql" && !strings.HasSuffix(backend, ".CQLStoreManager") {
		return fmt.Errorf("%s has storage.backend=%s; jgload writes only to Cassandra (cql)", path, backend)
	}
	if err := applyAccess(settings, with); err != nil {
		return fmt.Errorf("%s has %w", path, err)
	}
	if err := settings.ApplyAddress("storage.", &config.Hosts, &config.Port); err != nil {
		return fmt.Errorf("%s has %w", path, err)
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

// applyAccess takes from the settings what the flags leave open.
func applyAccess(settings access.GraphConfig, with *access.Options) error {
	settings.ApplyLogin("storage.", with)
	const tls = "storage.cql.ssl."
	if !settings.IsOn(tls + "enabled") {
		return nil
	}
	with.TLS = true
	forClient := ""
	if settings.IsOn(tls + "client-authentication-enabled") {
		forClient = "client-authentication-enabled=true"
	}
	return settings.CheckStores(access.Cassandra, tls, forClient, *with)
}
