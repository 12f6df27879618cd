// Package sync is the verb that keeps a graph equal to some tables of MySQL.
package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	gosync "sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"jgload/internal/client/retry"
	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/route"
	"jgload/internal/job"
	"jgload/internal/source/binlog"
	"jgload/internal/source/mysql"
	"jgload/internal/step/input"
	"jgload/internal/verb/load"
	"jgload/internal/verb/sync/mirror"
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

// Source is a table, with a mapping, statements, or both.
type Source struct {
	Table   string // NAME or DATABASE.NAME
	Mapping *parsers.Mapping
	Parse   parsers.Options
	// These are Gremlin statements, which run with each change of their kind.
	OnInsert, OnUpdate, OnDelete []string
}

// Status is what a sync has done since it was started.
type Status struct {
	Position string
	// These count the rows of the binlog that the graph has acknowledged.
	Inserts int64
	Updates int64
	Deletes int64
	// Rejected counts the snapshot's bad records too. Skipped edges lacked an end, and Detached ones went with a vertex.
	Rejected   int64
	Skipped    int64
	Detached   int64
	Reconnects int64
	mirror.Effect
	// Behind is when the oldest change that the graph may lack was committed. It is zero if there is none.
	Behind time.Time
}

// Result is a sync's outcome, whether it has failed or not.
type Result struct {
	Name    string
	Seconds float64
	Status
	Snapshot    *load.Result // if this run loaded one by the bulk engines
	RejectsFile string
}

// syncer is one run of Sync, which outlives its connections.
type syncer struct {
	opt     Options
	job     *job.Run
	mysql   mysql.Server
	sources []*mirror.Source
	tables  []*binlog.Table
	result  Result

	owner       string // tells this run from others in the ledger
	held        bool   // it has had the position
	formerOwner string // whose that was before, and is again if a crash of Cassandra takes the last writes back
	saves       int    // how often it has stored that

	mu        gosync.Mutex
	status    Status
	announced map[string]bool
}

// Run takes a snapshot of some tables unless the graph has one, and then follows their changes until the context ends,
// or with UntilCaughtUp until there are none. It reconnects by itself.
func Run(ctx context.Context, opt Options) (*Result, error) {
	s := &syncer{opt: opt, owner: ledger.NewID(time.Now()), announced: map[string]bool{}}
	if err := s.check(); err != nil {
		return nil, err
	}
	if opt.Progress != nil {
		s.opt.Resources.Progress = func(p job.Progress) { opt.Progress(p, s.statusNow()) }
	}
	timing, err := job.Do(ctx, s.opt.Resources, func(ctx context.Context, run *job.Run) error {
		s.job = run
		return s.run(ctx)
	})
	if !s.held && (err != nil || !s.opt.DryRun) {
		return nil, err
	}
	s.result.Status = s.statusNow()
	s.result.Seconds = timing.Seconds
	return &s.result, err
}

func (s *syncer) count(change func(*Status)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.status)
}

func (s *syncer) statusNow() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.status
}

func (s *syncer) check() (err error) {
	if len(s.opt.Sources) == 0 {
		return work.Refuse("no tables to follow: give a --job file with sources, each a table with a mapping or statements")
	} else if s.opt.Input, err = s.opt.Input.Complete(); err != nil {
		return err
	} else if s.opt.Route.Deliver == route.None {
		return work.Refuse("--deliver none would leave the snapshot out of the graph")
	} else if s.opt.Start = cmp.Or(s.opt.Start, startSnapshot); s.opt.Resnapshot && s.opt.Start != startSnapshot {
		return work.Refuse("--resnapshot starts from a snapshot; leave out --start")
	} else if s.opt.Replaces != "" && !s.opt.Resnapshot {
		return work.Refuse("--replaces needs --resnapshot, which finds out what the rows still give of the other sync's elements")
	} else if s.mysql, err = mysql.ParseDSN(s.opt.Input.MySQL); err != nil {
		return err
	}
	for _, source := range s.opt.Sources {
		if err := s.addSource(source); err != nil {
			return err
		}
	}
	// The order of the tables in the job file changes nothing.
	slices.SortStableFunc(s.sources, func(a, b *mirror.Source) int { return strings.Compare(a.Name, b.Name) })
	return nil
}

func (s *syncer) addSource(given Source) error {
	database, name, qualified := strings.Cut(given.Table, ".")
	if !qualified {
		database, name = s.mysql.Database(), given.Table
	}
	if database == "" {
		return work.Refuse("the table %q needs its database, as DATABASE.TABLE or at the end of --mysql", name)
	}
	i := slices.IndexFunc(s.tables, func(t *binlog.Table) bool { return t.Database == database && t.Name == name })
	if i < 0 {
		i, s.tables = len(s.tables), append(s.tables, &binlog.Table{Database: database, Name: name})
	}
	t := s.tables[i]
	source := &mirror.Source{
		Name: "mysql://" + database + "/" + name, Table: t, List: t.String(), Mapping: given.Mapping, Options: given.Parse, Statements: map[binlog.Kind][]string{},
	}
	for slices.ContainsFunc(s.sources, func(other *mirror.Source) bool { return other.List == source.List }) {
		source.List += "'"
	}
	for kind, list := range map[binlog.Kind][]string{binlog.Insert: given.OnInsert, binlog.Update: given.OnUpdate, binlog.Delete: given.OnDelete} {
		if len(list) > 0 {
			source.Statements[kind], t.All = list, true
		}
	}
	if given.Mapping != nil {
		if err := given.Mapping.Validate(); err != nil {
			return work.Refuse("%s: %v", source.Name, err)
		}
		t.Used = append(t.Used, given.Mapping.UsedColumns()...)
	} else if len(source.Statements) == 0 {
		return work.Refuse("%s has neither a mapping nor statements", source.Name)
	}
	s.sources = append(s.sources, source)
	return nil
}

// run starts a session after each failure that may pass. Each goes on from the ledger, just as after a kill.
func (s *syncer) run(ctx context.Context) error {
	// A server that is starting or stopping fails in many ways, so any error gets a few tries.
	const triesOfOddErrors = 4
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 200*time.Millisecond, 5*time.Second
	for tries := 1; ; tries++ {
		session := &syncSession{syncer: s}
		err := session.run(ctx)
		if session.advanced {
			tries = 1
			pauses.Reset()
		}
		isWorthWaiting := isPassing(err) || !session.connected || errors.Is(err, errPartnerStopped) && !s.opt.UntilCaughtUp
		if err == nil || ctx.Err() != nil || !s.held || isFinal(err) || !isWorthWaiting && tries >= triesOfOddErrors {
			return err
		} else if isWorthWaiting {
			tries--
		}
		s.count(func(t *Status) {
			t.Reconnects, t.Behind = t.Reconnects+1, cmp.Or(t.Behind, time.Now())
		})
		s.job.Notice(fmt.Sprintf("trying again after: %v", err))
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
	return graph.IsTransient(err) || binlog.IsTransient(err) || errors.Is(err, ledger.ErrOvertaken) || errors.Is(err, errLockLingers) ||
		errors.Is(err, context.Canceled) // as gocql reports a connection that closes
}

// once is notice for what each session, or each look at the catalog, would say again.
func (s *syncer) once(text string) {
	s.mu.Lock()
	said := s.announced[text]
	s.announced[text] = true
	s.mu.Unlock()
	if !said {
		s.job.Notice(text)
	}
}
