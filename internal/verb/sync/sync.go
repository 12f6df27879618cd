// Package sync is the verb that keeps a graph equal to some tables of MySQL.
//
// A run is a series of sessions, each of which lasts as long as its connections, and goes on from what the ledger has. The
// steps of a session are in session.go. Package mirror says how a change of rows becomes one of the graph.
package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/route"
	"jgload/internal/job"
	"jgload/internal/retry"
	"jgload/internal/source/binlog"
	"jgload/internal/step/input"
	"jgload/internal/verb/sync/partners"
	"jgload/internal/verb/sync/position"
	"jgload/internal/work"
	"jgload/parsers"
	"jgload/schema"
)

// Options describe a sync. loader.Options describes the fields.
type Options struct {
	Graph graph.Opener
	// Resources has no Progress. That below takes its place.
	Resources job.Resources
	Progress  func(job.Progress, Status)
	// Of Input, the inputs and the policies for repeated and existing elements do not apply.
	Input   input.Options
	Route   route.Options
	Sources []Source

	Name, Start, Replaces     string
	Resnapshot, UntilCaughtUp bool
	Rescan, DryRun            bool
}

// The values of Options.Start, beside positions.
const (
	startSnapshot = "snapshot"
	startLatest   = "latest"
)

// Source is a table, with a mapping, statements, or both.
type Source struct {
	Table   string // NAME or DATABASE.NAME
	Mapping *parsers.Mapping
	Parse   parsers.Options
	// These are Gremlin statements, which run with each change of their kind.
	OnInsert, OnUpdate, OnDelete []string
}

// Result is a sync's outcome, whether it has failed or not.
type Result struct {
	Name    string
	Seconds float64
	Status
}

// task is what a session is asked to do, and whom it tells. It holds nothing that a step finds out.
type task struct {
	Options
	tables *tableSet
	run    *job.Run
	status *tracker
}

// Run takes a snapshot of some tables unless the graph has one, and then follows their changes until the context ends,
// or with UntilCaughtUp until there are none. It reconnects by itself.
func Run(ctx context.Context, opt Options) (*Result, error) { return runOn(ctx, opt, connectToMySQL) }

func runOn(ctx context.Context, given Options, connect connector) (*Result, error) {
	opt, err := given.complete()
	if err != nil {
		return nil, err
	}
	tables, err := newTableSet(opt.Input, opt.Sources)
	if err != nil {
		return nil, err
	}
	status := &tracker{said: map[string]bool{}}
	if opt.Progress != nil {
		opt.Resources.Progress = func(p job.Progress) { given.Progress(p, status.now()) }
	}
	holder := position.NewHolder(opt.Name, tables.names(), func(at binlog.Checkpoint) {
		status.update(func(s *Status) { s.Position = at.String() })
	})
	timing, err := job.Do(ctx, opt.Resources, func(ctx context.Context, run *job.Run) error {
		status.notice = run.Notice
		return runSessions(ctx, task{Options: opt, tables: tables, run: run, status: status}, connect, holder)
	})
	if !holder.HasHeld && (err != nil || !opt.DryRun) {
		return nil, err
	}
	return &Result{Name: holder.Name, Seconds: timing.Seconds, Status: status.now()}, err
}

func (o Options) complete() (_ Options, err error) {
	if len(o.Sources) == 0 {
		return o, work.Refuse("no tables to follow: give a --job file with sources, each a table with a mapping or statements")
	}
	o.Input, err = o.Input.Complete()
	if err != nil {
		return o, err
	}
	o.Start = cmp.Or(o.Start, startSnapshot)
	switch {
	case o.Route.Deliver == route.None:
		return o, work.Refuse("--deliver none would leave the snapshot out of the graph")
	case o.Resnapshot && o.Start != startSnapshot:
		return o, work.Refuse("--resnapshot starts from a snapshot; leave out --start")
	case o.Replaces != "" && !o.Resnapshot:
		return o, work.Refuse("--replaces needs --resnapshot, which finds out what the rows still give of the other sync's elements")
	}
	return o, nil
}

// runSessions starts a session after each failure that may pass. Each goes on from the ledger, just as after a kill.
func runSessions(ctx context.Context, t task, connect connector, holder *position.Holder) error {
	// A server that is starting or stopping fails in many ways, so any error gets a few tries.
	const triesOfOddErrors = 4
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = 200 * time.Millisecond
	pauses.MaxInterval = 5 * time.Second
	for oddErrors := 0; ; {
		wasConnected, err := runSession(ctx, t, connect, holder)
		if err == nil || ctx.Err() != nil || !holder.HasHeld || isFinal(err) {
			return err
		}
		if holder.HasAdvanced {
			holder.HasAdvanced = false
			oddErrors = 0
			pauses.Reset()
		}
		if isWorthWaiting := isPassing(err) || !wasConnected || errors.Is(err, partners.ErrStopped) && !t.UntilCaughtUp; !isWorthWaiting {
			oddErrors++
		}
		if oddErrors == triesOfOddErrors {
			return err
		}
		t.status.update(func(s *Status) {
			s.Reconnects++
			s.Behind = cmp.Or(s.Behind, time.Now())
		})
		t.run.Notice(fmt.Sprintf("trying again after: %v", err))
		if err := retry.Sleep(ctx, pauses.NextBackOff()); err != nil {
			return err
		}
	}
}

func isFinal(err error) bool {
	return errors.As(err, new(*work.Refusal)) || errors.As(err, new(*binlog.Stop)) || errors.As(err, new(*parsers.Error)) ||
		errors.As(err, new(*parsers.UsageError)) || errors.As(err, new(*schema.FileError)) || errors.As(err, new(*schema.ConflictError))
}

func isPassing(err error) bool {
	return graph.IsTransient(err) || binlog.IsTransient(err) || errors.Is(err, ledger.ErrOvertaken) ||
		errors.Is(err, position.ErrLockLingers) || errors.Is(err, context.Canceled) // as gocql reports a connection that closes
}
