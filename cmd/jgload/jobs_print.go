package main

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"jgload/internal/cli/terminal"
	"jgload/loader"
)

// namesWidth is the room for the names of a job's files in the list.
const namesWidth = 48

// printJobs gives each job a line, or two if one is wider than the terminal. A width of 0 is no limit.
func printJobs(out io.Writer, jobs []loader.Job, width int) error {
	var figures strings.Builder
	table := tabwriter.NewWriter(&figures, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tSTATE\tENGINE\tVERTICES\tEDGES\tTIME\tRATE\t")
	rest := []string{"STARTED               FILES"}
	for _, job := range jobs {
		rate := "-"
		if job.ElementsPerSecond > 0 {
			rate = formatRate(job) + "/s"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t\n", job.ID, job.State, job.Engine,
			humanize.Comma(job.Vertices.Created), humanize.Comma(job.Edges.Created), formatSeconds(job.Seconds), rate)
		rest = append(rest, formatStart(job.Started)+"  "+formatNames(job))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	rows := strings.Split(figures.String(), "\n")
	isTooWide := func(end string) bool { return width > 0 && utf8.RuneCountInString(rows[0]+end) > width }
	isFolded := slices.ContainsFunc(rest, isTooWide)
	var text strings.Builder
	for i, end := range rest {
		if isFolded {
			rows[i] = strings.TrimRight(rows[i], " ") + "\n  "
		}
		text.WriteString(rows[i] + end + "\n")
	}
	return terminal.Printf(out, "%s", text.String())
}

// formatNames names as many of a job's files as fit, and at least the end of the first.
func formatNames(job loader.Job) string {
	var names []string
	for _, name := range job.FirstFiles {
		names = append(names, terminal.Quote(name))
	}
	for n := len(names); n > 0; n-- {
		text := strings.Join(names[:n], ", ")
		if n < job.FileCount {
			text += fmt.Sprintf(" and %s more", humanize.Comma(int64(job.FileCount-n)))
		}
		runes := []rune(text)
		if len(runes) <= namesWidth {
			return text
		}
		if n == 1 {
			return "…" + string(runes[len(runes)-namesWidth+1:])
		}
	}
	return "-"
}

func formatRate(job loader.Job) string {
	return humanize.Comma(int64(math.Round(job.ElementsPerSecond)))
}

func formatStart(at time.Time) string { return at.UTC().Format(time.RFC3339) }

func formatSeconds(seconds float64) string {
	switch {
	case seconds == 0:
		return "-"
	case seconds < 60:
		return fmt.Sprintf("%.1fs", seconds)
	}
	return time.Duration(seconds * float64(time.Second)).Round(time.Second).String()
}

// indent starts a further line of a field of printJob.
const indent = "\n          "

func printJob(out io.Writer, job loader.Job) error {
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
	return terminal.Printf(out, "%s\n%sfiles:    %s\n", text, formatTimes(job), strings.Join(job.Files, indent))
}

func formatParts(p loader.Parts) string {
	return fmt.Sprintf("%d of %d delivered", p.Delivered, p.Total)
}

// formatTimes lists the job's commands, unless one did all of it.
func formatTimes(job loader.Job) string {
	text := "started:  " + formatStart(job.Started) + "\n"
	if job.Seconds > 0 {
		text += "time:     " + formatSeconds(job.Seconds)
		if job.ElementsPerSecond > 0 {
			text += fmt.Sprintf(", %s elements a second", formatRate(job))
		}
		text += "\nphases:   " + formatPhases(job.Phases) + "\n"
	}
	if len(job.Runs) == 1 && job.Runs[0].Outcome == loader.Loaded && job.Seconds > 0 {
		return text + "options:  " + formatOptions(job.Options) + "\n"
	}
	for _, run := range job.Runs {
		text += fmt.Sprintf("command:  %s for %s: %s", formatStart(run.Started), formatSeconds(run.Seconds), run.Outcome)
		text += indent + formatOptions(run.Options) + "\n"
	}
	return text
}

func formatPhases(phases []loader.Phase) string {
	var items []string
	for _, phase := range phases {
		items = append(items, phase.Name+" "+formatSeconds(phase.Seconds))
	}
	return fill(items, ",")
}

func formatOptions(options map[string]string) string {
	var items []string
	for _, flag := range slices.Sorted(maps.Keys(options)) {
		items = append(items, "--"+flag+"="+terminal.Quote(options[flag]))
	}
	return fill(items, "")
}

// fill joins the items of a field in lines of up to 80 columns.
func fill(items []string, separator string) string {
	const room = 80 - len(indent)
	var lines []string
	for _, item := range items {
		if last := len(lines) - 1; last >= 0 && len(lines[last]+separator+" "+item) <= room {
			lines[last] += separator + " " + item
		} else {
			lines = append(lines, item)
		}
	}
	return strings.Join(lines, separator+indent)
}
