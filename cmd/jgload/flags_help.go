package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"jgload/internal/cli/terminal"
)

// The titles of a help's first section, and of the last, which has the flags that are in no group.
const mainFlags, otherFlags = "Main flags", "Other flags"

// flagGroups is the order of every long help, after the verb's main flags. A flag goes in the first group that names it.
var flagGroups = []struct{ title, flags string }{
	{"Input", "points adjacency edge-list vertex-list nodes relationships mysql"},
	{"The credit model", "vertices edges degrees keys shape"},
	{"The rmat model", "scale edge-factor weights simple"},
	{"Position and snapshots", "start resnapshot replaces name"},
	{"Differences and repairs", "allow-extra list save-to"},
	{"A part of the graph", "label kind from hops"},
	{"Labels and properties", "schema no-infer key label-column columns edge-columns vertex-label edge-label undirected rename"},
	{"Reading values", "types lossy delimiter quote backslash-escapes encoding null decimal-comma date-format time-zone trust-pipes"},
	{"Reading neo4j-admin's files", `id-type composite-ids array-delimiter ignore-extra-columns ignore-empty-strings
		trim-strings skip-bad-relationships skip-duplicate-nodes`},
	{"Bad records", "max-errors rejects on-missing-vertex on-duplicate-vertex"},
	{"A graph that has data", "on-existing-vertex on-existing-edge on-empty edge-key rescan"},
	{"What is in the way", "with-constraints ignore-sync timeout force-close-instance"},
	{"Speed and resources", "workers memory temp-dir scan rate shard"},
	{"Engine and delivery", "engine reindex consistency deliver sstable-dir cassandra-home import-group jmx"},
	{"Finding the graph", "gremlin graph cassandra keyspace search graph-config server-only retry-for"},
	{"Logins and TLS", `gremlin-user gremlin-password-file gremlin-ca gremlin-cert gremlin-key gremlin-verify
		cassandra-user cassandra-password-file cassandra-tls cassandra-ca cassandra-cert cassandra-key cassandra-verify
		stream-tls stream-ca stream-cert stream-key stream-verify jmx-user jmx-password-file
		search-user search-password-file search-tls search-ca search-cert search-key search-verify`},
	{"Ports and heaps", "gremlin-port cql-port storage-port jmx-port cassandra-heap janusgraph-heap"},
	{"Output", "table json csv keep-formulas verbose report metrics"},
	{"General", "yes job help"},
}

// groupFlags is for a verb with more flags than a screen holds. Its help starts with those that a newcomer needs.
func groupFlags(verb *cobra.Command, main string) {
	verb.Annotations = map[string]string{mainFlags: main}
	verb.SetHelpFunc(printHelp)
}

func isGrouped(verb *cobra.Command) bool { return verb.Annotations[mainFlags] != "" }

// helpSection is the flags that a verb has of one group.
type helpSection struct {
	Title string
	Flags []*pflag.Flag
}

// helpSections returns each flag that a verb shows, once. No section is empty.
func helpSections(verb *cobra.Command) []helpSection {
	var all []string
	left := map[string]*pflag.Flag{}
	note := func(flag *pflag.Flag) {
		if !flag.Hidden {
			all = append(all, flag.Name)
			left[flag.Name] = flag
		}
	}
	verb.LocalFlags().VisitAll(note)
	verb.InheritedFlags().VisitAll(note)

	var sections []helpSection
	add := func(title string, names []string) {
		section := helpSection{Title: title}
		for _, name := range names {
			if flag, ok := left[name]; ok {
				section.Flags = append(section.Flags, flag)
				delete(left, name)
			}
		}
		if len(section.Flags) > 0 {
			sections = append(sections, section)
		}
	}
	if isGrouped(verb) {
		add(mainFlags, strings.Fields(verb.Annotations[mainFlags]))
		for _, group := range flagGroups {
			add(group.title, strings.Fields(group.flags))
		}
	}
	add(otherFlags, all)
	return sections
}

// printHelp writes a verb's help, in the form of cobra's but for the groups. It wraps the flags' lines to fit a terminal.
func printHelp(verb *cobra.Command, _ []string) {
	out := verb.OutOrStdout()
	fmt.Fprintf(out, "%s\n\nUsage:\n  %s\n", cmp.Or(verb.Long, verb.Short), verb.UseLine())
	if verb.HasExample() {
		fmt.Fprintf(out, "\nExamples:\n%s\n", verb.Example)
	}
	for _, section := range helpSections(verb) {
		flags := pflag.NewFlagSet(section.Title, pflag.ContinueOnError)
		flags.SortFlags = false
		for _, flag := range section.Flags {
			flags.AddFlag(flag)
		}
		fmt.Fprintf(out, "\n%s:\n%s", section.Title, flags.FlagUsagesWrapped(terminal.Width(out)))
	}
}
