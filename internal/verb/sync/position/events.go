package position

import (
	"jgload/internal/source/binlog"
	"jgload/internal/verb/sync/owners"
)

// The methods in this file record what has happened. None of them stores the state.

// Reached records how far the graph has come.
func (s *State) Reached(p Progress) { s.Progress = p }

// PassedTo records that the binlog has no change for the graph before a place.
func (s *State) PassedTo(at binlog.Checkpoint) { s.At = at }

// Planned records the time of a plan's last cells, and whether it has marks.
func (s *State) Planned(time int64, hasMarks bool) {
	s.Time = time
	s.Marked = s.Marked || hasMarks
}

// Acknowledge records that the pending plan is in the graph.
func (s *State) Acknowledge() {
	s.Vertices += s.Pending.Vertices
	s.Progress = s.Pending.Progress
	s.Pending = nil
}

// GiveUpPlan forgets the pending plan, of which the graph may have a part.
func (s *State) GiveUpPlan() { s.Pending = nil }

// RejectedRow records that the graph lacks what a bad record would have given.
func (s *State) RejectedRow() { s.Complete = false }

// LeftOutEdges records that rows have given edges which the graph did not get.
func (s *State) LeftOutEdges() {
	s.Complete = false
	s.LacksEdges = true
}

// ComparedAll records what the graph still lacks after a comparison with all rows.
func (s *State) ComparedAll(lacksAny, lacksEdges bool) {
	s.Surveyed = true
	s.Complete = !lacksAny
	s.LacksEdges = lacksEdges
}

// LoadedSnapshot records the job that has loaded one in bulk, how many vertices it added, and what it left out.
func (s *State) LoadedSnapshot(job string, vertices int64, lacksVertices, lacksEdges bool) {
	s.Job = job
	s.Vertices = vertices
	s.Complete = !lacksVertices && !lacksEdges
	s.LacksEdges = lacksEdges
}

// SawLoad records the serial of the last finished job.
func (s *State) SawLoad(serial int64) { s.Loads = serial }

// Suspected records that some vertices may differ from their rows.
func (s *State) Suspected() { s.Unsure = true }

// MayHaveMissedRejects records that the next comparison may find bad records which are not yet listed.
func (s *State) MayHaveMissedRejects() { s.Unreported = true }

// ClearedSuspects records that the graph is known to match the tables.
func (s *State) ClearedSuspects() {
	s.Unsure = false
	s.Unreported = false
}

// FoundServer records whose binlog the sync follows, which is another's after a takeover.
func (s *State) FoundServer(server binlog.Identity) {
	s.Server = server.ID
	s.Home = server.Home
}

// LostProof records that the file and offset may be those of another binlog. Only the GTIDs then count, if there are any.
func (s *State) LostProof() {
	if gtids := s.At.GTID; gtids != "" {
		s.At.Position = binlog.Position{GTID: gtids, ByGTID: true}
	}
}

// Describe records what the sync's job gives. The statements of an earlier job count while its plan is pending.
func (s *State) Describe(reach owners.Reach, sources, edgeTables []string, hasStatements bool) {
	s.Reach = reach
	s.Sources = sources
	s.EdgeTables = edgeTables
	s.Statements = s.Statements && s.Pending != nil || hasStatements
}

// Claimed records the name of the latest claim.
func (s *State) Claimed(name string) { s.LastClaim = name }

// LostClaims leaves all claims and marks to the former maker.
func (s *State) LostClaims(newMaker string) {
	s.Maker = newMaker
	s.LastClaim = ""
}

// FoundPartners replaces those that the sync knows of.
func (s *State) FoundPartners(names []string) { s.Partners = names }

// YieldTo records that another sync has taken this one's place, and all that it reached.
func (s *State) YieldTo(successor string) {
	s.Reach = owners.Reach{}
	s.ReplacedBy = successor
}

// Upgrade derives what a state of version 1 lacks, given the serial of the last finished job.
func (s *State) Upgrade(lastLoad int64) {
	s.Maker = s.ID
	if !s.HasStart() {
		return
	}
	anchorByFile(&s.At.Position)
	if s.Pending != nil {
		anchorByFile(&s.Pending.At.Position)
	}
	s.LacksEdges = !s.Complete
	s.Loads = lastLoad
}

func anchorByFile(p *binlog.Position) {
	if p.Created != 0 {
		p.Anchor = binlog.Anchor{File: p.File, Created: p.Created}
	}
}
