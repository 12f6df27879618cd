package search

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"jgload/internal/client/access"
)

// DefaultPort is that of Elasticsearch and OpenSearch.
const DefaultPort = 9200

// ParseAddresses reads URLs, and hosts with or without a port. The port and the choice of TLS are for those that are no URLs.
func ParseAddresses(addresses []string, port int, withTLS bool) (urls []*url.URL, _ error) {
	// This goes first, since a password with a comma is spread over several of them.
	if slices.ContainsFunc(addresses, func(address string) bool { return strings.Contains(address, "@") }) {
		return nil, fmt.Errorf("must not hold a login, which others could see; give --search-user, "+
			"and the password with --search-password-file or %s", access.Search.PasswordVariable())
	}
	for _, address := range addresses {
		u, err := parseAddress(strings.TrimSpace(address), port, withTLS)
		if err != nil {
			shown, _, _ := strings.Cut(address, "?") // what follows may be a token
			return nil, fmt.Errorf("has %q; expected HOST, HOST:PORT, or a URL that starts with http:// or https:// and has no query", shown)
		}
		urls = append(urls, u)
	}
	return urls, nil
}

func parseAddress(address string, port int, withTLS bool) (*url.URL, error) {
	isURL := strings.Contains(address, "://")
	if !isURL {
		if ip, err := netip.ParseAddr(address); err == nil && ip.Is6() {
			address = "[" + address + "]"
		}
		scheme := "http://"
		if withTLS {
			scheme = "https://"
		}
		address = scheme + address
	}
	u, err := url.Parse(strings.TrimRight(address, "/"))
	if err != nil {
		return nil, err
	}
	if u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || strings.ContainsAny(address, "?#") {
		return nil, errors.New("no address of a server")
	}
	if u.Port() != "" {
		_, err = strconv.ParseUint(u.Port(), 10, 16)
	} else if !isURL {
		u.Host = net.JoinHostPort(u.Hostname(), strconv.Itoa(port))
	}
	return u, err
}
