package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"jgload/internal/cli/exit"
	"jgload/internal/cli/settings"
	"jgload/internal/generate"
)

type generateFlags struct {
	model  string
	credit generate.Options
	rmat   generate.RMATOptions
	seed   uint64
	layout generate.Layout
	out    string
}

// modelFlags names the flags that only one model takes, and those of them that it must have.
var modelFlags = map[string]struct{ own, required string }{
	"credit": {"vertices edges degrees keys shape", "vertices edges"},
	"rmat":   {"scale edge-factor weights simple", "scale"},
}

func newGenerateCommand() *cobra.Command {
	var f generateFlags
	command := &cobra.Command{
		Use:   "generate (--vertices N --edges M | --model rmat --scale S) --out DIR",
		Short: "Write a synthetic graph and its schema",
		Long: `Writes vertices, edges and schema.yaml to a folder that load takes as it is. The same settings give the same bytes.
The credit model has exactly N vertices and M edges, and takes about 185 bytes a vertex and 20 an edge.
The rmat model is Graph500's graph with 2^S vertices, and takes about 18 bytes an edge at scale 26.`,
		Example: `  jgload generate --vertices 1000000 --edges 5000000 --out credit
  jgload generate --model rmat --scale 20 --out graph500
  jgload generate --model rmat --scale 20 --simple --weights --format parquet --out graph500`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return f.generate(command) },
	}
	flags := command.Flags()
	flags.StringVar(&f.model, "model", "credit", "`MODEL`: credit, or rmat (Graph500)")
	settings.MarkChoices(flags, "model", "credit", "rmat")
	flags.StringVar(&f.out, "out", "", "`DIR` to write to; a graph that was generated there is replaced")
	flags.Uint64Var(&f.seed, "seed", 1, "another seed gives another graph")
	flags.StringVar((*string)(&f.layout.Format), "format", string(generate.Lists), "`FORMAT`: lists, csv, parquet, neo4j or neptune")
	settings.MarkChoices(flags, "format", "lists", "csv", "parquet", "neo4j", "neptune")
	flags.IntVar(&f.layout.Parts, "parts", 1, "above 1, the vertices and the edges are each a folder of this many files")
	flags.BoolVar(&f.layout.Compress, "compress", false, "gzip the data files, and end their names in .gz")

	flags.Int64Var(&f.credit.Vertices, "vertices", 0, "write `N` vertices")
	flags.Int64Var(&f.credit.Edges, "edges", 0, "write `M` edges")
	flags.StringVar((*string)(&f.credit.Degrees), "degrees", string(generate.Uniform),
		"uniform, power-law, or star (every edge leaves one vertex)")
	flags.StringVar((*string)(&f.credit.Keys), "keys", string(generate.IntegerKeys), "integer, or string (20 to 36 bytes)")
	flags.StringVar((*string)(&f.credit.Shape), "shape", string(generate.Credit),
		"credit, narrow (key and label), or shared (narrow, and one indexed value on every vertex)")

	flags.IntVar(&f.rmat.Scale, "scale", 0, "write 2^`S` vertices")
	flags.IntVar(&f.rmat.EdgeFactor, "edge-factor", 16, "draw `N` edges for each vertex")
	flags.BoolVar(&f.rmat.Weights, "weights", false, "give each edge a weight, uniform in [0,1)")
	flags.BoolVar(&f.rmat.Simple, "simple", false, "leave out loops, and all but one of the edges between two vertices")
	settings.MarkPaths(flags, "out")
	groupFlags(command, "out model seed format parts compress")
	return command
}

// checkModel refuses the flags of the other model, and demands those of this one.
func (f *generateFlags) checkModel(command *cobra.Command) error {
	chosen, known := modelFlags[f.model]
	if !known {
		return exit.Usagef("--model must be credit or rmat, not %q", f.model)
	}
	for model, flags := range modelFlags {
		for name := range strings.FieldsSeq(flags.own) {
			if model != f.model && command.Flags().Changed(name) {
				return exit.Usagef("--%s is for --model %s, but the model is %s, whose size is given by --%s",
					name, model, f.model, strings.ReplaceAll(chosen.required, " ", " and --"))
			}
		}
	}
	for name := range strings.FieldsSeq(chosen.required + " out") {
		_ = command.MarkFlagRequired(name) // fails only for a flag that does not exist
	}
	if err := command.ValidateRequiredFlags(); err != nil {
		return exit.Usagef("%w (see %s --help)", err, command.CommandPath())
	}
	return nil
}

func (f *generateFlags) generate(command *cobra.Command) error {
	if err := f.checkModel(command); err != nil {
		return err
	}
	err := f.layout.Check()
	switch {
	case err != nil:
		return exit.Usage(err)
	case f.layout.Parts < 1 || f.layout.Parts > generate.MaxParts:
		return exit.Usagef("--parts must be from 1 to %d, not %d", generate.MaxParts, f.layout.Parts)
	case f.out == "":
		return exit.Usagef("--out must name a folder")
	case f.model == "rmat":
		return f.writeRMAT(command)
	}
	return f.writeCredit(command)
}

func (f *generateFlags) writeCredit(command *cobra.Command) error {
	f.credit.Seed = f.seed
	graph, err := generate.New(f.credit)
	if err != nil {
		return exit.Usage(err)
	}
	files, err := graph.Write(command.Context(), f.out, f.layout)
	if err == nil {
		printGenerated(command, files, f.credit.Vertices, f.credit.Edges)
	}
	return err
}

func (f *generateFlags) writeRMAT(command *cobra.Command) error {
	f.rmat.Seed = f.seed
	graph, err := generate.NewRMAT(f.rmat)
	if err != nil {
		return exit.Usage(err)
	}
	files, edges, err := graph.Write(command.Context(), f.out, f.layout)
	if err == nil {
		printGenerated(command, files, graph.Vertices(), edges)
	}
	return err
}

func printGenerated(command *cobra.Command, files generate.Files, vertices, edges int64) {
	inputs := fmt.Sprintf("%q %q", files.Points, files.Edges)
	if files.PointsFlag != "" {
		inputs = fmt.Sprintf("--%s %q --%s %q", files.PointsFlag, files.Points, files.EdgesFlag, files.Edges)
	}
	fmt.Fprintf(command.ErrOrStderr(), "Wrote %d vertices and %d edges. Load them with:\n  jgload load --schema %q %s\n",
		vertices, edges, files.Schema, inputs)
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
		if files.PointsFlag == "" {
			others = append(others, files.Points, files.Edges)
			continue
		}
		err = errors.Join(err, flags.Set(files.PointsFlag, files.Points), flags.Set(files.EdgesFlag, files.Edges))
	}
	return others, err
}
