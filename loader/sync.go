package loader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"jgload/internal/client/cassandra"
	"jgload/internal/client/gremlin"
	"jgload/internal/client/retry"
	"jgload/internal/graph/ledger"
	"jgload/internal/source/cdc"
	"jgload/internal/source/sqlsource"
	"jgload/internal/verb/sync/mirror"
	"jgload/internal/work"
	"jgload/parsers"
	"jgload/schema"
)

// SyncOptions describe a sync. Each means what the flag of the same name does. Of Options, the inputs, the policies for
// repeated and existing elements, ReportFile and the shards do not apply. DryRun counts what Resnapshot would change.
type SyncOptions struct {
	Options
	Sources []SyncSource

	Name          string
	Start         string
	Resnapshot    bool
	Replaces      string
	UntilCaughtUp bool
}

// SyncSource is a table, with a mapping, statements, or both.
type SyncSource struct {
	Table   string // NAME or DATABASE.NAME
	Mapping *parsers.Mapping
	Parse   parsers.Options
	// These are Gremlin statements, which run with each change of their kind.
	OnInsert, OnUpdate, OnDelete []string
}

// SyncStatus is what a sync has done since it was started.
type SyncStatus struct {
	Position string `json:"position"`
	// These count the rows of the binlog that the graph has acknowledged.
	Inserts int64 `json:"inserts"`
	Updates int64 `json:"updates"`
	Deletes int64 `json:"deletes"`
	// Rejected counts the snapshot's bad records too. Skipped edges lacked an end, and Detached ones went with a vertex.
	Rejected   int64 `json:"rejected"`
	Skipped    int64 `json:"skipped"`
	Detached   int64 `json:"detached"`
	Reconnects int64 `json:"reconnects"`
	SyncEffect
	// Behind is when the oldest change that the graph may lack was committed. It is zero if there is none.
	Behind time.Time `json:"-"`
}

// SyncEffect is what a sync has done to the graph, beside a snapshot that it loaded in bulk. Its Vertices, Edges and Values
// each have the counts Created, Updated and Deleted. Kept counts the vertices that have no row, and stay for the sake of others.
type SyncEffect = mirror.Effect

// Lag is how far the graph is behind the source.
func (s SyncStatus) Lag() time.Duration {
	if s.Behind.IsZero() {
		return 0
	}
	return max(0, time.Since(s.Behind))
}

// SyncResult is a sync's outcome, whether it has failed or not.
type SyncResult struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
	DryRun  bool    `json:"dry_run,omitempty"`
	SyncStatus
	Snapshot    *Result `json:"snapshot,omitempty"` // if this run loaded one by the bulk engines
	RejectsFile string  `json:"rejects_file,omitempty"`
}

// syncer is one run of Sync, which outlives its connections.
type syncer struct {
	opt SyncOptions
	*reporter
	space   *work.Space
	mysql   sqlsource.Server
	sources []*mirror.Source
	tables  []*cdc.Table
	result  SyncResult

	owner       string // tells this run from others in the ledger
	held        bool   // it has had the position
	formerOwner string // whose that was before, and is again if a crash of Cassandra takes the last writes back
	saves       int    // how often it has stored that
	announced   map[string]bool
}

// Sync takes a snapshot of some tables unless the graph has one, and then follows their changes until the context ends,
// or with UntilCaughtUp until there are none. It reconnects by itself. Its errors are those of Load.
func Sync(ctx context.Context, opt SyncOptions) (*SyncResult, error) {
	began := time.Now()
	s := &syncer{opt: opt, owner: ledger.NewID(began), announced: map[string]bool{}}
	if err := s.check(); err != nil {
		return nil, err
	}
	s.space = work.NewSpace(s.opt.TempDir, s.opt.Memory, s.opt.Workers)
	defer s.space.Close()
	s.reporter = &reporter{opt: &s.opt.Options, space: s.space}
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		s.tickUntil(stop)
	}()
	err := s.run(ctx)
	s.begin(Progress{})
	close(stop)
	<-stopped
	if !s.held && (err != nil || !s.opt.DryRun) {
		return nil, err
	}
	s.result.DryRun = s.opt.DryRun
	s.result.SyncStatus, s.result.Seconds = s.totals.Sync, time.Since(began).Seconds()
	return &s.result, err
}

func (s *syncer) check() (err error) {
	if len(s.opt.Sources) == 0 {
		return work.Refuse("no tables to follow: give a --job file with sources, each a table with a mapping or statements")
	} else if err := s.opt.complete(); err != nil {
		return err
	} else if s.opt.Deliver == deliverNone {
		return work.Refuse("--deliver none would leave the snapshot out of the graph")
	} else if s.opt.Start = cmp.Or(s.opt.Start, startSnapshot); s.opt.Resnapshot && s.opt.Start != startSnapshot {
		return work.Refuse("--resnapshot starts from a snapshot; leave out --start")
	} else if s.opt.Replaces != "" && !s.opt.Resnapshot {
		return work.Refuse("--replaces needs --resnapshot, which finds out what the rows still give of the other sync's elements")
	} else if err := os.MkdirAll(s.opt.TempDir, 0o700); err != nil {
		return work.Refuse("--temp-dir: %v", err)
	} else if s.mysql, err = sqlsource.ParseDSN(s.opt.MySQL); err != nil {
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

func (s *syncer) addSource(given SyncSource) error {
	database, name, qualified := strings.Cut(given.Table, ".")
	if !qualified {
		database, name = s.mysql.Database(), given.Table
	}
	if database == "" {
		return work.Refuse("the table %q needs its database, as DATABASE.TABLE or at the end of --mysql", name)
	}
	i := slices.IndexFunc(s.tables, func(t *cdc.Table) bool { return t.Database == database && t.Name == name })
	if i < 0 {
		i, s.tables = len(s.tables), append(s.tables, &cdc.Table{Database: database, Name: name})
	}
	t := s.tables[i]
	source := &mirror.Source{
		Name: "mysql://" + database + "/" + name, Table: t, List: t.String(), Mapping: given.Mapping, Options: given.Parse, Statements: map[cdc.Kind][]string{},
	}
	for slices.ContainsFunc(s.sources, func(other *mirror.Source) bool { return other.List == source.List }) {
		source.List += "'"
	}
	for kind, list := range map[cdc.Kind][]string{cdc.Insert: given.OnInsert, cdc.Update: given.OnUpdate, cdc.Delete: given.OnDelete} {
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
		s.count(func(t *Totals) {
			t.Sync.Reconnects, t.Sync.Behind = t.Sync.Reconnects+1, cmp.Or(t.Sync.Behind, time.Now())
		})
		s.notice(fmt.Sprintf("trying again after: %v", err))
		if err := retry.Sleep(ctx, pauses.NextBackOff()); err != nil {
			return err
		}
	}
}

func isFinal(err error) bool {
	return errors.As(err, new(*Refusal)) || errors.As(err, new(*cdc.Stop)) || errors.As(err, new(*parsers.Error)) ||
		errors.As(err, new(*parsers.UsageError)) || errors.As(err, new(*schema.FileError)) || errors.As(err, new(*schema.ConflictError))
}

func isPassing(err error) bool {
	return gremlin.IsTransient(err) || cassandra.IsTransient(err) || cdc.IsTransient(err) || errors.Is(err, ledger.ErrOvertaken) || errors.Is(err, errLockLingers) ||
		errors.Is(err, context.Canceled) // as gocql reports a connection that closes
}

// once is notice for what each session, or each look at the catalog, would say again.
func (s *syncer) once(text string) {
	s.mu.Lock()
	said := s.announced[text]
	s.announced[text] = true
	s.mu.Unlock()
	if !said {
		s.notice(text)
	}
}
