package sync

import (
	"context"
	"fmt"
	"slices"

	"jgload/bench/harness"
)

// A contest is some contenders that take turns.
type contest struct {
	prepare    func(*bench, context.Context) error // before its first run; optional
	contenders []contender
}

type contender struct {
	harness.Case
	unit string
	run  func(*bench, context.Context, *result) error
}

// contests are in the order in which they run.
var contests = []contest{
	{(*bench).warmUp, []contender{
		{inGroup("catch-up", "catching-up", "`sync`, catching up"), "changes", (*bench).catchUp},
		{inGroup("catch-up", "one-connection", "a Gremlin transaction per row, 1 connection"), "changes", baselineOn(1)},
		{inGroup("catch-up", "four-connections", "a Gremlin transaction per row, 4 connections"), "changes", baselineOn(4)},
	}},
	{(*bench).fillForSnapshot, []contender{
		{inGroup("snapshot", "from-mysql", "`sync`, the snapshot"), "rows", loading("sync", "--until-caught-up")},
		{inGroup("snapshot", "from-csv", "`load`, from CSV"), "rows", loading("load")},
	}},
	{nil, []contender{{Case: lagCase, run: (*bench).measureLag}}},
}

var lagCase = harness.Case{Name: "lag", Title: "`sync`, under a steady load"}

func inGroup(group, name, title string) harness.Case {
	return harness.Case{Name: name, Title: title, Groups: []string{group}}
}

func caseList() (cases []harness.Case) {
	for _, contest := range contests {
		for _, c := range contest.contenders {
			cases = append(cases, c.Case)
		}
	}
	return cases
}

func targets(rs results) []harness.Target {
	catchingUp := rs["catching-up"].Rate()
	return []harness.Target{
		{Title: "catching up, over 1 connection", Value: catchingUp / rs["one-connection"].Rate(), Floor: 10},
		{Title: "catching up, over 4 connections", Value: catchingUp / rs["four-connections"].Rate()},
		{Title: "the snapshot, over `load`", Value: rs["from-mysql"].Rate() / rs["from-csv"].Rate(), Floor: 0.5},
	}
}

type step = harness.Step[result]

func (b *bench) steps() (all []step) {
	for _, contest := range contests {
		chosen := slices.DeleteFunc(slices.Clone(contest.contenders), func(c contender) bool { return !b.opt.Chose(c.Case) })
		for i, turn := range harness.Rounds(b.opt.Runs, chosen...) {
			measure := func(ctx context.Context, header harness.Header) (result, error) {
				res := result{Header: header, Unit: turn.Case.unit}
				if i == 0 && contest.prepare != nil {
					if err := contest.prepare(b, ctx); err != nil {
						return res, fmt.Errorf("preparing: %w", err)
					}
				}
				if failure := turn.Case.run(b, ctx, &res); failure != nil {
					res.Failure = failure.Error()
				}
				return res, nil
			}
			all = append(all, step{Case: turn.Case.Name, Round: turn.Round, Measure: measure})
		}
	}
	return all
}

func (b *bench) fillForSnapshot(ctx context.Context) error {
	_, err := b.fill(ctx, b.opt.snapshotRows)
	return err
}

// loading times a job that fills an empty graph.
func loading(verb string, flags ...string) func(*bench, context.Context, *result) error {
	return func(b *bench, ctx context.Context, res *result) error {
		res.Size = b.opt.snapshotRows
		return b.onFreshGraph(ctx, func(t trial) ([]change, error) {
			return nil, t.measure(ctx, res, t.job(ctx, verb, flags...).Run)
		})
	}
}
