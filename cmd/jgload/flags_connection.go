package main

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"jgload/internal/cli/settings"
	"jgload/internal/client/access"
	"jgload/internal/retry"
	"jgload/loader"
	"jgload/schema"
)

// serverFlags name a graph on a JanusGraph Server.
type serverFlags struct {
	url, graph string
	access     accessFlags
}

func (f *serverFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.url, "gremlin", "ws://127.0.0.1:8182/gremlin", "`URL` of JanusGraph Server; wss:// for TLS")
	flags.StringVar(&f.graph, "graph", "graph", "`NAME` of the graph on the server")
	f.access.addLogin(flags, access.Gremlin, "JanusGraph Server")
	f.access.addCertificates(flags, access.Gremlin, "the system's")
}

func (f *serverFlags) openSchema(ctx context.Context) (*schema.Graph, error) {
	return schema.ConnectWith(ctx, f.url, f.graph, f.access.options())
}

// connectionFlags name a graph, and where it is stored if the server is not to be asked.
type connectionFlags struct {
	given            loader.Connection // less what the fields below hold
	searchURLs       []string
	server           serverFlags
	cql, stream, jmx accessFlags
	search           accessFlags
}

func (f *connectionFlags) add(flags *pflag.FlagSet) {
	c := &f.given
	f.server.add(flags)
	flags.StringSliceVar(&c.Cassandra, "cassandra", nil, "Cassandra's `HOSTS`, each HOST or HOST:PORT (default: ask the server)")
	flags.StringVar(&c.Keyspace, "keyspace", "", "the graph's keyspace `NAME` (default: ask the server)")
	flags.StringVar(&c.GraphConfig, "graph-config", "", "JanusGraph properties `FILE` that gives the hosts, the keyspace and a login")
	settings.MarkPaths(flags, "graph-config")
	flags.BoolVar(&c.ServerOnly, "server-only", false, "reach the graph through JanusGraph Server alone, as --engine gremlin does")
	flags.DurationVar(&c.RetryFor, "retry-for", retry.DefaultLimit,
		"longest `TIME` to wait for a Cassandra node or a search server that is busy or away")
	f.cql.addLogin(flags, access.Cassandra, "Cassandra")
	flags.BoolVar(&f.cql.given.TLS, "cassandra-tls", false, "encrypt CQL, as any of the next four flags does too")
	f.cql.addCertificates(flags, access.Cassandra, "the system's")
	flags.StringVar(&c.Scan, "scan", "auto", "`WAY` to read the whole graph: sstable, cql, or auto for the faster one that can be had")
	settings.MarkChoices(flags, "scan", "auto", "sstable", "cql")
	flags.BoolVar(&f.stream.given.TLS, "stream-tls", false,
		"encrypt streaming, for a cluster with internode encryption; by default with the --cassandra-* files")
	f.stream.addCertificates(flags, access.Stream, "--cassandra-ca")
}

// addForWriting is add for a verb that writes data.
func (f *connectionFlags) addForWriting(flags *pflag.FlagSet) {
	f.add(flags)
	flags.StringVar(&f.given.Consistency, "consistency", "", "Cassandra's consistency `LEVEL` for the data that the cql engine writes "+
		"(default QUORUM, or EACH_QUORUM if the server uses LOCAL levels)")
	f.jmx.addLogin(flags, access.JMX, "JMX, for import")
	f.addSearch(flags)
}

func (f *connectionFlags) addSearch(flags *pflag.FlagSet) {
	// The error of a StringSlice would quote a URL that has a password.
	flags.StringArrayVar(&f.searchURLs, "search", nil,
		"`URLS` of the mixed indexes' Elasticsearch or OpenSearch, or none to leave it to JanusGraph (default: ask the server)")
	f.search.addLogin(flags, access.Search, "the search server")
	flags.BoolVar(&f.search.given.TLS, "search-tls", false, "encrypt the link to the search server, as any of the next four flags does too")
	f.search.addCertificates(flags, access.Search, "the system's")
}

func (f *connectionFlags) options() loader.Connection {
	c := f.given
	c.GremlinURL = f.server.url
	c.Graph = f.server.graph
	c.GremlinAccess = f.server.access.options()
	c.CassandraAccess = f.cql.options()
	c.StreamAccess = f.stream.options()
	c.JMXAccess = f.jmx.options()
	for _, list := range f.searchURLs {
		c.Search = append(c.Search, strings.Split(list, ",")...)
	}
	c.SearchAccess = f.search.options()
	return c
}

// accessFlags are the login and certificates of one link. No flag takes a password, since command lines are public.
type accessFlags struct {
	given    access.Options
	variable string // holds the password, if no file does
}

func (f *accessFlags) addLogin(flags *pflag.FlagSet, link access.Link, server string) {
	f.variable = link.PasswordVariable()
	file := string(link) + "-password-file"
	flags.StringVar(&f.given.User, string(link)+"-user", "", "`NAME` to log in to "+server)
	flags.Func(file, "`FILE` with that user's password (default: the variable "+f.variable+")", func(path string) (err error) {
		f.given.Password, err = access.ReadPassword(path)
		return err
	})
	settings.MarkPaths(flags, file)
}

func (f *accessFlags) addCertificates(flags *pflag.FlagSet, link access.Link, defaultCA string) {
	prefix := string(link) + "-"
	flags.StringVar(&f.given.CAFile, prefix+"ca", "", "PEM `FILE` with the CAs to trust (default: "+defaultCA+")")
	flags.StringVar(&f.given.CertFile, prefix+"cert", "", "PEM `FILE` with a client certificate")
	flags.StringVar(&f.given.KeyFile, prefix+"key", "", "PEM `FILE` with its key, if that is apart")
	flags.StringVar(&f.given.Verify, prefix+"verify", "",
		"`CHECK` of the server's certificate: full, or ca to accept any host name (default full)")
	settings.MarkPaths(flags, prefix+"ca", prefix+"cert", prefix+"key")
}

func (f *accessFlags) options() access.Options {
	options := f.given
	options.Password = cmp.Or(options.Password, os.Getenv(f.variable))
	return options
}
