package store

import (
	"slices"
	"strings"
)

// The release series on which the version matrix of internal/acceptance passes. docs/versions.md lists them too.
var (
	janusGraphSeries = []string{"0.6", "1.0", "1.1"}
	cassandraSeries  = []string{"4.0", "4.1", "5.0"}
)

func isAmong(version string, series []string) bool {
	return slices.ContainsFunc(series, func(s string) bool { return strings.HasPrefix(version, s+".") })
}

func untested(what, product, version string, series []string) error {
	return RefuseUncovered("%s is %s %s; jgload writes the stored format itself, "+
		"and does so only for the releases that it is tested on: %s",
		what, product, version, strings.Join(series, ", "))
}

// CheckCassandra refuses a release of Cassandra that the direct engines do not cover.
func CheckCassandra(release string) error {
	if !isAmong(release, cassandraSeries) {
		return untested("the storage backend", "Cassandra", release, cassandraSeries)
	}
	return nil
}
