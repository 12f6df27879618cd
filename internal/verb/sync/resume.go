package sync

import (
	"context"

	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/source/binlog"
	"jgload/internal/verb/sync/position"
	"jgload/internal/work"
)

// checkServer proves that the binlog is the one that the position came from. Where it cannot, it takes the server's word for
// the position. A reset repeats GTIDs, so the tables are then compared once.
func checkServer(ctx context.Context, source database, address string, own *position.Own, s *suspects) (err error) {
	var unproven string
	if own.Server == source.Identity().ID {
		unproven, err = checkSameServer(ctx, source, own.Home, own.At.Position)
	} else {
		unproven, err = checkOtherServer(ctx, source, address, own.At)
	}
	if err != nil {
		return err
	}
	own.FoundServer(source.Identity())
	if unproven == "" {
		return nil
	}
	own.LostProof()
	s.addAll(unproven)
	return nil
}

// checkSameServer says why the position is unproven, if it is.
func checkSameServer(ctx context.Context, source database, home string, at binlog.Position) (unproven string, _ error) {
	isProven, err := source.Prove(ctx, at)
	if err != nil || isProven {
		return "", err
	}
	if home != "" && home != source.Identity().Home {
		return "", binlog.OtherBinlog(at)
	}
	return "the binlog no longer has the last transaction before the position", nil
}

// checkOtherServer lets one take over that has all the transactions that the graph does.
func checkOtherServer(ctx context.Context, source database, address string, at binlog.Checkpoint) (unproven string, _ error) {
	latest, err := source.Latest(ctx)
	if err != nil {
		return "", err
	}
	if at.GTID == "" || latest.GTID == "" || !source.Reached(latest, at.Position) {
		return "", work.Refuse("the position %s is that of another server, and MySQL at %s does not have it; "+
			"unless this is a replica that will, %s", at, address, binlog.Resnapshot)
	}
	return "another server has taken over", nil
}

// checkGraph notices that the position has outlived the data.
func checkGraph(ctx context.Context, g *graph.Graph, own *position.Own, hasLostIDs bool) error {
	if entry := g.Ledger.Find(own.Job); entry != nil && entry.State == ledger.Undone {
		return work.Refuse("the job %s, which loaded the snapshot, was undone; %s", entry.ID, binlog.Resnapshot)
	}
	if hasLostIDs {
		return work.Refuse("the graph has been cleared since the sync %s wrote to it; %s", own.Name, binlog.Resnapshot)
	}
	if own.Vertices <= 0 {
		return nil
	}
	hasVertices, err := g.HasVertices(ctx)
	if err == nil && !hasVertices {
		return work.Refuse("the graph has been emptied since the sync %s wrote to it; %s", own.Name, binlog.Resnapshot)
	}
	return err
}
