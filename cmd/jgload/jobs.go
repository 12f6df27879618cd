package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"jgload/internal/cli/exit"
	"jgload/internal/cli/progress"
	"jgload/internal/cli/settings"
	"jgload/internal/cli/terminal"
	"jgload/loader"
)

type jobsFlags struct {
	connection connectionFlags
	json       bool
	tempDir    string
}

func newJobsCommand() *cobra.Command {
	var f jobsFlags
	group := &cobra.Command{Use: "jobs", Short: "Show the graph's ledger of jobs, or undo or give up one of them"}
	undo := &cobra.Command{
		Use:   "undo ID",
		Short: "Take out what an unfinished job, or the latest one, added",
		Long: `Undo deletes the vertices, edges and index entries that a job added. It needs no input files, and leaves the schema.
It first reads the whole graph, and refuses if others have added to the job's elements or changed them.

The same command finishes an undo that was stopped.`,
		Args: cobra.ExactArgs(1),
		RunE: f.undo,
	}
	undo.Flags().StringVar(&f.tempDir, "temp-dir", "", "`DIR` for the list of what is to be deleted (default: under JGLOAD_HOME)")
	settings.MarkPaths(undo.Flags(), "temp-dir")
	for _, command := range []*cobra.Command{
		{Use: "list", Short: "List the jobs, the latest last", Args: cobra.NoArgs, RunE: f.list},
		{Use: "show ID", Short: `Show one job; "last" is an ID too`, Args: cobra.ExactArgs(1), RunE: f.show},
		undo,
		{
			Use: "abandon ID", Short: "Unblock the graph from an unfinished job, keeping the elements that it wrote whole",
			Args: cobra.ExactArgs(1), RunE: f.abandon,
		},
	} {
		f.connection.add(command.Flags())
		command.Flags().BoolVar(&f.json, "json", false, "print JSON")
		groupFlags(command, "gremlin graph json")
		group.AddCommand(command)
	}
	return group
}

func (f *jobsFlags) list(command *cobra.Command, _ []string) error {
	list := loader.JobSummaries
	if f.json {
		list = loader.Jobs
	}
	jobs, err := list(command.Context(), f.connection.options())
	if err != nil {
		return err
	}
	if f.json {
		return printJSON(command, jobs)
	}
	table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tSTATE\tENGINE\tVERTICES\tEDGES")
	for _, job := range jobs {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n",
			job.ID, job.State, job.Engine, humanize.Comma(job.Vertices.Created), humanize.Comma(job.Edges.Created))
	}
	return table.Flush()
}

func (f *jobsFlags) show(command *cobra.Command, args []string) error {
	job, err := loader.FindJob(command.Context(), f.connection.options(), args[0])
	if err != nil {
		return err
	}
	return f.print(command, job)
}

func (f *jobsFlags) undo(command *cobra.Command, args []string) error {
	display := progress.New(command.ErrOrStderr(), false)
	job, err := loader.Undo(command.Context(), f.connection.options(), args[0],
		loader.UndoOptions{TempDir: f.tempDir, Notice: display.Notice, Progress: display.Update})
	display.Close(err)
	if err != nil {
		return exit.Resumable(err)
	}
	return f.print(command, job)
}

func (f *jobsFlags) abandon(command *cobra.Command, args []string) error {
	job, err := loader.Abandon(command.Context(), f.connection.options(), args[0])
	if err != nil {
		return err
	}
	return f.print(command, job)
}

func (f *jobsFlags) print(command *cobra.Command, job loader.Job) error {
	if f.json {
		return printJSON(command, job)
	}
	return printJob(command.OutOrStdout(), job)
}

func printJob(out io.Writer, job loader.Job) error {
	const indent = "\n          "
	text := fmt.Sprintf("job:      %s\nstate:    %s\nengine:   %s\n", job.ID, job.State, job.Engine)
	if job.State == "undone" {
		// The counts are of all that the job was to create. One that was unfinished had written only some of it.
		text += fmt.Sprintf("removed:  all that it had written of its %s new vertices and %s new edges",
			humanize.Comma(job.Vertices.Created), humanize.Comma(job.Edges.Created))
	} else {
		text += fmt.Sprintf("vertices: %s\nedges:    %s\n", formatCounts(job.Vertices), formatCounts(job.Edges))
		text += "parts:    " + formatParts(job.Parts)
		for i, shard := range job.Shards {
			text += indent + fmt.Sprintf("shard %d/%d: %s", i, len(job.Shards), formatParts(shard))
		}
	}
	return terminal.Printf(out, "%s\nfiles:    %s\n", text, strings.Join(job.Files, indent))
}

func formatParts(p loader.Parts) string {
	return fmt.Sprintf("%d of %d delivered", p.Delivered, p.Total)
}
