package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"jgload/loader"
	"jgload/parsers"
)

// inputFlags are the flags about the input that do not go into loader.Options as they are.
type inputFlags struct {
	neo4jFlags
	points, adjacency, edgeLists, vertexLists []string
	renames                                   []string
}

func (o *loadOptions) addInputFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&o.points, "points", nil, "vertices at `PATH`, as id,label,value,...")
	flags.StringArrayVar(&o.adjacency, "adjacency", nil, "edges at `PATH`, as id,label target:edgeLabel,...")
	flags.StringArrayVar(&o.edgeLists, "edge-list", nil, "edges at `PATH`, as source target; it creates its vertices")
	flags.StringArrayVar(&o.vertexLists, "vertex-list", nil, "vertices at `PATH`, as one id a line")
	o.addMappingFlags(flags)
	flags.StringVar(&o.Key, "key", loader.DefaultKey, "`PROPERTY` in which the input's ids are stored and looked up")
	flags.StringSliceVar(&o.Parse.Columns, "columns", nil, "`NAMES` of the value columns of point files")
	flags.StringSliceVar(&o.Parse.EdgeColumns, "edge-columns", nil, "`NAMES` of the values after each target of a list, such as weight,time:Long")
	flags.BoolVar(&o.Parse.Undirected, "undirected", false, "load each edge of a list in both directions")
	flags.StringVar(&o.VertexLabel, "vertex-label", "vertex", "`LABEL` of vertices that edges create, and of those of a vertex list")
	flags.StringVar(&o.Parse.EdgeLabel, "edge-label", "link", "`LABEL` of edges that have none")
	flags.StringVar(&o.Parse.Delimiter, "delimiter", "", "one `CHARACTER`, tab or space (default: found from the content)")
	flags.StringVar(&o.Parse.Quote, "quote", "", "the `CHARACTER` that quotes a CSV field, or none (default \")")
	flags.BoolVar(&o.Parse.BackslashEscapes, "backslash-escapes", false, "inside quotes, a backslash escapes a quote or a backslash")
	flags.StringVar(&o.Parse.Encoding, "encoding", "", "character set `NAME` of files without a byte-order mark (default UTF-8)")
	flags.BoolVar(&o.Parse.DecimalComma, "decimal-comma", false, "numbers are written 1,5")
	flags.BoolVar(&o.Parse.TrustPipes, "trust-pipes", false, "take a pipe's last line for whole even if it has no line end")
	o.addNeo4jFlags(flags)
	markPaths(flags, "points", "adjacency", "edge-list", "vertex-list")
}

// addMappingFlags adds those that also apply to the rows of a table.
func (o *loadOptions) addMappingFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.MySQL, "mysql", "",
		"`DSN` for the job file's SQL sources, as USER:PASSWORD@tcp(HOST:PORT)/DATABASE; JGLOAD_MYSQL keeps it out of the shell's history")
	flags.StringVar(&o.SchemaFile, "schema", "", "schema `FILE` to apply first; without one, what the graph lacks is inferred")
	flags.BoolVar(&o.NoInfer, "no-infer", false, "create no label, key or index that no schema file declares")
	flags.StringArrayVar(&o.renames, "rename", nil, "store a column or label under another name, as `OLD=NEW`")
	flags.StringVar(&o.Parse.DateFormat, "date-format", "", "`PATTERN` such as dd/MM/yyyy, epoch-seconds or epoch-millis (default ISO 8601)")
	flags.StringVar(&o.Parse.TimeZone, "time-zone", "", "`ZONE` of times that name none (default UTC)")
	flags.StringArrayVar(&o.Parse.Null, "null", nil, "`TEXT` that means no value")
	markPaths(flags, "schema")
}

func (o *loadOptions) completeInputs(command *cobra.Command, paths []string) error {
	neo4j, paths, err := o.completeNeo4j(command.Flags(), paths, command.ErrOrStderr())
	if err != nil {
		return err
	}
	for _, path := range paths {
		if isFileOfType(path, ".yaml", ".yml") {
			return usagef("%[1]s is YAML, which holds no records: give a job file as --job %[1]s, or a schema as --schema %[1]s", path)
		}
	}
	o.Inputs = neo4j
	for _, group := range []struct {
		paths  []string
		format parsers.Format
	}{
		{o.points, parsers.Points}, {o.vertexLists, parsers.VertexList}, {paths, parsers.SelfDescribing},
		{o.adjacency, parsers.Adjacency}, {o.edgeLists, parsers.EdgeList},
	} {
		for _, path := range group.paths {
			o.Inputs = append(o.Inputs, loader.Input{Path: path, Format: group.format})
		}
	}
	if sources, ok := command.Context().Value(sourcesKey{}).(*jobSources); ok {
		mapped, err := sources.inputs(o.Parse, command.ErrOrStderr())
		if err != nil {
			return err
		}
		o.Inputs = append(o.Inputs, mapped...)
	}
	return o.completeRenames()
}

func (o *loadOptions) completeRenames() error {
	o.Renames = map[string]string{}
	for _, rename := range o.renames {
		old, name, _ := strings.Cut(rename, "=")
		if old == "" || name == "" {
			return usagef("--rename is %q; expected OLD=NEW", rename)
		}
		o.Renames[old] = name
	}
	return nil
}
