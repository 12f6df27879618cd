package sync

import (
	"context"
	"fmt"
	"slices"

	"jgload/internal/graph/ledger"
	"jgload/internal/job"
	"jgload/internal/rules"
	"jgload/internal/source/binlog"
	"jgload/internal/step/input"
	"jgload/internal/verb/sync/mirror"
	"jgload/internal/work"
)

// The values of Options.Start, beside positions.
const (
	startSnapshot = "snapshot"
	startLatest   = "latest"
)

// mappingDigest leaves out the statements, and the order of things.
func (s *syncer) mappingDigest() string {
	return job.Digest(s.sourceDigests(), fmt.Sprintf("%q", s.opt.Input.Renames), s.opt.Input.OnMissingVertex == rules.Create)
}

func (s *syncer) sourceDigests() (digests []string) {
	for _, source := range s.sources {
		digests = append(digests, sourceDigest(source))
	}
	slices.Sort(digests)
	return digests
}

func sourceDigest(source *mirror.Source) string {
	o := source.Options
	return job.Digest(source.Name, input.ElementDigests(source.Mapping), o.TimeZone, o.DateFormat, fmt.Sprintf("%q", o.Null), o.EdgeLabel)
}

const advice = "run the command once with --resnapshot, which makes the graph match the tables again"

// start brings the sync to a position from which it can follow. A snapshot always has the turn, so that a sync that joins
// meanwhile waits for it.
func (s *syncSession) start(ctx context.Context) error {
	isNew := s.state.Mapping == "" || s.state.Snapshot != nil || s.opt.Resnapshot
	if !isNew && len(s.partners) == 0 {
		return inOrder(ctx, s.finishPending, s.chooseStart)
	}
	return s.takeTurn(ctx, func() error { return inOrder(ctx, s.finishPending, s.chooseStart, s.loadSnapshot) })
}

// chooseStart gives a new sync its position, and checks that of an old one.
func (s *syncSession) chooseStart(ctx context.Context) error {
	if s.hadTurn { // for which it may have waited while a job was written
		if err := s.graph.Ledger.Refresh(ctx); err != nil {
			return err
		}
	}
	if half := s.graph.Ledger.HalfWritten(); half != nil && (s.state.Snapshot == nil || s.opt.Resnapshot || !s.isSnapshotJob(half)) {
		return s.graph.RefuseWhileUnfinished(ctx, half, "and comes first")
	}
	switch {
	case s.opt.Resnapshot || s.state.Mapping == "" && s.opt.Start == startSnapshot:
		return s.takeSnapshot(ctx, s.opt.Resnapshot)
	case s.state.Mapping == "":
		return s.startAt(ctx)
	case s.state.Snapshot != nil && !s.snapshotBegan():
		// The tables may have been mended since a bad record.
		return s.takeSnapshot(ctx, s.state.Snapshot.Reconcile)
	case s.state.Mapping != s.mappingDigest():
		return work.Refuse("the sync %s began with other tables or mappings; %s, or if this is another job, give it its own --name", s.result.Name, advice)
	case s.isReplaced():
		return work.Refuse("the sync %s has taken the place of this one, and both would add each edge; give --name %[1]s, "+
			"or --resnapshot to take the place back", s.state.ReplacedBy)
	case s.opt.Start != startSnapshot:
		s.once(fmt.Sprintf("the sync %s has a position already, so --start is ignored", s.result.Name))
	}
	return inOrder(ctx, s.checkServer, s.checkGraph)
}

// checkServer lets another server take over if it has all the transactions that the graph does.
func (s *syncSession) checkServer(ctx context.Context) error {
	if s.state.Server == s.source.ID {
		return s.checkBinlog(ctx)
	}
	latest, err := s.source.Latest(ctx)
	if err != nil {
		return err
	} else if s.state.At.GTID == "" || latest.GTID == "" || !s.source.Reached(latest, s.state.At.Position) {
		return work.Refuse("the position %s is that of another server, and MySQL at %s does not have it; unless this is a replica that will, %s",
			s.state.At, s.mysql.Address(), advice)
	}
	s.state.Server = s.source.ID
	s.goOnUnproven("another server has taken over")
	return nil
}

// checkBinlog proves that the binlog is the one that the position came from.
func (s *syncSession) checkBinlog(ctx context.Context) error {
	isProven, err := s.source.Prove(ctx, s.state.At.Position)
	switch {
	case err != nil:
		return err
	case isProven:
		s.state.Home = s.source.Home
	case s.state.Home != "" && s.state.Home != s.source.Home:
		return binlog.OtherBinlog(s.state.At.Position)
	default:
		s.goOnUnproven("the binlog no longer has the last transaction before the position")
	}
	return nil
}

// goOnUnproven takes the server's word for the position. A reset repeats GTIDs, so the tables are then compared once.
func (s *syncSession) goOnUnproven(why string) {
	s.state.Home = s.source.Home
	if gtids := s.state.At.GTID; gtids != "" {
		s.state.At.Position = binlog.Position{GTID: gtids, ByGTID: true}
	}
	s.suspectAll(why)
}

// checkGraph notices that the position has outlived the data.
func (s *syncSession) checkGraph(ctx context.Context) error {
	if job := s.graph.Ledger.Find(s.state.Job); job != nil && job.State == ledger.Undone {
		return work.Refuse("the job %s, which loaded the snapshot, was undone; %s", job.ID, advice)
	}
	if s.lostIDs {
		return work.Refuse("the graph has been cleared since the sync %s wrote to it; %s", s.result.Name, advice)
	}
	if s.state.Vertices <= 0 {
		return nil
	}
	hasVertices, err := s.graph.HasVertices(ctx)
	if err == nil && !hasVertices {
		return work.Refuse("the graph has been emptied since the sync %s wrote to it; %s", s.result.Name, advice)
	}
	return err
}

func (s *syncSession) startAt(ctx context.Context) (err error) {
	var at binlog.Position
	if s.opt.Start == startLatest {
		at, err = s.source.Latest(ctx)
	} else {
		at, err = s.source.ParsePosition(s.opt.Start)
	}
	if err != nil {
		return err
	}
	if at, err = s.source.Anchored(ctx, at); err != nil {
		return err
	}
	if err := inOrder(ctx, s.refuseTwin, s.inherit); err != nil {
		return err
	}
	// A change says what its row gave. A cascade does not, so that has to be known beforehand.
	if len(s.source.Cascades()) > 0 {
		if err := s.surveyNow(ctx); err != nil {
			return err
		}
	}
	return s.restart(ctx, syncProgress{At: binlog.Checkpoint{Position: at}})
}

// restart stores a new beginning.
func (s *syncSession) restart(ctx context.Context, from syncProgress) error {
	hasSnapshot := from.Snapshot != nil
	s.state = syncState{
		ID: s.state.ID, Time: s.state.Time, Mapping: s.mappingDigest(), Server: s.source.ID, Home: s.source.Home,
		Complete: hasSnapshot, Surveyed: hasSnapshot, Loads: s.lastLoad(), syncShare: s.state.syncShare, syncProgress: from,
	}
	s.state.ReplacedBy = ""
	s.self.LacksEdges, s.recheck = false, recheck{}
	if err := s.graph.Ledger.ListSync(ctx, s.result.Name, s.tableNames()); err != nil {
		return err
	} else if err := s.save(ctx, nil); err != nil {
		return err
	}
	s.opt.Resnapshot = false
	return nil
}
