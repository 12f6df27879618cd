package load

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/step"
	"jgload/internal/step/identify"
	"jgload/internal/step/input"
)

// maxOptionLength keeps a list of columns from outgrowing a request to JanusGraph Server.
const maxOptionLength = 200

// optionsOf names, by their flags, the engine and resources in effect and the other options that are not at their defaults.
// It lists each one, so that no address, login or DSN, which may hold a secret, can reach the ledger.
func optionsOf(t step.Target, in input.Options, lookup identify.Options) map[string]string {
	options := map[string]string{}
	add := func(flag string, value any, defaults ...string) {
		text := fmt.Sprint(value)
		_, isText := value.(string)
		if text == "" || !isText && (text == "0" || text == "false") || slices.Contains(defaults, text) {
			return
		}
		if runes := []rune(text); len(runes) > maxOptionLength {
			text = string(runes[:maxOptionLength]) + "…"
		}
		options[flag] = text
	}
	add("engine", t.Route.Engine)
	add("deliver", t.Route.Delivery)
	add("workers", t.Run.Space.Workers)
	add("memory", exactSize(t.Run.Memory))
	add("shard", fmt.Sprintf("%d/%d", t.Shard.Index, t.Shard.Count), "0/1")
	add("rate", t.Route.Asked.Rate)
	add("reindex", t.Route.Asked.Reindex)
	if cluster := t.Graph.Cluster(); cluster != nil {
		add("consistency", cluster.Connection.Consistency)
	}
	add("max-errors", in.MaxErrors)
	if lookup.NoKeys {
		return options // the others are not a restore's to choose
	}

	add("rescan", lookup.Rescan)
	add("schema", in.SchemaFile)
	add("no-infer", in.NoInfer)
	add("key", in.Key, input.DefaultKey)
	add("vertex-label", in.VertexLabel, janus.DefaultLabel)
	add("on-missing-vertex", in.OnMissingVertex, string(rules.Reject))
	add("on-duplicate-vertex", in.OnDuplicateVertex)
	add("on-existing-vertex", in.OnExistingVertex)
	add("on-existing-edge", in.OnExistingEdge)
	add("edge-key", in.EdgeKey)
	var renames []string
	for _, old := range slices.Sorted(maps.Keys(in.Renames)) {
		renames = append(renames, old+"="+in.Renames[old])
	}
	add("rename", strings.Join(renames, ","))

	p := in.Parse
	add("columns", strings.Join(p.Columns, ","))
	add("edge-columns", strings.Join(p.EdgeColumns, ","))
	add("edge-label", p.EdgeLabel, "link")
	add("label-column", p.LabelColumn)
	add("undirected", p.Undirected)
	add("delimiter", p.Delimiter)
	add("quote", p.Quote)
	add("backslash-escapes", p.BackslashEscapes)
	add("encoding", p.Encoding)
	add("date-format", p.DateFormat)
	add("time-zone", p.TimeZone)
	add("decimal-comma", p.DecimalComma)
	add("null", strings.Join(p.Null, ","))
	add("lossy", p.Lossy)
	add("trust-pipes", p.TrustPipes)
	if p.TextTypes {
		add("types", "text")
	}
	add("array-delimiter", p.Neo4j.ArrayDelimiter)
	add("id-type", p.Neo4j.IDType)
	add("composite-ids", p.Neo4j.CompositeIDs)
	add("ignore-extra-columns", p.Neo4j.IgnoreExtraColumns)
	add("ignore-empty-strings", p.Neo4j.IgnoreEmptyStrings)
	add("trim-strings", p.Neo4j.TrimStrings)
	return options
}

// exactSize writes a size as --memory takes it, and in bytes if a unit would round it.
func exactSize(bytes int64) string {
	short := strings.NewReplacer(".0 ", "", " ", "").Replace(humanize.IBytes(uint64(bytes)))
	if parsed, _ := humanize.ParseBytes(short); parsed == uint64(bytes) {
		return short
	}
	return strconv.FormatInt(bytes, 10)
}
