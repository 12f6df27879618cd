package main

import (
	"github.com/spf13/cobra"

	"jgload/internal/cli/help"
)

// flagGroups is the order of every long help, after the verb's main flags.
var flagGroups = []help.Group{
	{Title: "Input", Flags: "points adjacency edge-list vertex-list nodes relationships mysql"},
	{Title: "Position and snapshots", Flags: "start resnapshot replaces name"},
	{Title: "Labels and properties", Flags: "schema no-infer key columns edge-columns vertex-label edge-label undirected rename"},
	{Title: "Reading values", Flags: "delimiter quote backslash-escapes encoding null decimal-comma date-format time-zone trust-pipes"},
	{Title: "Reading neo4j-admin's files", Flags: `id-type composite-ids array-delimiter ignore-extra-columns ignore-empty-strings
		trim-strings skip-bad-relationships skip-duplicate-nodes`},
	{Title: "Bad records", Flags: "max-errors rejects on-missing-vertex on-duplicate-vertex"},
	{Title: "A graph that has data", Flags: "on-existing-vertex on-existing-edge edge-key rescan"},
	{Title: "Speed and resources", Flags: "workers memory temp-dir rate shard"},
	{Title: "Engine and delivery", Flags: "engine reindex consistency deliver sstable-dir cassandra-home import-group jmx"},
	{Title: "Finding the graph", Flags: "gremlin graph cassandra keyspace graph-config server-only retry-for"},
	{Title: "Logins and TLS", Flags: `gremlin-user gremlin-password-file gremlin-ca gremlin-cert gremlin-key gremlin-verify
		cassandra-user cassandra-password-file cassandra-tls cassandra-ca cassandra-cert cassandra-key cassandra-verify
		stream-tls stream-ca stream-cert stream-key stream-verify jmx-user jmx-password-file`},
	{Title: "Output", Flags: "table json csv keep-formulas verbose report metrics"},
	{Title: "General", Flags: "job help"},
}

// groupFlags is for a verb with more flags than a screen holds. Its help starts with those that a newcomer needs.
func groupFlags(verb *cobra.Command, main string) {
	help.SetGroups(verb, append([]help.Group{{Title: help.Main, Flags: main}}, flagGroups...)...)
}
