package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"jgload/loader"
)

type jobsOptions struct {
	storage
	json    bool
	tempDir string
}

func newJobsCommand() *cobra.Command {
	var o jobsOptions
	group := &cobra.Command{Use: "jobs", Short: "Show the graph's ledger of jobs, or undo or give up one of them"}
	undo := &cobra.Command{
		Use:   "undo ID",
		Short: "Take out what an unfinished job, or the latest one, added",
		Long: `Undo deletes the vertices, edges and index entries that a job added. It needs no input files, and leaves the schema.
It first reads the whole graph, and refuses if others have added to the job's elements or changed them.

The same command finishes an undo that was stopped.`,
		Args: cobra.ExactArgs(1),
		RunE: o.undo,
	}
	undo.Flags().StringVar(&o.tempDir, "temp-dir", "", "`DIR` for the list of what is to be deleted (default: under JGLOAD_HOME)")
	markPaths(undo.Flags(), "temp-dir")
	for _, command := range []*cobra.Command{
		{Use: "list", Short: "List the jobs, the latest last", Args: cobra.NoArgs, RunE: o.list},
		{Use: "show ID", Short: `Show one job; "last" is an ID too`, Args: cobra.ExactArgs(1), RunE: o.show},
		undo,
		{Use: "abandon ID", Short: "Unblock the graph from an unfinished job, keeping the elements that it wrote whole", Args: cobra.ExactArgs(1), RunE: o.abandon},
	} {
		o.addFlags(command.Flags())
		command.Flags().BoolVar(&o.json, "json", false, "print JSON")
		group.AddCommand(command)
	}
	return group
}

func (o *jobsOptions) list(command *cobra.Command, _ []string) error {
	list := loader.JobSummaries
	if o.json {
		list = loader.Jobs
	}
	jobs, err := list(command.Context(), o.forLoader())
	if err != nil {
		return err
	}
	if o.json {
		return json.NewEncoder(command.OutOrStdout()).Encode(jobs)
	}
	table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tSTATE\tENGINE\tVERTICES\tEDGES")
	for _, job := range jobs {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", job.ID, job.State, job.Engine, humanize.Comma(job.Vertices.Created), humanize.Comma(job.Edges.Created))
	}
	return table.Flush()
}

func (o *jobsOptions) show(command *cobra.Command, args []string) error {
	job, err := loader.FindJob(command.Context(), o.forLoader(), args[0])
	if err != nil {
		return err
	}
	return o.print(command.OutOrStdout(), job)
}

func (o *jobsOptions) undo(command *cobra.Command, args []string) error {
	display := newProgressDisplay(command.ErrOrStderr())
	job, err := loader.Undo(command.Context(), o.forLoader(), args[0],
		loader.UndoOptions{TempDir: o.tempDir, Notice: display.notice, Progress: display.update})
	display.close(err)
	if err != nil {
		return resumable(err)
	}
	return o.print(command.OutOrStdout(), job)
}

func (o *jobsOptions) abandon(command *cobra.Command, args []string) error {
	job, err := loader.Abandon(command.Context(), o.forLoader(), args[0])
	if err != nil {
		return err
	}
	return o.print(command.OutOrStdout(), job)
}

func (o *jobsOptions) print(out io.Writer, job loader.Job) error {
	if o.json {
		return json.NewEncoder(out).Encode(job)
	}
	parts := formatParts(job.Parts)
	for i, shard := range job.Shards {
		parts += fmt.Sprintf("\n          shard %d/%d: %s", i, len(job.Shards), formatParts(shard))
	}
	return printEscaped(out, "job:      %s\nstate:    %s\nengine:   %s\nvertices: %s\nedges:    %s\nparts:    %s\nfiles:    %s\n",
		job.ID, job.State, job.Engine, formatCounts(job.Vertices), formatCounts(job.Edges), parts, strings.Join(job.Files, "\n          "))
}

func formatParts(p loader.Parts) string {
	return fmt.Sprintf("%d of %d delivered", p.Delivered, p.Total)
}
