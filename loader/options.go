package loader

import (
	"cmp"

	"jgload/internal/graph"
	"jgload/internal/graph/route"
	"jgload/internal/job"
	"jgload/internal/rules"
	"jgload/internal/step/input"
	"jgload/internal/verb/load"
	"jgload/internal/work"
	"jgload/parsers"
)

// The defaults of Options.
const (
	DefaultKey    = input.DefaultKey
	DefaultMemory = job.DefaultMemory
)

// Input is a file, a folder, a glob, an s3:// address or standard input, with its format; or a program's own Records.
type Input = parsers.Input

// Engine is what writes a job. If it is empty, jgload takes the fastest that can.
type Engine string

// The engines.
const (
	EngineSSTable Engine = "sstable" // writes Cassandra's files, and hands them over
	EngineCQL     Engine = "cql"     // writes the same cells as CQL statements
	EngineGremlin Engine = "gremlin" // goes through JanusGraph Server, for any backend and schema
)

// Delivery is how the files of EngineSSTable reach Cassandra. If it is empty, jgload takes the fastest that works.
type Delivery string

// The deliveries.
const (
	DeliverImport Delivery = "import" // to one node on this machine
	DeliverStream Delivery = "stream" // to any cluster
	DeliverNone   Delivery = "none"   // the files wait for a later call
)

// Policy is what to do with a record that is at odds with other records or with the graph. Each option says which it takes.
type Policy string

// The policies.
const (
	Reject Policy = "reject" // the record is bad
	Skip   Policy = "skip"   // the edge is left out
	Create Policy = "create" // the edge creates its vertex
	First  Policy = "first"  // the first record with the key counts
	Merge  Policy = "merge"  // all records with the key give their values to one vertex
	Keep   Policy = "keep"   // the stored element stays as it is
	Update Policy = "update" // the stored element takes the record's values
	Add    Policy = "add"    // the edge is added beside the stored one
	Remove Policy = "remove" // an empty cell removes the stored element's property
)

// Options describe a job. Each means what the flag of the same name does, and its zero value is that flag's default.
type Options struct {
	Connection

	Inputs []Input
	// Parse applies to each input that has no Options of its own.
	Parse parsers.Options
	// MySQL is the server of the inputs that have SQL.
	MySQL string

	// SchemaFile is applied before the load. Without one, what the graph lacks is inferred, unless NoInfer is set.
	SchemaFile string
	NoInfer    bool
	// Key is the property that holds the input's vertex ids, and VertexLabel the label of vertices that have none.
	Key, VertexLabel string
	// Renames maps the input's property names to the graph's.
	Renames map[string]string

	// MaxErrors is how many bad records the job passes over, or -1 for any number. RejectsFile lists them.
	MaxErrors   int64
	RejectsFile string
	// ReportFile gets an HTML page about the job. Only Load writes one.
	ReportFile string

	OnMissingVertex   Policy // Reject, Skip or Create
	OnDuplicateVertex Policy // Reject, First or Merge
	OnExistingVertex  Policy // Keep, Update or Reject
	OnExistingEdge    Policy // Add, Keep or Update
	OnEmpty           Policy // Keep, or with Update also Remove
	// EdgeKey is the property that tells parallel edges apart for Keep and Update.
	EdgeKey string
	// Rescan reads the graph even where the ledger proves what it holds, and prefers scans to look-ups.
	Rescan bool
	// Reindex lets the direct engines write under a mixed index, which the server then fills.
	// Elasticsearch and OpenSearch are faster without it, since jgload then writes their documents itself.
	Reindex bool
	DryRun  bool

	Engine  Engine
	Deliver Delivery
	// SSTableDir is where the files are written; TempDir if empty.
	SSTableDir                      string
	CassandraHome, JMX, ImportGroup string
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
}

// HeapLimit is the part of Options.Memory that is meant for Go's heap. The job maps the rest itself.
func HeapLimit(memory int64) int64 { return work.HeapLimit(cmp.Or(memory, DefaultMemory)) }

func (o Options) resources() job.Resources {
	return job.Resources{Workers: o.Workers, Memory: o.Memory, TempDir: o.TempDir, Home: o.Home, Notice: o.Notice, Progress: relay(o.Progress)}
}

func (o Options) input() input.Options {
	return input.Options{
		Inputs: o.Inputs, Parse: o.Parse, MySQL: o.MySQL,
		SchemaFile: o.SchemaFile, NoInfer: o.NoInfer, Key: o.Key, VertexLabel: o.VertexLabel, Renames: o.Renames,
		MaxErrors: o.MaxErrors, RejectsFile: o.RejectsFile,
		Policies: input.Policies{
			OnMissingVertex:   rules.Policy(o.OnMissingVertex),
			OnDuplicateVertex: rules.Policy(o.OnDuplicateVertex),
			OnExistingVertex:  rules.Policy(o.OnExistingVertex),
			OnExistingEdge:    rules.Policy(o.OnExistingEdge),
			OnEmpty:           rules.Policy(o.OnEmpty),
			EdgeKey:           o.EdgeKey,
		},
	}
}

func (o Options) route() route.Options {
	return route.Options{
		Engine: route.Engine(o.Engine), Deliver: route.Delivery(o.Deliver), Rate: o.Rate, Reindex: o.Reindex,
		SSTableDir: o.SSTableDir, CassandraHome: o.CassandraHome, JMX: o.JMX, ImportGroup: o.ImportGroup,
	}
}

func (o Options) load() (load.Options, error) {
	way := o.route()
	connection, err := way.Fit(graph.Connection(o.Connection))
	return load.Options{
		Graph: connection, Resources: o.resources(), Input: o.input(), Route: way,
		Shard: o.Shard, Shards: o.Shards, Rescan: o.Rescan, DryRun: o.DryRun, ReportFile: o.ReportFile, GraphName: o.Graph,
	}, err
}
