package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"jgload/internal/cli/exit"
	"jgload/internal/cli/settings"
	"jgload/internal/cli/terminal"
	"jgload/internal/local"
)

type localFlags struct {
	home    string
	json    bool
	servers local.Options
}

func newLocalCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "local",
		Short: "Run Cassandra and JanusGraph Server on this machine",
	}
	command.AddCommand(
		newLocalStartCommand("up", "Start the servers, and return when both answer",
			"`NAME` of a graph to add to the servers, or to give --set and --unset (default: the first, graph)", local.Up),
		newLocalDownCommand(),
		newLocalStartCommand("reset", "Delete all data and schema, and leave the servers running",
			"`NAME` of the only graph to empty, and to give --set and --unset (default: empty all)", local.Reset),
		newLocalRemoveCommand(),
		newLocalStatusCommand(),
	)
	return command
}

func newLocalStartCommand(verb, short, graphUsage string, start func(context.Context, string, local.Options) error) *cobra.Command {
	var f localFlags
	command := f.newCommand(verb, short, func(command *cobra.Command) error {
		// To reset, no name means every graph, and a script's unset variable must not.
		if command.Flags().Changed("graph") && f.servers.Graph == "" {
			return exit.Usagef("--graph is empty: give a graph's name, or leave the flag out")
		}
		f.servers.Notice = terminal.Notices(command.ErrOrStderr())
		if err := start(command.Context(), f.home, f.servers); err != nil {
			return err
		}
		return f.report(command)
	})
	command.Long = short + `.

The home remembers these flags across down, up and reset.
A server that runs with other values is restarted.`
	command.Flags().StringVar(&f.servers.Graph, "graph", "", graphUsage)
	f.addServerFlags(command.Flags())
	f.addJSONFlag(command.Flags())
	groupFlags(command, "graph set unset open-to home")
	return command
}

func newLocalDownCommand() *cobra.Command {
	var f localFlags
	return f.newCommand("down", "Stop the servers, and keep the data", func(command *cobra.Command) error {
		return local.Down(command.Context(), f.home, terminal.Notices(command.ErrOrStderr()))
	})
}

// newLocalRemoveCommand takes the name as an argument, which no variable or job file can supply unseen.
func newLocalRemoveCommand() *cobra.Command {
	var f localFlags
	command := f.newCommand("remove GRAPH", "Delete a graph that was added", func(command *cobra.Command) error {
		if err := local.Remove(command.Context(), f.home, command.Flags().Arg(0), terminal.Notices(command.ErrOrStderr())); err != nil {
			return err
		}
		return f.report(command)
	})
	command.Args = cobra.ExactArgs(1)
	command.ValidArgsFunction = cobra.NoFileCompletions
	f.addJSONFlag(command.Flags())
	return command
}

func newLocalStatusCommand() *cobra.Command {
	var f localFlags
	command := f.newCommand("status", "Show the servers; exit 1 unless both answer", f.report)
	f.addJSONFlag(command.Flags())
	return command
}

func (f *localFlags) newCommand(verb, short string, run func(*cobra.Command) error) *cobra.Command {
	command := &cobra.Command{
		Use:   verb,
		Short: short,
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			f.home, err = homeOrDefault(f.home)
			if err != nil {
				return err
			}
			return run(command)
		},
	}
	command.Flags().StringVar(&f.home, "home", "", "`DIR` for the servers' jars, data and logs (default: jgload in the user's data folder)")
	settings.MarkPaths(command.Flags(), "home")
	return command
}

// homeOrDefault returns the folder that a value of --home stands for.
func homeOrDefault(home string) (string, error) {
	if home != "" {
		return home, nil
	}
	home, err := local.DefaultHome()
	if err != nil {
		return "", exit.Usage(err)
	}
	return home, nil
}

func (f *localFlags) addJSONFlag(flags *pflag.FlagSet) {
	flags.BoolVar(&f.json, "json", false, "print the status as JSON")
}

func (f *localFlags) addServerFlags(flags *pflag.FlagSet) {
	servers := &f.servers
	stock := local.DefaultPorts
	flags.StringArrayVar(&servers.Set, "set", nil, "a JanusGraph setting as `KEY=VALUE`, such as ids.block-size=1000000; repeats")
	flags.StringArrayVar(&servers.Unset, "unset", nil, "forget the JanusGraph setting with this `KEY`; repeats")
	flags.StringVar(&servers.OpenTo, "open-to", "",
		"`WHO` may connect: owner, accounts for all on this machine, or anyone for web pages too (at first owner)")
	flags.IntVar(&servers.Ports.Gremlin, "gremlin-port", 0, fmt.Sprintf("JanusGraph Server's `PORT` (at first %d)", stock.Gremlin))
	flags.IntVar(&servers.Ports.CQL, "cql-port", 0, fmt.Sprintf("Cassandra's `PORT` for clients (at first %d)", stock.CQL))
	flags.IntVar(&servers.Ports.Storage, "storage-port", 0, fmt.Sprintf("Cassandra's `PORT` for streaming (at first %d)", stock.Storage))
	flags.IntVar(&servers.Ports.JMX, "jmx-port", 0, fmt.Sprintf("Cassandra's `PORT` for nodetool (at first %d)", stock.JMX))
	flags.StringVar(&servers.CassandraHeap, "cassandra-heap", "",
		"heap `SIZE` such as 2g (at first auto: a quarter of the memory, up to 4g)")
	flags.StringVar(&servers.JanusGraphHeap, "janusgraph-heap", "",
		"heap `SIZE` such as 2g (at first auto: a fifth of the memory, up to 3g)")
}

func (f *localFlags) report(command *cobra.Command) error {
	status, err := local.Inspect(command.Context(), f.home)
	if err != nil {
		return err
	}
	if f.json {
		err = printJSON(command, status)
	} else {
		err = printLocalStatus(command.OutOrStdout(), status)
		adviseOnAddress(command.ErrOrStderr(), status)
	}
	if err == nil && !status.Running {
		return exit.Status(exit.Failed)
	}
	return err
}

// adviseOnAddress is for servers on other ports: the next command would go to whatever holds the default one.
func adviseOnAddress(w io.Writer, status local.Status) {
	if status.Running && status.Ports.Gremlin != local.DefaultPorts.Gremlin && os.Getenv("JGLOAD_GREMLIN") == "" {
		fmt.Fprintf(w, "Other commands reach this server only after: export JGLOAD_GREMLIN=%s\n", status.GremlinURL)
	}
}

func printLocalStatus(w io.Writer, status local.Status) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	printServer := func(title string, server local.Server, address string) {
		switch server.State {
		case local.Running:
			fmt.Fprintf(table, "%s\trunning at %s, pid %d\n", title, address, server.PID)
		case local.NotAnswering:
			fmt.Fprintf(table, "%s\tnot answering at %s, pid %d: see %s\n", title, address, server.PID, server.Log)
		case local.Stopped:
			fmt.Fprintf(table, "%s\tstopped: `jgload local up` starts it\n", title)
		}
	}
	printServer("Cassandra", status.Cassandra, fmt.Sprintf("127.0.0.1:%d (JMX %d)", status.Ports.CQL, status.Ports.JMX))
	printServer("JanusGraph Server", status.JanusGraph, status.GremlinURL)
	fmt.Fprintf(table, "Home\t%s\n", status.Home)
	if status.OpenTo != local.OpenToOwner {
		fmt.Fprintf(table, "Open to\t%s: `jgload local up --open-to owner` keeps others out\n", status.OpenTo)
	}
	for _, graph := range status.Graphs {
		fmt.Fprintf(table, "Graph\t%s, in the keyspace %s\n", graph.Name, graph.Keyspace)
		for _, key := range slices.Sorted(maps.Keys(graph.Settings)) {
			fmt.Fprintf(table, "  Setting\t%s=%s\n", key, graph.Settings[key])
		}
	}
	return table.Flush()
}
