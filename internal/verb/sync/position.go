package sync

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jgload/internal/graph/ledger"
	"jgload/internal/source/binlog"
	"jgload/internal/verb/sync/owners"
	"jgload/internal/work"
)

const syncVersion = 2

var errLockLingers = errors.New("MySQL still has the lock of this sync's last connection")

// syncState is the head of a sync's row in the ledger.
type syncState struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	// Owner and Serial make each head differ from all others.
	Owner  string `json:"owner"`
	Serial int    `json:"serial"`

	Mapping  string `json:"mapping,omitempty"`  // its digest; empty until the sync has a start
	Server   string `json:"server,omitempty"`   // whose binlog the position is in
	Complete bool   `json:"complete,omitempty"` // it began with a snapshot, and has left nothing out
	Job      string `json:"job,omitempty"`      // that loaded it
	Vertices int64  `json:"vertices,omitempty"` // that it has added, less those that it has removed or left to others
	Time     int64  `json:"time,omitempty"`     // of its last cells

	// Home is where the Server is, as binlog.Source has it.
	Home string `json:"home,omitempty"`
	// Surveyed says that all rows have been compared with the graph, so that it is known what they gave.
	Surveyed bool `json:"surveyed,omitempty"`
	// LacksEdges is as in owners.Sync, and Loads is the serial of the last finished job, which may have brought their ends.
	LacksEdges bool  `json:"lacks_edges,omitempty"`
	Loads      int64 `json:"loads,omitempty"`
	// Unsure says that there are suspects, and Unreported that comparing them may find new bad records.
	Unsure     bool `json:"unsure,omitempty"`
	Unreported bool `json:"unreported,omitempty"`

	syncShare
	syncProgress
	// Pending is set while the row's plan may not be in the graph.
	Pending *pendingPlan `json:"pending,omitempty"`
}

// syncShare is what other syncs need to know of one. A new snapshot keeps it.
type syncShare struct {
	// Maker is the owner of its claims and marks. LastClaim names its latest claim, and Marked says that it has marks.
	Maker     string `json:"maker,omitempty"`
	LastClaim string `json:"last_claim,omitempty"`
	Marked    bool   `json:"marked,omitempty"`

	Reach      owners.Reach `json:"reach,omitzero"`
	Sources    []string     `json:"sources,omitempty"`     // a digest of each
	EdgeTables []string     `json:"edge_tables,omitempty"` // a digest of each table with each label that it gives
	Statements bool         `json:"statements,omitempty"`
	// Partners are the syncs that it knows of, and takes turns with. Nudge is changed by one that stops its session.
	Partners []string `json:"partners,omitempty"`
	Nudge    string   `json:"nudge,omitempty"`
	// ReplacedBy is the sync that has taken its place.
	ReplacedBy string `json:"replaced_by,omitempty"`
}

// syncProgress is what the graph has acknowledged.
type syncProgress struct {
	At       binlog.Checkpoint `json:"at"`
	Snapshot *snapshotProgress `json:"snapshot,omitempty"` // until the one at At is loaded
}

type pendingPlan struct {
	syncProgress
	Name     string `json:"name"`
	Vertices int64  `json:"vertices,omitempty"`
}

// acknowledge records that the pending plan is in the graph.
func (s *syncState) acknowledge() {
	s.Vertices += s.Pending.Vertices
	s.syncProgress = s.Pending.syncProgress
	s.Pending = nil
}

func (s *syncSession) save(ctx context.Context, plan []byte) error {
	if s.opt.DryRun {
		return nil
	}
	s.saves++
	s.state.Version, s.state.Owner, s.state.Serial = syncVersion, s.owner, s.saves
	head, _ := json.Marshal(s.state)
	if err := s.row.Save(ctx, head, plan); err != nil {
		return err
	}
	if s.state.Mapping != "" {
		s.count(func(t *Status) { t.Position = s.state.At.String() })
	}
	return nil
}

func (s *syncSession) readState(ctx context.Context) (err error) {
	s.row, s.state, err = s.readSync(ctx, s.result.Name)
	return err
}

// readSync returns the row of any sync, and the state in its head if it has one.
func (s *syncSession) readSync(ctx context.Context, name string) (row *ledger.Sync, state syncState, err error) {
	if row, err = s.graph.Ledger.ReadSync(ctx, name); err != nil || row.Head == nil {
		return row, state, err
	}
	if err := json.Unmarshal(row.Head, &state); err != nil {
		return nil, state, fmt.Errorf("the position of the sync %s: %w", name, err)
	}
	if state.Version > syncVersion {
		const format = "the position of the sync %s has version %d, which a newer jgload wrote; upgrade jgload"
		return nil, state, work.Refuse(format, name, state.Version)
	}
	return row, state, nil
}

func (s *syncer) tableNames() (names []string) {
	for _, t := range s.tables {
		names = append(names, t.String())
	}
	return slices.Sorted(slices.Values(names))
}

// findName takes the sync that has one of the tables, so that a job whose tables change is not taken for a new one.
func (s *syncSession) findName(ctx context.Context) error {
	if s.result.Name = cmp.Or(s.result.Name, s.opt.Name); s.result.Name != "" {
		return nil
	}
	syncs, err := s.graph.Ledger.Syncs(ctx)
	ours := s.tableNames()
	unused := ours[0]
	for len(syncs[unused]) > 0 { // that sync has had the table, and has since given it up
		unused += "+"
	}
	maps.DeleteFunc(syncs, func(_ string, tables []string) bool {
		return !slices.ContainsFunc(tables, func(t string) bool { return slices.Contains(ours, t) })
	})
	names := slices.Sorted(maps.Keys(syncs))
	if len(names) > 1 {
		return work.Refuse("the syncs %s all follow some of these tables; say which this is with --name", strings.Join(names, " and "))
	}
	s.result.Name = append(names, unused)[0]
	return err
}

// takePosition makes this the only session that can change the graph for its sync. MySQL's lock keeps a second sync from
// starting, and is free as soon as its holder dies. Should the lock fail, the head fences the older session off.
func (s *syncSession) takePosition(ctx context.Context) error {
	if err := s.findName(ctx); err != nil {
		return err
	} else if err := s.readState(ctx); err != nil {
		return err
	}
	if s.row.Head == nil {
		s.state.ID, s.state.Maker = s.owner, s.owner
		if err := s.save(ctx, nil); err != nil && !errors.Is(err, ledger.ErrOvertaken) {
			return err
		} else if err := s.readState(ctx); err != nil {
			return err
		}
	}
	unlock, err := s.source.Lock(ctx, "jgload-"+s.state.ID)
	if err != nil {
		return err
	} else if unlock != nil {
		s.cleanups = append(s.cleanups, unlock)
	}
	switch err := s.readState(ctx); {
	case err != nil:
		return err
	case s.held && s.state.Owner != s.owner && s.state.Owner != s.formerOwner:
		return work.Refuse("another process has taken the sync %s over, so this one stops", s.result.Name)
	case s.held && unlock == nil:
		return errLockLingers
	case unlock == nil:
		return work.Refuse("the sync %s is already running, in another process; stop that first", s.result.Name)
	}
	if !s.held {
		s.formerOwner = s.state.Owner
	}
	if err := s.graph.Ledger.Refresh(ctx); err != nil {
		return err
	}
	if err := s.readClaims(ctx); err != nil {
		return err
	}
	if err := s.save(ctx, s.row.Plan); err != nil {
		return err
	}
	s.held = true
	return nil
}
