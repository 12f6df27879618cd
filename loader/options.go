package loader

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"jgload/internal/janus"
	"jgload/internal/local"
	"jgload/internal/work"
	"jgload/parsers"
)

// The defaults of Options.
const (
	DefaultKey    = "bulkLoader.vertex.id"
	DefaultMemory = 2 << 30
)

// Options describe a job. Each means what the flag of the same name does, and its zero value is that flag's default.
type Options struct {
	Connection
	Inputs []Input
	Parse  parsers.Options
	MySQL  string

	SchemaFile  string
	NoInfer     bool
	Key         string
	VertexLabel string
	Renames     map[string]string

	MaxErrors         int64
	RejectsFile       string
	ReportFile        string // only Load writes one
	OnMissingVertex   string
	OnDuplicateVertex string
	OnExistingVertex  string
	OnExistingEdge    string
	EdgeKey           string
	Rescan            bool
	Reindex           bool
	DryRun            bool

	Engine        string
	Deliver       string
	SSTableDir    string
	CassandraHome string
	JMX           string
	ImportGroup   string

	// Shard, from 0, is the one that this process writes, of so many Shards.
	Shard, Shards int
	// Rate is in vertices and edges a second.
	Rate int64

	Workers int
	// Memory is in bytes. The job plans for it; a program that must stay within it also passes HeapLimit to
	// debug.SetMemoryLimit.
	Memory  int64
	TempDir string
	Home    string // as JGLOAD_HOME

	// Notice, if set, gets each line that the user should see. Progress, if set, is called several times a second.
	// They are never called at the same time.
	Notice   func(string)
	Progress func(Progress)

	// snapshot tells a sync's snapshot from any other job with the same rows, whose elements are not that sync's.
	snapshot string
}

// HeapLimit is the part of Options.Memory that is meant for Go's heap. The job maps the rest itself.
func HeapLimit(memory int64) int64 { return work.HeapLimit(cmp.Or(memory, DefaultMemory)) }

// The values of Options.Engine and Options.Deliver.
const (
	auto          = "auto"
	engineSSTable = "sstable"
	engineCQL     = "cql"
	engineGremlin = "gremlin"
	deliverImport = "import"
	deliverStream = "stream"
	deliverNone   = "none"
)

// complete fills in the defaults and checks the result.
func (o *Options) complete() (err error) {
	o.Key, o.VertexLabel = cmp.Or(o.Key, DefaultKey), cmp.Or(o.VertexLabel, janus.DefaultLabel)
	o.OnMissingVertex = cmp.Or(o.OnMissingVertex, "reject")
	o.Engine, o.Deliver = cmp.Or(o.Engine, auto), cmp.Or(o.Deliver, auto)
	o.Workers, o.Memory = cmp.Or(o.Workers, runtime.GOMAXPROCS(0)), cmp.Or(o.Memory, DefaultMemory)
	o.Shards = cmp.Or(o.Shards, 1)
	if o.Home == "" {
		if o.Home, err = local.DefaultHome(); err != nil {
			return err
		}
	}
	if o.TempDir, err = filepath.Abs(cmp.Or(o.TempDir, filepath.Join(o.Home, "tmp"))); err != nil {
		return err
	}
	if o.SSTableDir, err = filepath.Abs(cmp.Or(o.SSTableDir, o.TempDir)); err != nil {
		return err
	}

	for _, choice := range []struct{ flag, value, allowed string }{
		{"--engine", o.Engine, "auto sstable cql gremlin"},
		{"--deliver", o.Deliver, "auto import stream none"},
		{"--on-missing-vertex", o.OnMissingVertex, "reject skip create"},
		{"--on-duplicate-vertex", o.OnDuplicateVertex, "reject first merge"},
		{"--on-existing-vertex", o.OnExistingVertex, "keep update reject"},
		{"--on-existing-edge", o.OnExistingEdge, "add keep update"},
	} {
		if allowed := strings.Fields(choice.allowed); choice.value != "" && !slices.Contains(allowed, choice.value) {
			return work.Refuse("%s is %q; expected one of %s", choice.flag, choice.value, strings.Join(allowed, ", "))
		}
	}
	switch {
	case o.Workers < 0:
		return work.Refuse("--workers is %d; expected 1 or more", o.Workers)
	case o.Memory < work.MinMemory:
		return work.Refuse("--memory is %d bytes; expected at least %dMiB", o.Memory, work.MinMemory>>20)
	case o.Shard < 0 || o.Shard >= o.Shards || o.Shards > maxShards:
		return work.Refuse("--shard is %d/%d; expected I/N with I from 0 to N-1, and N at most %d", o.Shard, o.Shards, maxShards)
	case o.Rate < 0:
		return work.Refuse("--rate is %d; expected vertices and edges a second, or 0 for no limit", o.Rate)
	case o.MaxErrors < -1:
		return work.Refuse("--max-errors is %d; expected 0 or more, or -1 for no limit", o.MaxErrors)
	case (o.Engine == engineCQL || o.Engine == engineGremlin) && o.Deliver != auto:
		return work.Refuse("--deliver is for the sstable engine; leave it out with --engine %s", o.Engine)
	case o.ServerOnly && !o.mayUseGremlin():
		return work.Refuse("--server-only needs the gremlin engine; leave out --engine and --deliver")
	case o.EdgeKey != "" && o.OnExistingEdge != string(work.Keep) && o.OnExistingEdge != string(work.Update):
		return work.Refuse("--edge-key is for --on-existing-edge keep or update; give one of them")
	}
	o.ServerOnly = o.ServerOnly || o.Engine == engineGremlin
	return o.checkOutputs()
}
