package jobs_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"jgload/internal/job"
	"jgload/internal/rules"
	"jgload/internal/step/input"
	"jgload/internal/store/memory"
	"jgload/internal/testing/graphtest"
	"jgload/internal/verb/jobs"
	"jgload/internal/verb/load"
)

func optionsFor(t *testing.T, g *graphtest.Graph, files ...string) load.Options {
	return load.Options{Graph: g, Resources: g.Resources(), Input: input.Options{Key: "uid", Inputs: graphtest.Files(t, files...)}}
}

func mustRun(t *testing.T, opt load.Options) *load.Result {
	t.Helper()
	result, err := load.Run(t.Context(), opt)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func onlyJob(t *testing.T, g *graphtest.Graph) jobs.Job {
	t.Helper()
	list, err := jobs.List(t.Context(), g, false)
	if err != nil || len(list) != 1 {
		t.Fatalf("jobs %+v, error %v", list, err)
	}
	return list[0]
}

func outcomesOf(j jobs.Job) (outcomes []string) {
	for _, run := range j.Runs {
		outcomes = append(outcomes, run.Outcome)
	}
	return outcomes
}

// beforeFirstCell runs a function once, when a job is about to write its first index entry.
func beforeFirstCell(g *graphtest.Graph, do func() error) {
	first := make(chan struct{}, 1)
	first <- struct{}{}
	g.BeforeChange(func(c memory.Change) error {
		if c.Table != "graphindex" {
			return nil
		}
		select {
		case <-first:
			return do()
		default:
			return nil
		}
	})
}

func TestAJobKeepsItsTimesAndOptionsButNoSecret(t *testing.T) {
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		opt := optionsFor(t, g, firstFiles...)
		opt.Resources.Workers = 3
		opt.Resources.Memory = 1536 << 20
		opt.Input.MySQL = "ann:secret@tcp(127.0.0.1:1)/shop"
		opt.Input.OnExistingEdge = rules.Keep
		opt.Input.Parse.Null = []string{"0", strings.Repeat("x", 1000)}
		beforeFirstCell(g, func() error {
			time.Sleep(time.Second)
			return nil
		})
		began := time.Now()
		result := mustRun(t, opt)
		opt.Resources.Workers = 1
		mustRun(t, opt) // it writes nothing, and so is no command of the job

		got := onlyJob(t, g)
		if !got.Started.Equal(began) || got.Seconds < 1 || got.Seconds != result.Seconds || got.ElementsPerSecond != 3/result.Seconds {
			t.Errorf("the times are %+v, and the load's were %+v", got.Times, result.Timing)
		}
		if !slices.Equal(got.Phases, job.SumPhases(result.Phases)) || !slices.Equal(outcomesOf(got), []string{"loaded"}) {
			t.Fatalf("the commands are %+v, and the load's phases were %v", got.Runs, result.Phases)
		}
		want := map[string]string{
			"engine": "cql", "workers": "3", "memory": "1.5GiB", "key": "uid", "on-existing-edge": "keep",
			"null": "0," + strings.Repeat("x", 198) + "…",
		}
		if !maps.Equal(got.Runs[0].Options, want) {
			t.Errorf("the options are %v", got.Runs[0].Options)
		}
	})
}

func TestAStoppedCommandCountsAndThePauseAfterItDoesNot(t *testing.T) {
	for _, outcome := range []string{"", "interrupted", "failed"} {
		graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
			opt := optionsFor(t, g, firstFiles...)
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			beforeFirstCell(g, func() error {
				time.Sleep(61 * time.Second)
				switch outcome {
				case "": // killed
					g.InterruptAfter(0)
					return nil
				case "interrupted":
					interrupt()
				}
				return errors.New("stopped")
			})
			if _, err := load.Run(ctx, opt); err == nil {
				t.Fatal("the load was not stopped")
			}
			half := onlyJob(t, g)
			if half.Seconds < 59 || half.ElementsPerSecond != 0 {
				t.Errorf("%q: the unfinished job has %+v", outcome, half.Times)
			}
			time.Sleep(time.Hour)
			result := mustRun(t, opt)
			done := onlyJob(t, g)
			if int(done.Seconds) != int(half.Seconds+result.Seconds) || !slices.Equal(outcomesOf(done), []string{outcome, "loaded"}) {
				t.Errorf("%q: the job took %v s, in %+v", outcome, done.Seconds, done.Runs)
			}
		})
	}
}

func TestEachShardIsACommandOfItsJob(t *testing.T) {
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		opt := optionsFor(t, g, firstFiles...)
		opt.Shards = 2
		for opt.Shard = range opt.Shards {
			mustRun(t, opt)
			time.Sleep(time.Second)
		}
		got := onlyJob(t, g)
		if !slices.Equal(outcomesOf(got), []string{"shard-done", "loaded"}) || got.Runs[1].Options["shard"] != "1/2" {
			t.Errorf("the commands are %+v", got.Runs)
		}
	})
}

func TestALoadDoesNotFailForWantOfItsNote(t *testing.T) {
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		g.BeforeChange(func(c memory.Change) error {
			if strings.HasPrefix(string(c.Key), "runs/") {
				return errors.New("refused")
			}
			return nil
		})
		var notices string
		opt := optionsFor(t, g, firstFiles...)
		opt.Resources.Notice = func(text string) { notices += text }
		mustRun(t, opt)
		if got := onlyJob(t, g); got.State != "done" || got.Runs != nil || !strings.Contains(notices, "lacks the end of this command") {
			t.Errorf("the job is %+v, after the notices %q", got, notices)
		}
	})
}

func TestTheListNamesTheFirstOfManyFiles(t *testing.T) {
	graphtest.Run(t, func(t *testing.T, g *graphtest.Graph) {
		var files []string
		for i := range 200 {
			files = append(files, fmt.Sprint(people, "p", i, ",1\n"))
		}
		mustLoad(t, g, files...)
		if got := onlyJob(t, g); got.Names.Count != 200 || !slices.Equal(got.Names.First, []string{"0.csv", "1.csv", "2.csv"}) {
			t.Errorf("the names are %+v", got.Names)
		}
	})
}
