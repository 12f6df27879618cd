// Package groovy holds the scripts that jgload sends to JanusGraph Server. The first lines of each say what it does, which
// bindings it takes, and which pieces go with it. What users wrote reaches a script in its bindings only.
package groovy

import (
	_ "embed"
	"strings"
)

// Pieces that other scripts build on.
var (
	//go:embed store.groovy
	Store string
	//go:embed mixed.groovy
	Mixed string
	//go:embed fields.groovy
	Fields string
	//go:embed elements.groovy
	Elements string
	//go:embed elastic_writes.groovy
	ElasticWrites string
	//go:embed commit.groovy
	Commit string
)

// Scripts that read or change the schema.
var (
	//go:embed describe_schema.groovy
	describeSchema string
	//go:embed describe_graph.groovy
	describeGraph string
	// Describe is the one reader of a graph's definitions and configuration. Its text is the same for every caller, so that
	// the server compiles it once.
	Describe = Store + describeSchema + describeGraph

	//go:embed unpack.groovy
	unpack string
	//go:embed judge_fields.groovy
	judgeFields string
	JudgeFields = unpack + judgeFields + Mixed
	//go:embed create_schema.groovy
	createSchema string
	CreateSchema = Commit + unpack + createSchema
	//go:embed schema_rows.groovy
	SchemaRows string
	//go:embed close_instances.groovy
	CloseInstances string

	//go:embed announce.groovy
	announce string
	//go:embed instances.groovy
	instances string
	Instances = Commit + announce + instances
	//go:embed shrink.groovy
	shrink string
	Shrink = Commit + announce + shrink + Mixed
	//go:embed empty_index.groovy
	emptyIndex string
	EmptyIndex = emptyIndex + Mixed
	//go:embed reindexes.groovy
	Reindexes string
)

// Scripts that work on indexes.
var (
	//go:embed index_state.groovy
	indexState string
	IndexState = Commit + indexState
	//go:embed index_entries.groovy
	IndexEntries string
	//go:embed reindex.groovy
	Reindex string
	//go:embed documents.groovy
	Documents string
	//go:embed describe_search.groovy
	DescribeSearch string
)

// Scripts that read cells and elements.
var (
	//go:embed read_rows.groovy
	ReadRows string
	//go:embed scan_rows.groovy
	ScanRows string
	//go:embed read_stretch.groovy
	ReadStretch string
	//go:embed probe.groovy
	Probe string
	//go:embed probe_documents.groovy
	probeDocuments string
	ProbeDocuments = probeDocuments + Mixed
	//go:embed read_back.groovy
	ReadBack string
	//go:embed read_vertices.groovy
	ReadVertices string
)

// Scripts that write.
var (
	//go:embed write_batch.groovy
	WriteBatch string
	//go:embed remove_ghosts.groovy
	RemoveGhosts string
	//go:embed remove_elements.groovy
	RemoveElements string
	//go:embed apply_plan.groovy
	ApplyPlan string
	//go:embed ledger.groovy
	Ledger string
	//go:embed variables.groovy
	Variables string
)

// ForVersion replaces each PREVIOUS in a script by the argument that JanusGraph 1.1 added to some methods, or by nothing.
func ForVersion(version, script string) string {
	previous := ", 0L"
	if strings.HasPrefix(version, "0.") || strings.HasPrefix(version, "1.0.") {
		previous = ""
	}
	return strings.ReplaceAll(script, " PREVIOUS)", previous+")")
}
