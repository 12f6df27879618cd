package harness

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// Options are those of every benchmark.
type Options struct {
	Cases        []string
	Runs, Sample int
	Settle       time.Duration

	Jgload, JMX, WorkDir string
	Results, Docs        string

	GraphSettings    []string // given to every graph, and named in the report
	DriverSetting    string   // one more, which changes no figure
	AwaitCompactions bool     // the machine is not idle while Cassandra has any pending
}

// Flags returns the flags that set the options. Cases and Settle keep their values as the defaults.
func (o *Options) Flags(cases []Case) *pflag.FlagSet {
	flags := pflag.NewFlagSet("bench", pflag.ExitOnError)
	flags.SortFlags = false
	flags.StringSliceVar(&o.Cases, "cases", o.Cases, "cases or groups to run: "+strings.Join(choices(cases), ", "))
	flags.IntVar(&o.Runs, "runs", 3, "runs of each case")
	flags.IntVar(&o.Sample, "sample", 200, "how many random elements, rows or changes to read back after each run")
	flags.DurationVar(&o.Settle, "settle", o.Settle, "longest wait for an idle machine before a run")
	flags.StringVar(&o.Jgload, "jgload", "bin/jgload", "the binary to measure; JGLOAD_* variables reach it")
	flags.StringVar(&o.JMX, "jmx", "127.0.0.1:7199", "Cassandra's JMX address, for its figures")
	flags.StringVar(&o.WorkDir, "work-dir", os.TempDir(), "folder for the input and spill files; use Cassandra's file system")
	flags.StringVar(&o.Results, "results", filepath.Join("bench", "results", time.Now().Format("20060102-150405")+".jsonl"),
		"file to append runs to; the report also covers cases already in it")
	flags.StringVar(&o.Docs, "docs", "", "Markdown page whose marked section the report replaces")
	return flags
}

func (o Options) check(cases []Case) error {
	if min(len(o.Cases), o.Runs, o.Sample) < 1 {
		return errors.New("--cases must not be empty, and --runs and --sample must be at least 1")
	}
	known := choices(cases)
	for _, name := range o.Cases {
		if !slices.Contains(known, name) {
			return fmt.Errorf("--cases has no %q; choose from %s", name, strings.Join(known, ", "))
		}
	}
	return nil
}

// Chose reports whether --cases names a case or one of its groups.
func (o Options) Chose(c Case) bool { return slices.ContainsFunc(o.Cases, c.Matches) }

// Case is one contender on one task.
type Case struct {
	Name, Title string
	Groups      []string
}

// Matches reports whether a name is that of the case or of one of its groups.
func (c Case) Matches(name string) bool { return c.Name == name || slices.Contains(c.Groups, name) }

// choices lists what --cases takes: the groups, none, and the cases.
func choices(cases []Case) []string {
	var groups, names []string
	for _, c := range cases {
		groups = append(groups, c.Groups...)
		names = append(names, c.Name)
	}
	slices.Sort(groups)
	return slices.Concat(slices.Compact(groups), []string{"none"}, names)
}

// Turn is a case in a round. Rounds count from 1.
type Turn[C any] struct {
	Case  C
	Round int
}

// Rounds has the cases take turns, so that a slow spell of the machine falls on all alike.
func Rounds[C any](rounds int, cases ...C) (turns []Turn[C]) {
	for round := 1; round <= rounds; round++ {
		for _, c := range cases {
			turns = append(turns, Turn[C]{c, round})
		}
	}
	return turns
}
