package main

import (
	"fmt"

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
	verbose    bool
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
	list := &cobra.Command{Use: "list", Short: "List the jobs, the latest last", Args: cobra.NoArgs, RunE: f.list}
	list.Flags().BoolVar(&f.verbose, "verbose", false, "show each job in full, with its phases, options and all its files")
	for _, command := range []*cobra.Command{
		list,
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
	if f.json || f.verbose {
		list = loader.Jobs
	}
	jobs, err := list(command.Context(), f.connection.options())
	if err != nil {
		return err
	}
	if f.json {
		return printJSON(command, jobs)
	}
	out := command.OutOrStdout()
	if !f.verbose {
		return printJobs(out, jobs, terminal.Width(out))
	}
	for i, job := range jobs {
		if i > 0 {
			fmt.Fprintln(out)
		}
		if err := printJob(out, job); err != nil {
			return err
		}
	}
	return nil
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
