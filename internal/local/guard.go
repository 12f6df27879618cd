package local

import (
	"fmt"
	"os"
)

// The servers have no login, and run whatever code they are sent. The guard is the part of the plugin that turns away
// other accounts and web pages. It judges a connection as it opens, and stays out of the way of its data.

// The values of Options.OpenTo.
const (
	OpenToOwner    = "owner"    // the account that started the servers, and root
	OpenToAccounts = "accounts" // every account on the machine
	OpenToAnyone   = "anyone"   // web pages too
)

func (s *servers) ownerFlags() []string {
	if s.wanted.OpenTo != OpenToOwner {
		return nil
	}
	return []string{fmt.Sprintf("-Djgload.owner=%d", os.Geteuid())}
}

// cassandraGuard returns the JVM flags that put the guard into Cassandra.
func (s *servers) cassandraGuard() []string {
	if s.wanted.OpenTo == OpenToAnyone {
		return nil
	}
	return append(s.ownerFlags(), "--add-opens=java.base/javax.net=ALL-UNNAMED", "-javaagent:"+s.pluginJar)
}

// channelizer returns the class that takes JanusGraph Server's connections.
func (s *servers) channelizer() string {
	if s.wanted.OpenTo == OpenToAnyone {
		return "jgload.Channelizer"
	}
	return "jgload.GremlinGuard"
}
