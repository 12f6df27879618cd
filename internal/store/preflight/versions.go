package preflight

import (
	"slices"
	"strings"

	"jgload/internal/work"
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
	return work.Refuse("%s is %s %s; jgload writes the stored format itself, and does so only for the releases that it is tested on: %s",
		what, product, version, strings.Join(series, ", "))
}
