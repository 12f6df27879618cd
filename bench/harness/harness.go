// Package harness has what the benchmarks share: their flags, fresh graphs, the wait for an idle machine, the timing of commands,
// the file of results, and the report.
//
// Runs go one at a time. Each is appended to the file of results as it ends, and the report is made from that file alone.
package harness

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"

	"jgload/internal/testing/testservers"
)

// Benchmark is a set of cases whose runs give results of one type.
type Benchmark[R Result] struct {
	Name      string // of its make target, and in the marks of its section in the manual
	Options   Options
	Cases     []Case // in the order of the report
	Baselines string // how they were set up, for the report

	Plan    func(context.Context, *testservers.Workspace) ([]Step[R], error)
	Targets func(Results[R]) []Target
	Report  func(*Report, Results[R])
	Chart   func(Results[R]) []byte // an SVG; optional
}

// Step is one run of a case.
type Step[R Result] struct {
	Case  string
	Round int
	// Measure completes the header. A contender that fails is a result; an error means that the benchmark cannot go on.
	Measure func(context.Context, Header) (R, error)
}

// Run measures the chosen cases and publishes the report. It fails if a run failed or a floor was missed.
func (b Benchmark[R]) Run(ctx context.Context) error {
	if err := b.Options.check(b.Cases); err != nil {
		return err
	}
	if b.Options.Docs != "" {
		if _, err := withSection(b.Options.Docs, b.Name, ""); err != nil {
			return err // now, not after the runs
		}
	}
	if slices.ContainsFunc(b.Cases, b.Options.Chose) {
		if err := b.measure(ctx); err != nil {
			return err
		}
	}
	all, err := readResults[R](b.Options.Results)
	if err != nil {
		return err
	}
	latest := Latest(all)
	if err := b.publish(latest); err != nil {
		return err
	}
	return errors.Join(b.Failures(latest)...)
}

func (b Benchmark[R]) measure(ctx context.Context) error {
	setup, err := describeSetup(b.Options, b.Baselines)
	if err != nil {
		return err
	}
	workspace, err := testservers.NewWorkspace(b.Options.WorkDir)
	if err != nil {
		return err
	}
	defer workspace.Close()
	steps, err := b.Plan(ctx, workspace)
	if err != nil {
		return err
	}
	log.Printf("%d runs; results go to %s", len(steps), b.Options.Results)
	for i, step := range steps {
		result, err := step.Measure(ctx, Header{Version: resultVersion, Case: step.Case, Round: step.Round, Setup: setup})
		if err == nil {
			err = ctx.Err() // an interrupted run is not a failed one
		}
		if err != nil {
			return fmt.Errorf("%s: %w", step.Case, err)
		}
		if err := appendResult(b.Options.Results, result); err != nil {
			return err
		}
		if failure := result.header().Failure; failure != "" {
			log.Printf("%d/%d %s FAILED: %s", i+1, len(steps), step.Case, failure)
		} else {
			log.Printf("%d/%d %s: %s", i+1, len(steps), step.Case, result.Summary())
		}
	}
	return nil
}

// Failures lists the failed runs and the missed floors.
func (b Benchmark[R]) Failures(results Results[R]) (failures []error) {
	for _, c := range b.Cases {
		for _, result := range results[c.Name] {
			if run := result.header(); run.Failure != "" {
				failures = append(failures, fmt.Errorf("run %d of %s failed: %s", run.Round, run.Case, run.Failure))
			}
		}
	}
	for _, t := range b.Targets(results) {
		if t.isMissed() {
			failures = append(failures, fmt.Errorf("missed a floor: %s is %.2f against %g", t.Title, t.Value, t.Floor))
		}
	}
	return failures
}
