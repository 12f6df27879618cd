package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"jgload/internal/cli/exit"
	"jgload/internal/cli/settings"
	"jgload/internal/generate"
)

type generateFlags struct {
	graph  generate.Options
	layout generate.Layout
	out    string
}

func newGenerateCommand() *cobra.Command {
	var f generateFlags
	command := &cobra.Command{
		Use:   "generate --vertices N --edges M --out DIR",
		Short: "Write a synthetic graph and its schema",
		Long: `Writes point.v, edge.e and schema.yaml with exactly N vertices and M edges.
The same settings give the same bytes. The credit shape takes about 185 bytes a vertex and 20 an edge.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return runGenerate(command, f) },
	}
	flags := command.Flags()
	flags.Int64Var(&f.graph.Vertices, "vertices", 0, "write `N` vertices")
	flags.Int64Var(&f.graph.Edges, "edges", 0, "write `M` edges")
	flags.StringVar(&f.out, "out", "", "`DIR` to write to; a graph already there is replaced")
	flags.Uint64Var(&f.graph.Seed, "seed", 1, "another seed gives another graph")
	flags.StringVar((*string)(&f.graph.Degrees), "degrees", string(generate.Uniform),
		"uniform, power-law, or star (every edge leaves one vertex)")
	flags.StringVar((*string)(&f.graph.Keys), "keys", string(generate.IntegerKeys), "integer, or string (20 to 36 bytes)")
	flags.StringVar((*string)(&f.graph.Shape), "shape", string(generate.Credit),
		"credit, narrow (key and label), or shared (narrow, and one indexed value on every vertex)")
	flags.IntVar(&f.layout.Parts, "parts", 1, "above 1, point.v and edge.e are folders of this many files")
	flags.BoolVar(&f.layout.Compress, "compress", false, "gzip the data files, and end their names in .gz")
	settings.MarkPaths(flags, "out")
	for _, name := range []string{"vertices", "edges", "out"} {
		_ = command.MarkFlagRequired(name) // fails only for a flag that does not exist
	}
	return command
}

func runGenerate(command *cobra.Command, f generateFlags) error {
	graph, err := generate.New(f.graph)
	switch {
	case err != nil:
		return exit.Usage(err)
	case f.layout.Parts < 1 || f.layout.Parts > generate.MaxParts:
		return exit.Usagef("--parts must be from 1 to %d, not %d", generate.MaxParts, f.layout.Parts)
	case f.out == "":
		return exit.Usagef("--out must name a folder")
	}
	files, err := graph.Write(command.Context(), f.out, f.layout)
	if err != nil {
		return err
	}
	fmt.Fprintf(command.ErrOrStderr(), "Wrote %d vertices and %d edges. Load them with:\n"+
		"  jgload load --schema %q --points %q --adjacency %q\n",
		f.graph.Vertices, f.graph.Edges, files.Schema, files.Points, files.Edges)
	return nil
}

// expandGenerated gives a load the flags for each path that is a folder of generate, and returns the other paths.
func expandGenerated(flags *pflag.FlagSet, paths []string) (others []string, err error) {
	for _, path := range paths {
		files, found := generate.Find(path)
		if !found {
			others = append(others, path)
			continue
		}
		if !flags.Changed("schema") {
			err = errors.Join(err, flags.Set("schema", files.Schema))
		}
		err = errors.Join(err, flags.Set("points", files.Points), flags.Set("adjacency", files.Edges))
	}
	return others, err
}
