package main

import "github.com/spf13/pflag"

// addJobFlags adds all the flags of load. A verb that needs fewer takes the groups that concern it.
func (o *loadOptions) addJobFlags(flags *pflag.FlagSet) {
	flags.SortFlags = false
	o.addInputFlags(flags)
	o.addRunFlags(flags)
}

func (o *loadOptions) addRunFlags(flags *pflag.FlagSet) {
	o.addRejectFlags(flags)
	o.addPolicyFlags(flags)
	o.addEngineFlags(flags)
	o.addResourceFlags(flags)
	o.addShareFlags(flags)
	o.addTargetFlags(flags)
	flags.StringVar(&o.ReportFile, "report", "", "write a page on the job's schema, speed, largest rows and bad records to `FILE.html`; costs three passes over the edges")
	flags.MarkHidden("report") // verbs that take load's flags ignore it
	markPaths(flags, "report")
	o.addOutputFlags(flags)
}

func (o *loadOptions) addRejectFlags(flags *pflag.FlagSet) {
	flags.Int64Var(&o.MaxErrors, "max-errors", 0, "with more than `N` bad records nothing is written; -1 for no limit")
	flags.StringVar(&o.RejectsFile, "rejects", "", "JSON Lines `FILE` for the bad records (default: in the job's folder under JGLOAD_HOME)")
	markPaths(flags, "rejects")
}

func (o *loadOptions) addPolicyFlags(flags *pflag.FlagSet) {
	flags.StringVar((*string)(&o.OnMissingVertex), "on-missing-vertex", "reject", "`POLICY` for an edge to an unknown key: reject, skip or create")
	flags.StringVar((*string)(&o.OnDuplicateVertex), "on-duplicate-vertex", "", "`POLICY` for a key that repeats: reject, first or merge (default reject; merge for Neptune CSV and mappings)")
	flags.StringVar((*string)(&o.OnExistingVertex), "on-existing-vertex", "",
		"`POLICY` for a key that the graph has: keep, update or reject (default: a record that differs from the vertex is bad)")
	flags.StringVar((*string)(&o.OnExistingEdge), "on-existing-edge", "",
		"`POLICY` for the source, label and target of a stored edge: add, keep or update (default: stop before writing)")
	flags.StringVar(&o.EdgeKey, "edge-key", "", "`PROPERTY` that tells apart edges with the same source, label and target, for keep and update")
	flags.BoolVar(&o.Rescan, "rescan", false, "find stored vertices by scanning the graph, even where the key index or the ledger would be quicker")
	flags.BoolVar(&o.DryRun, "dry-run", false, "check everything, list each kind of problem, and change nothing; with --schema it needs no server")
}

func (o *loadOptions) addEngineFlags(flags *pflag.FlagSet) {
	flags.StringVar((*string)(&o.Engine), "engine", "auto", "`ENGINE`: auto, sstable (fastest; needs Java), cql, or gremlin (any backend and schema)")
	flags.BoolVar(&o.Reindex, "reindex", false, "under a mixed index, write directly and then have the server fill the index")
	flags.StringVar((*string)(&o.Deliver), "deliver", "auto", "`WAY` to hand SSTables to Cassandra: auto, import (one local node), stream or none")
	flags.StringVar(&o.SSTableDir, "sstable-dir", "", "`DIR` for SSTables; import is quickest on the file system of Cassandra's data (default: --temp-dir)")
	flags.StringVar(&o.CassandraHome, "cassandra-home", "", "Cassandra distribution `DIR` whose tools to run (default: jars fetched into JGLOAD_HOME)")
	flags.StringVar(&o.JMX, "jmx", "", "`HOST:PORT` of the node's JMX, for import (default 127.0.0.1:7199)")
	flags.StringVar(&o.ImportGroup, "import-group", "", "`GROUP` that gets the SSTables, if Cassandra runs as another user")
	markPaths(flags, "sstable-dir", "cassandra-home")
}

func (o *loadOptions) addResourceFlags(flags *pflag.FlagSet) {
	flags.IntVar(&o.Workers, "workers", 0, "`N` workers, of which each needs 48MiB of --memory (default: all cores)")
	flags.StringVar(&o.memory, "memory", "2GiB", "`SIZE` of memory to use; what does not fit goes to --temp-dir")
	flags.StringVar(&o.TempDir, "temp-dir", "", "`DIR` for temporary data, about three times the input (default: under JGLOAD_HOME)")
	markPaths(flags, "temp-dir")
}

func (o *loadOptions) addShareFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.shard, "shard", "", "write only share `I/N` of the job, I from 0; run all N, in any order or at once, with the same input")
	flags.Int64Var(&o.Rate, "rate", 0, "write at most `N` elements (vertices plus edges) a second from this process (default: no limit)")
}

// addTargetFlags adds the connections of a verb that writes data, and its metrics.
func (o *loadOptions) addTargetFlags(flags *pflag.FlagSet) {
	o.storage.addFlags(flags)
	o.addWriteFlags(flags)
	flags.StringVar(&o.metrics, "metrics", "", "serve Prometheus metrics at http://`HOST:PORT`/metrics while the job runs")
}

func (o *loadOptions) addOutputFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&o.verbose, "verbose", false, "say when each phase begins")
	flags.BoolVar(&o.json, "json", false, "print the result as one JSON object")
	flags.StringVar(&o.cpuProfile, "cpu-profile", "", "write a pprof profile to `FILE`")
	flags.MarkHidden("cpu-profile")
}
