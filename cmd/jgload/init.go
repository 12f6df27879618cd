package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"jgload/internal/cli/exit"
	"jgload/internal/cli/jobfile"
	"jgload/internal/cli/settings"
	"jgload/internal/cli/terminal"
	"jgload/loader"
)

const jobName, schemaName = "job.yaml", "schema.yaml"

// unsavedFlags are those of init that say nothing of the input or of what becomes of it.
const unsavedFlags = "job help json overwrite workers memory temp-dir"

type initFlags struct {
	loadFlags
	overwrite bool
}

// initResult is what init prints with --json.
type initResult struct {
	JobFile    string   `json:"job_file"`
	SchemaFile string   `json:"schema_file,omitempty"` // if init wrote one
	Unmapped   []string `json:"unmapped,omitempty"`    // the tables whose mappings the user has to finish
}

func newInitCommand() *cobra.Command {
	var f initFlags
	command := &cobra.Command{
		Use:   "init [PATH...]",
		Short: "Write a job file and a schema for the inputs, to edit",
		Long: `Init reads all input, and writes job.yaml and schema.yaml in the current folder. It needs no server.
As they are, "jgload load --job job.yaml" gives the same graph as load does with init's paths and flags.

A plain table is written as a mapping. For a table whose columns have none of the usual names, init writes the start of one.`,
		Example: "  jgload init nodes.csv edges.csv\n  jgload load --job job.yaml",
		RunE:    f.init,
	}
	flags := command.Flags()
	f.add(flags)
	flags.BoolVar(&f.overwrite, "overwrite", false, "replace job.yaml and schema.yaml if they exist")
	hideFlags(flags, writingFlags+" "+connectingFlags+" mysql no-infer trust-pipes verbose metrics")
	groupFlags(command, "overwrite")
	return command
}

func (f *initFlags) init(verb *cobra.Command, paths []string) error {
	if job := settings.JobFile(verb).Path; job != "" {
		return exit.Usagef("init writes a job file, and was given %s; name the input instead, or run jgload schema infer for a schema", job)
	}
	options, err := f.options(verb, paths)
	if err != nil {
		return err
	}
	if err := f.refuseOverwrite(options.SchemaFile == ""); err != nil {
		return err
	}
	outline, err := runJob(verb, f.run, options, func(o loader.Options) (*loader.Outline, error) {
		return loader.MakeOutline(verb.Context(), o)
	})
	if err != nil {
		return err
	}
	result, err := f.write(verb.Flags(), outline)
	if err != nil {
		return err
	}
	if f.run.json {
		return printJSON(verb, result)
	}
	printInit(verb, result)
	return nil
}

func (f *initFlags) refuseOverwrite(writesSchema bool) error {
	for _, name := range []string{jobName, schemaName} {
		if _, err := os.Lstat(name); err == nil && !f.overwrite && (name == jobName || writesSchema) {
			return exit.Usagef("%s exists; move it away, or give --overwrite", name)
		}
	}
	return nil
}

func (f *initFlags) write(flags *pflag.FlagSet, outline *loader.Outline) (initResult, error) {
	result := initResult{JobFile: jobName}
	for _, source := range outline.Sources {
		if source.Unknown != nil {
			result.Unmapped = append(result.Unmapped, source.Paths...)
		}
	}
	job, err := f.jobText(flags, outline)
	if err != nil {
		return result, err
	}
	if outline.Schema != nil {
		result.SchemaFile = schemaName
		var text bytes.Buffer
		if err := outline.Schema.Write(&text); err != nil {
			return result, err
		}
		if err := os.WriteFile(schemaName, text.Bytes(), 0o666); err != nil {
			return result, err
		}
	}
	return result, os.WriteFile(jobName, job, 0o666)
}

// jobText has the flags that the user gave and the help shows, so it never has an address or a password.
func (f *initFlags) jobText(flags *pflag.FlagSet, outline *loader.Outline) ([]byte, error) {
	var draft jobfile.Draft
	var errs []error
	schemaFile := ""
	if outline.Schema != nil {
		schemaFile = schemaName
	}
	for _, setting := range [][2]string{
		{"schema", schemaFile}, {"on-missing-vertex", outline.OnMissingVertex}, {"on-duplicate-vertex", outline.OnDuplicateVertex},
	} {
		if setting[1] != "" && flags.Lookup(setting[0]).Value.String() == "" {
			errs = append(errs, draft.Set(setting[0], setting[1]))
		}
	}
	unsaved := strings.Fields(unsavedFlags)
	if !outline.NeedsLabelColumn && f.given.Parse.LabelColumn != "none" {
		unsaved = append(unsaved, "label-column")
	}
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && !flag.Hidden && flag.Value.String() != "" && !slices.Contains(unsaved, flag.Name) {
			errs = append(errs, draft.Set(flag.Name, valueOf(flag)))
		}
	})
	text, err := draft.Text(outline.Sources)
	return text, errors.Join(append(errs, err)...)
}

// valueOf returns a flag's value in the form from which a job file sets it again.
func valueOf(flag *pflag.Flag) any {
	text := flag.Value.String()
	switch flag.Value.Type() {
	case "bool":
		return text == "true"
	case "int64":
		number, _ := strconv.ParseInt(text, 10, 64)
		return number
	case "stringArray":
		return flag.Value.(pflag.SliceValue).GetSlice()
	case "stringSlice":
		return text[1 : len(text)-1] // a row of CSV in brackets
	}
	return text
}

func printInit(verb *cobra.Command, r initResult) {
	out := verb.OutOrStdout()
	switch {
	case len(r.Unmapped) > 0:
		terminal.Printf(out, "Wrote %s, but could not tell which column is which in %s.\nReplace %s in it, and then run:\n",
			r.JobFile, strings.Join(r.Unmapped[:min(len(r.Unmapped), 5)], ", "), jobfile.UnknownColumn)
	case r.SchemaFile == "":
		fmt.Fprintf(out, "Wrote %s. Edit it if you like, and then run:\n", r.JobFile)
	default:
		fmt.Fprintf(out, "Wrote %s and %s. Edit them if you like, and then run:\n", r.JobFile, r.SchemaFile)
	}
	fmt.Fprintf(out, "  jgload load --job %s\n", r.JobFile)
}
