package main

import (
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"jgload/internal/cli/exit"
	"jgload/internal/cli/settings"
	"jgload/loader"
)

func addRejectFlags(flags *pflag.FlagSet, o *loader.Options) {
	flags.Int64Var(&o.MaxErrors, "max-errors", 0, "with more than `N` bad records nothing is written; -1 for no limit")
	flags.StringVar(&o.RejectsFile, "rejects", "", "JSON Lines `FILE` for the bad records (default: in the job's folder under JGLOAD_HOME)")
	settings.MarkPaths(flags, "rejects")
}

func addMissingVertexFlag(flags *pflag.FlagSet, o *loader.Options) {
	flags.StringVar((*string)(&o.OnMissingVertex), "on-missing-vertex", "",
		"`POLICY` for an edge to an unknown key: reject, skip or create (default reject)")
	settings.MarkChoices(flags, "on-missing-vertex", "reject", "skip", "create")
}

func addPolicyFlags(flags *pflag.FlagSet, o *loader.Options) {
	addMissingVertexFlag(flags, o)
	flags.StringVar((*string)(&o.OnDuplicateVertex), "on-duplicate-vertex", "",
		"`POLICY` for a key that repeats: reject, first or merge (default reject; merge for Neptune CSV and mappings)")
	settings.MarkChoices(flags, "on-duplicate-vertex", "reject", "first", "merge")
	flags.StringVar((*string)(&o.OnExistingVertex), "on-existing-vertex", "",
		"`POLICY` for a key that the graph has: keep, update or reject (default: a record that differs from the vertex is bad)")
	settings.MarkChoices(flags, "on-existing-vertex", "keep", "update", "reject")
	flags.StringVar((*string)(&o.OnExistingEdge), "on-existing-edge", "",
		"`POLICY` for the source, label and target of a stored edge: add, keep or update (default: stop before writing)")
	settings.MarkChoices(flags, "on-existing-edge", "add", "keep", "update")
	flags.StringVar((*string)(&o.OnEmpty), "on-empty", "",
		"`POLICY` for an empty cell in an update: keep or remove the stored value (default keep)")
	settings.MarkChoices(flags, "on-empty", "keep", "remove")
	flags.StringVar(&o.EdgeKey, "edge-key", "",
		"`PROPERTY` that tells apart edges with the same source, label and target, for keep and update")
	flags.BoolVar(&o.Rescan, "rescan", false,
		"find stored vertices by scanning the graph, even where the key index or the ledger would be quicker")
}

func addEngineFlags(flags *pflag.FlagSet, o *loader.Options) {
	flags.StringVar((*string)(&o.Engine), "engine", "auto",
		"`ENGINE`: auto, sstable (fastest), cql, or gremlin (any backend and schema)")
	settings.MarkChoices(flags, "engine", "auto", "sstable", "cql", "gremlin")
	flags.BoolVar(&o.Reindex, "reindex", false, "write directly and then have the server fill the mixed indexes; for Lucene and Solr")
	flags.StringVar((*string)(&o.Deliver), "deliver", "auto",
		"`WAY` to hand SSTables to Cassandra: auto, import (one local node), stream or none")
	settings.MarkChoices(flags, "deliver", "auto", "import", "stream", "none")
	flags.StringVar(&o.SSTableDir, "sstable-dir", "",
		"`DIR` for SSTables; import is quickest on the file system of Cassandra's data (default: --temp-dir)")
	flags.StringVar(&o.CassandraHome, "cassandra-home", "",
		"Cassandra distribution `DIR` whose nodetool or sstableloader delivers SSTables")
	settings.MarkPaths(flags, "sstable-dir", "cassandra-home")
	flags.StringVar(&o.JMX, "jmx", "", "`HOST:PORT` of the node's JMX, for import (default 127.0.0.1:7199)")
	flags.StringVar(&o.ImportGroup, "import-group", "", "`GROUP` that gets the SSTables, if Cassandra runs as another user")
}

// addAmendFlags is addEngineFlags for a verb that changes what is stored, and so leaves no files for later.
func addAmendFlags(flags *pflag.FlagSet, o *loader.Options) {
	addEngineFlags(flags, o)
	hideFlags(flags, "reindex")
	flags.Lookup("deliver").Usage = "`WAY` to hand SSTables to Cassandra: auto, import (one local node) or stream"
	settings.MarkChoices(flags, "deliver", "auto", "import", "stream")
}

// addShareFlags adds those that limit what one process writes. parseShard reads the text of --shard.
func addShareFlags(flags *pflag.FlagSet, o *loader.Options, shard *string) {
	flags.StringVar(shard, "shard", "", "write only share `I/N` of the job, I from 0; run all N, in any order or at once, with the same input")
	flags.Int64Var(&o.Rate, "rate", 0, "write at most `N` elements (vertices plus edges) a second from this process (default: no limit)")
}

func parseShard(text string) (shard, shards int, err error) {
	if text == "" {
		return 0, 0, nil
	}
	before, after, _ := strings.Cut(text, "/")
	shard, badShard := strconv.Atoi(before)
	shards, badCount := strconv.Atoi(after)
	if badShard != nil || badCount != nil || shards == 0 {
		return 0, 0, exit.Usagef("--shard is %q; expected I/N with I from 0 to N-1, such as 0/4", text)
	}
	return shard, shards, nil
}

// hideFlags takes flags out of a verb's help. They are still accepted.
func hideFlags(flags *pflag.FlagSet, names string) {
	for name := range strings.FieldsSeq(names) {
		flags.Lookup(name).Hidden = true
	}
}
