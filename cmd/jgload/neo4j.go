package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"jgload/loader"
	"jgload/parsers"
)

// neo4jFlags let a command line of neo4j-admin import stand as it is.
type neo4jFlags struct {
	nodes, relationships        []string
	skipMissing, skipDuplicates bool
}

// neo4jSpellings are other names of flags that jgload has.
var neo4jSpellings = map[string]string{
	"ignore-missing-nodes": "skip-bad-relationships", "ignore-duplicate-nodes": "skip-duplicate-nodes",
	"input-encoding": "encoding", "legacy-style-quoting": "backslash-escapes",
}

const (
	noStore     = "it is about Neo4j's own store"
	useWorkers  = "see --workers and --memory"
	useRejects  = "see --max-errors and --rejects"
	alwaysThere = "that needs no flag here"
)

// The flags of neo4j-admin that mean nothing here, with the reason: those that take a value, and those that need none.
var (
	idleValueFlags = map[string]string{
		"database": "see --graph", "into": "see --graph", "format": noStore, "additional-config": noStore, "db-config": noStore, "mode": noStore,
		"max-memory": useWorkers, "max-off-heap-memory": useWorkers, "processors": useWorkers, "threads": useWorkers, "high-parallel-io": useWorkers,
		"bad-tolerance": useRejects, "report-file": useRejects, "bad": useRejects, "temp-path": "see --temp-dir",
		"read-buffer-size": "a record may have 16 MiB", "multiline-fields-format": alwaysThere, "path-pattern-style": alwaysThere,
		"input-type": "Parquet is read through a mapping", "vector-delimiter": "a vector is stored as text",
	}
	idleSwitches = map[string]string{
		"force": "a load only adds", "overwrite-destination": "a load only adds", "high-io": useWorkers, "cache-on-heap": useWorkers,
		"skip-bad-entries-logging": useRejects, "multiline-fields": alwaysThere, "auto-skip-subsequent-headers": alwaysThere, "strict": alwaysThere,
		"normalize-types": "each column keeps the type of its header", "expand-commands": noStore, "stacktrace": noStore, "detailed-progress": "see --verbose",
	}
)

func (o *loadOptions) addNeo4jFlags(flags *pflag.FlagSet) {
	own := &o.Parse.Neo4j
	flags.StringArrayVar(&o.nodes, "nodes", nil, "neo4j-admin's nodes, as `[Label[:Label]=]FILE,...` with the header first")
	flags.StringArrayVar(&o.relationships, "relationships", nil, "neo4j-admin's relationships, as `[TYPE=]FILE,...`")
	flags.StringVar(&own.IDType, "id-type", "", "`TYPE` of their ids: string or integer (default string)")
	flags.StringVar(&own.CompositeIDs, "composite-ids", "", "`WAY` in which relationships refer to ids of several columns: concatenated or columns (default: as this job's do)")
	flags.StringVar(&own.ArrayDelimiter, "array-delimiter", "", "`CHARACTER` between their labels and array elements (default ;)")
	flags.BoolVar(&own.IgnoreExtraColumns, "ignore-extra-columns", false, "drop their fields beyond the header's")
	flags.BoolVar(&own.IgnoreEmptyStrings, "ignore-empty-strings", false, `take their "" for no value`)
	flags.BoolVar(&own.TrimStrings, "trim-strings", false, "drop the spaces around their ids and strings")
	flags.BoolVar(&o.skipMissing, "skip-bad-relationships", false, "the same as --on-missing-vertex skip")
	flags.BoolVar(&o.skipDuplicates, "skip-duplicate-nodes", false, "the same as --on-duplicate-vertex first")
	for name := range idleValueFlags {
		flags.String(name, "", "")
		flags.MarkHidden(name)
	}
	for name := range idleSwitches {
		flags.String(name, "", "")
		flags.Lookup(name).NoOptDefVal = "true"
		flags.MarkHidden(name)
	}
	flags.SetAnnotation("nodes", pathAnnotation, []string{labelledPaths})
	flags.SetAnnotation("relationships", pathAnnotation, []string{labelledPaths})
}

var (
	argumentInFile = regexp.MustCompile(`(?m)^\s*#.*$|(?:"[^"]*"|\S)+`)
	sourceFlag     = regexp.MustCompile(`^--(nodes|relationships)(:[^=]*)?(=.*)?$`)
	databaseName   = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_-]*(\.db)?$`)
)

// translateNeo4j rewrites the spellings of neo4j-admin that the flag parser has no rule for: --nodes:Label FILES,
// several sources after one flag, a switch with true or false after it, and @FILE for the arguments in a file.
func translateNeo4j(args []string, flags *pflag.FlagSet) (translated []string) {
	args = slices.Clone(args)
	source := "" // the last flag, if that was --nodes or --relationships
	for i := 0; i < len(args); i++ {
		arg, hasNext := args[i], i+1 < len(args)
		name, value, hasValue := strings.Cut(strings.TrimPrefix(arg, "--"), "=")
		if spelling, ok := neo4jSpellings[name]; ok && strings.HasPrefix(arg, "--") {
			name, arg = spelling, "--"+spelling+arg[2+len(name):]
		}
		switch m, flag := sourceFlag.FindStringSubmatch(arg), flags.Lookup(name); {
		case arg == "--":
			return append(translated, args[i:]...)
		case m != nil && (hasValue || hasNext):
			if !hasValue {
				i, value = i+1, args[i+1]
			}
			if source, arg = "--"+m[1]+"=", "--"+m[1]+"="+value; m[2] != "" {
				arg = source + m[2][1:] + "=" + value
			}
		case strings.HasPrefix(arg, "--"):
			if source = ""; flag != nil && !hasValue && hasNext && (flag.NoOptDefVal == "" || args[i+1] == "true" || args[i+1] == "false") {
				i, arg = i+1, arg+"="+args[i+1]
			}
		case exists(arg):
		case strings.HasPrefix(arg, "@") && exists(arg[1:]):
			args = slices.Insert(args, i+1, argumentsIn(arg[1:])...)
			continue
		case source != "" && strings.ContainsAny(arg, "=,"):
			arg = source + arg
		}
		translated = append(translated, arg)
	}
	return translated
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// isDatabaseName lets a file or folder win, unless it has a name that Neo4j's own folders have.
func isDatabaseName(arg string) bool {
	return databaseName.MatchString(arg) && (!exists(arg) || arg == "neo4j" || strings.HasSuffix(arg, ".db"))
}

// argumentsIn gives back a file that it cannot read, or that names another, as a path, which is then reported.
func argumentsIn(path string) (args []string) {
	text, err := readSmallFile(path)
	for _, arg := range argumentInFile.FindAllString(strings.TrimPrefix(string(text), "\ufeff"), -1) {
		if arg = strings.TrimSpace(arg); arg == "" { // white space that the pattern does not know
			continue
		} else if arg[0] == '@' {
			arg = "./" + arg
		}
		if arg[0] != '#' && arg != `\` {
			args = append(args, strings.ReplaceAll(arg, `"`, ""))
		}
	}
	if err != nil {
		return []string{"./@" + path}
	}
	return args
}

// splitLabels splits [Label[:Label]=]FILES. An = in a path, as in date=2026/part-1, starts no label.
func splitLabels(source string) (labels, files string) {
	labels, files, found := strings.Cut(source, "=")
	first, _, _ := strings.Cut(source, ",")
	folder, _, _ := strings.Cut(first, "/")
	if !found || strings.ContainsAny(labels, "/,") || exists(first) || strings.Contains(folder, "=") && exists(folder) {
		return "", source
	}
	return labels, files
}

// completeNeo4j returns the sources, and the paths less the name of a database.
func (o *loadOptions) completeNeo4j(flags *pflag.FlagSet, paths []string, notices io.Writer) (sources []loader.Input, _ []string, _ error) {
	for i, source := range slices.Concat(o.nodes, o.relationships) {
		labels, files := splitLabels(source)
		in := loader.Input{Path: files, Format: parsers.Neo4jNodes, Labels: strings.FieldsFunc(labels, func(r rune) bool { return r == ':' })}
		if i >= len(o.nodes) {
			in.Format = parsers.Neo4jRelationships
		}
		sources = append(sources, in)
	}
	flags.Visit(func(flag *pflag.Flag) {
		if reason := idleValueFlags[flag.Name] + idleSwitches[flag.Name]; reason != "" {
			fmt.Fprintf(notices, "neo4j-admin's --%s has no effect: %s\n", flag.Name, reason)
		}
	})
	if strings.EqualFold(o.Parse.Neo4j.IDType, "actual") {
		fmt.Fprintln(notices, "--id-type actual is read as integer: JanusGraph assigns its own ids")
	}
	if i := slices.IndexFunc(paths, isDatabaseName); i >= 0 && len(sources) > 0 {
		printEscaped(notices, "%[1]s is taken for the name of a Neo4j database, which has no effect: see --graph, or write ./%[1]s for a path\n", paths[i])
		paths = slices.Delete(slices.Clone(paths), i, i+1)
	}
	if len(paths) > 0 && slices.ContainsFunc(sources, func(in loader.Input) bool { return len(in.Labels) > 0 }) {
		printEscaped(notices, "%s is an input of its own, and gets no label or type from --nodes or --relationships; "+
			"the files of one source have commas between them\n", strings.Join(paths[:min(len(paths), 3)], " and "))
	}
	for _, alias := range []struct {
		set                bool
		name, flag, policy string
		target             *string
	}{
		{o.skipMissing, "skip-bad-relationships", "on-missing-vertex", "skip", (*string)(&o.OnMissingVertex)},
		{o.skipDuplicates, "skip-duplicate-nodes", "on-duplicate-vertex", "first", (*string)(&o.OnDuplicateVertex)},
	} {
		if alias.set && flags.Changed(alias.flag) && *alias.target != alias.policy {
			return nil, nil, usagef("--%s means --%s %s, and that is %s; leave one out", alias.name, alias.flag, alias.policy, *alias.target)
		} else if alias.set {
			*alias.target = alias.policy
		}
	}
	return sources, paths, nil
}
