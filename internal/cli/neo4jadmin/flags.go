// Package neo4jadmin lets a command line of neo4j-admin import stand as it is.
package neo4jadmin

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"jgload/internal/cli/exit"
	"jgload/internal/cli/settings"
	"jgload/loader"
	"jgload/parsers"
)

const (
	noStore     = "it is about Neo4j's own store"
	useWorkers  = "see --workers and --memory"
	useRejects  = "see --max-errors and --rejects"
	alwaysThere = "that needs no flag here"
	onlyAdds    = "a load only adds"
)

// The flags of neo4j-admin that mean nothing here, with the reason: those that take a value, and those that need none.
var (
	idleValueFlags = map[string]string{
		"database": "see --graph", "into": "see --graph", "temp-path": "see --temp-dir",
		"format": noStore, "additional-config": noStore, "db-config": noStore, "mode": noStore,
		"max-memory": useWorkers, "max-off-heap-memory": useWorkers, "processors": useWorkers, "threads": useWorkers,
		"high-parallel-io": useWorkers,
		"bad-tolerance":    useRejects, "report-file": useRejects, "bad": useRejects,
		"multiline-fields-format": alwaysThere, "path-pattern-style": alwaysThere,
		"read-buffer-size": "a record may have 16 MiB",
		"input-type":       "Parquet is read through a mapping",
		"vector-delimiter": "a vector is stored as text",
	}
	idleSwitches = map[string]string{
		"force": onlyAdds, "overwrite-destination": onlyAdds, "high-io": useWorkers, "cache-on-heap": useWorkers,
		"multiline-fields": alwaysThere, "auto-skip-subsequent-headers": alwaysThere, "strict": alwaysThere,
		"expand-commands": noStore, "stacktrace": noStore, "skip-bad-entries-logging": useRejects,
		"normalize-types":   "a type is widened where a value needs it, unless you give --lossy",
		"detailed-progress": "see --verbose",
	}
)

// policySwitches are neo4j-admin's names for values of jgload's own flags.
var policySwitches = []struct{ name, flag, policy string }{
	{"skip-bad-relationships", "on-missing-vertex", "skip"},
	{"skip-duplicate-nodes", "on-duplicate-vertex", "first"},
}

// Flags are the flags of neo4j-admin import.
type Flags struct {
	set                  *pflag.FlagSet
	options              *parsers.Neo4jOptions
	nodes, relationships []string
}

// Add adds the flags to a verb's. Those that change how files are read fill in options.
func (f *Flags) Add(flags *pflag.FlagSet, options *parsers.Neo4jOptions) {
	f.set = flags
	f.options = options
	flags.StringArrayVar(&f.nodes, "nodes", nil, "neo4j-admin's nodes, as `[Label[:Label]=]FILE,...` with the header first")
	flags.StringArrayVar(&f.relationships, "relationships", nil, "neo4j-admin's relationships, as `[TYPE=]FILE,...`")
	settings.MarkLabelledPaths(flags, "nodes", "relationships")
	flags.StringVar(&options.IDType, "id-type", "", "`TYPE` of their ids: string or integer (default string)")
	flags.StringVar(&options.CompositeIDs, "composite-ids", "",
		"`WAY` in which relationships refer to ids of several columns: concatenated or columns (default: as this job's do)")
	flags.StringVar(&options.ArrayDelimiter, "array-delimiter", "", "`CHARACTER` between their labels and array elements (default ;)")
	flags.BoolVar(&options.IgnoreExtraColumns, "ignore-extra-columns", false, "drop their fields beyond the header's")
	flags.BoolVar(&options.IgnoreEmptyStrings, "ignore-empty-strings", false, `take their "" for no value`)
	flags.BoolVar(&options.TrimStrings, "trim-strings", false, "drop the spaces around their ids and strings")
	for _, s := range policySwitches {
		flags.Bool(s.name, false, fmt.Sprintf("the same as --%s %s", s.flag, s.policy))
	}
	for name := range idleValueFlags {
		flags.String(name, "", "")
		flags.MarkHidden(name)
	}
	for name := range idleSwitches {
		flags.String(name, "", "")
		flags.Lookup(name).NoOptDefVal = "true"
		flags.MarkHidden(name)
	}
}

// Inputs returns those of --nodes and --relationships, and the verb's paths less the name of a Neo4j database.
// It gives notice of each argument that does not mean here what it does to neo4j-admin.
func (f *Flags) Inputs(paths []string, notice func(string)) (inputs []loader.Input, otherPaths []string) {
	inputs = slices.Concat(inputsOf(f.nodes, parsers.Neo4jNodes), inputsOf(f.relationships, parsers.Neo4jRelationships))
	f.set.Visit(func(flag *pflag.Flag) {
		if reason := idleValueFlags[flag.Name] + idleSwitches[flag.Name]; reason != "" {
			notice(fmt.Sprintf("neo4j-admin's --%s has no effect: %s", flag.Name, reason))
		}
	})
	if strings.EqualFold(f.options.IDType, "actual") {
		notice("--id-type actual is read as integer: JanusGraph assigns its own ids")
	}
	if i := slices.IndexFunc(paths, isDatabaseName); i >= 0 && len(inputs) > 0 {
		notice(fmt.Sprintf("%[1]s is taken for the name of a Neo4j database, which has no effect: "+
			"see --graph, or write ./%[1]s for a path", paths[i]))
		paths = slices.Delete(slices.Clone(paths), i, i+1)
	}
	if len(paths) > 0 && slices.ContainsFunc(inputs, func(in loader.Input) bool { return len(in.Labels) > 0 }) {
		notice(strings.Join(paths[:min(len(paths), 3)], " and ") + " is an input of its own, and gets no label or type from " +
			"--nodes or --relationships; the files of one source have commas between them")
	}
	return inputs, paths
}

func inputsOf(values []string, format parsers.Format) (inputs []loader.Input) {
	isColon := func(r rune) bool { return r == ':' }
	for _, value := range values {
		labels, paths := settings.SplitLabels(value)
		inputs = append(inputs, loader.Input{Path: paths, Format: format, Labels: strings.FieldsFunc(labels, isColon)})
	}
	return inputs
}

var databaseName = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_-]*(\.db)?$`)

// isDatabaseName lets a file or folder win, unless it has a name that Neo4j's own folders have.
func isDatabaseName(arg string) bool {
	return databaseName.MatchString(arg) && (!settings.Exists(arg) || arg == "neo4j" || strings.HasSuffix(arg, ".db"))
}

// SetPolicies sets the verb's --on-missing-vertex and --on-duplicate-vertex as neo4j-admin's switches ask.
func (f *Flags) SetPolicies() error {
	for _, s := range policySwitches {
		if f.set.Lookup(s.name).Value.String() != "true" {
			continue
		}
		own := f.set.Lookup(s.flag)
		if own.Changed && own.Value.String() != s.policy {
			return exit.Usagef("--%s means --%s %s, and that is %s; leave one out", s.name, s.flag, s.policy, own.Value)
		}
		if err := own.Value.Set(s.policy); err != nil {
			return err
		}
	}
	return nil
}
