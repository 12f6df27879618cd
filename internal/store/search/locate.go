package search

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jgload/internal/client/access"
	"jgload/internal/client/search"
	"jgload/internal/store"
	"jgload/internal/work"
)

// Address is what the user says of the search server. All of it is optional.
type Address struct {
	URLs        []string
	GraphConfig string // a JanusGraph properties file
	Access      access.Options
}

// None stands in place of the URLs.
const None = "none"

// IsNone reports whether the user leaves the search server to JanusGraph.
func (a Address) IsNone() bool { return slices.Equal(a.URLs, []string{None}) }

// Check refuses URLs that no server could be reached by.
func (a Address) Check() error {
	if _, err := search.ParseAddresses(a.URLs, search.DefaultPort, false); err != nil {
		return work.Refuse("--search %v", err)
	}
	if slices.Contains(a.URLs, None) && !a.IsNone() {
		return work.Refuse("--search takes either none or addresses")
	}
	return nil
}

// locate returns where a backend's server is: as the flags say, or else the properties file, or else JanusGraph.
func locate(backend string, known store.SearchBackend, given Address) (config search.Config, err error) {
	config.Access = given.Access
	if given.GraphConfig != "" {
		if err := applyFile(given.GraphConfig, backend, &known, &config.Access); err != nil {
			return config, work.Refuse("--graph-config: %v", err)
		}
	}
	origin := "index." + backend + ".hostname"
	if len(given.URLs) > 0 {
		origin = "--search"
		known.Hosts = given.URLs
	}
	config.URLs, err = search.ParseAddresses(known.Hosts, cmp.Or(known.Port, search.DefaultPort), known.TLS || access.UsesTLS(config.Access))
	if err != nil {
		return config, work.Refuse("%s %v", origin, err)
	}
	if len(config.URLs) == 0 {
		return config, work.Refuse("%s names no host; give the search server with --search", origin)
	}
	return config, nil
}

// addressOf says where JanusGraph finds a backend's server.
func addressOf(backend string, known store.SearchBackend) string {
	hosts := slices.Clone(known.Hosts)
	for i, host := range hosts {
		if !strings.Contains(host, ":") {
			hosts[i] = fmt.Sprintf("%s:%d", host, cmp.Or(known.Port, search.DefaultPort))
		}
	}
	return fmt.Sprintf("index.%s is at %s", backend, strings.Join(hosts, ","))
}

func applyFile(path, backend string, known *store.SearchBackend, with *access.Options) error {
	settings, err := access.ReadGraphConfig(path)
	if err != nil {
		return err
	}
	prefix := "index." + backend + "."
	if err := settings.ApplyAddress(prefix, &known.Hosts, &known.Port); err != nil {
		return fmt.Errorf("%s has %w", path, err)
	}
	if login := prefix + "elasticsearch.http.auth."; strings.EqualFold(settings[login+"type"], "basic") {
		settings.ApplyLogin(login+"basic.", with)
	}
	tls := prefix + "elasticsearch.ssl."
	if !settings.IsOn(tls + "enabled") {
		return nil
	}
	known.TLS = true
	forClient := ""
	if settings[tls+"keystore.location"] != "" {
		forClient = "keystore.location, a Java store"
	}
	if err := settings.CheckStores(access.Search, tls, forClient, *with); err != nil {
		return fmt.Errorf("%s has %w", path, err)
	}
	return nil
}
