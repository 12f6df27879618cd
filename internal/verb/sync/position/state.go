// Package position is what the ledger holds of a sync: how far it has come, and the plan that it is about to apply.
//
// Other packages read the fields of a position, and change it only through its methods.
//
// Each change of a sync's row compares its head first. So whoever changes the head stops the session that wrote it last: that
// session's next save fails with ledger.ErrOvertaken, and it can store no further plan.
package position

import (
	"time"

	"jgload/internal/source/binlog"
	"jgload/internal/verb/sync/owners"
)

const version = 2

// State is the head of a sync's row in the ledger.
type State struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	// Owner, which is the ID of a Holder, and Serial make each head differ from all others.
	Owner  string `json:"owner"`
	Serial int    `json:"serial"`

	Mapping  string `json:"mapping,omitempty"`  // its digest; empty until the sync has a start
	Server   string `json:"server,omitempty"`   // whose binlog the position is in
	Complete bool   `json:"complete,omitempty"` // it began with a snapshot, and has left nothing out
	Job      string `json:"job,omitempty"`      // that loaded it
	Vertices int64  `json:"vertices,omitempty"` // that it has added, less those that it has removed or left to others
	Time     int64  `json:"time,omitempty"`     // of its last cells

	// Home is where the Server is, as binlog.Identity has it.
	Home string `json:"home,omitempty"`
	// Surveyed says that all rows have been compared with the graph, so that it is known what they gave.
	Surveyed bool `json:"surveyed,omitempty"`
	// LacksEdges is as in owners.Sync, and Loads is the serial of the last finished job, which may have brought their ends.
	LacksEdges bool  `json:"lacks_edges,omitempty"`
	Loads      int64 `json:"loads,omitempty"`
	// Unsure says that there are suspects, and Unreported that comparing them may find new bad records.
	Unsure     bool `json:"unsure,omitempty"`
	Unreported bool `json:"unreported,omitempty"`

	Shared
	Progress
	// Pending is set while the row's plan may not be in the graph.
	Pending *Pending `json:"pending,omitempty"`
}

// Shared is what other syncs need to know of one. A new snapshot keeps it.
type Shared struct {
	// Maker is the owner of its claims and marks. LastClaim names its latest claim, and Marked says that it has marks.
	Maker     string `json:"maker,omitempty"`
	LastClaim string `json:"last_claim,omitempty"`
	Marked    bool   `json:"marked,omitempty"`

	Reach      owners.Reach `json:"reach,omitzero"`
	Sources    []string     `json:"sources,omitempty"`     // a digest of each
	EdgeTables []string     `json:"edge_tables,omitempty"` // a digest of each table with each label that it gives
	Statements bool         `json:"statements,omitempty"`
	// Partners are the syncs that it knows of, and takes turns with. Interruption is changed by one that stops its session.
	Partners     []string `json:"partners,omitempty"`
	Interruption string   `json:"nudge,omitempty"`
	// ReplacedBy is the sync that has taken its place.
	ReplacedBy string `json:"replaced_by,omitempty"`
}

// Progress is what the graph has acknowledged.
type Progress struct {
	At       binlog.Checkpoint `json:"at"`
	Snapshot *Snapshot         `json:"snapshot,omitempty"` // until the one at At is loaded
}

// Snapshot is how far one, which is copied to a folder, has come into the graph.
type Snapshot struct {
	Dir       string    `json:"dir"`
	Taken     time.Time `json:"taken"`
	Reconcile bool      `json:"reconcile,omitempty"` // the graph may hold an earlier one
	// ID is part of its job's identity. One that version 1 took has none.
	ID string `json:"id,omitempty"`
	// Sources is a digest of the sources, in their order and with their ways.
	Sources string `json:"sources"`
	// Step 0 is for the sources that go in bulk or are reconciled, and each further one for a source's Rows.
	Step int   `json:"step,omitempty"`
	Rows int64 `json:"rows,omitempty"`
}

// Pending is what holds once the stored plan is in the graph.
type Pending struct {
	Progress
	Name     string `json:"name"`
	Vertices int64  `json:"vertices,omitempty"`
}

// HasStart is false for a sync that has no place in the binlog yet.
func (s *State) HasStart() bool { return s.Mapping != "" }
