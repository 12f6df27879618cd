package local

import (
	"context"
	"fmt"
	"os"
)

// deleteAllGraphs leaves Cassandra running and empty, and JanusGraph Server stopped.
func (s *servers) deleteAllGraphs(ctx context.Context) error {
	indexes, err := s.indexesToDelete(ctx, s.saved.graphNames())
	if err != nil {
		return err
	}
	searchIndexes, err := s.searchIndexesToDelete(ctx, s.saved.graphNames(), true)
	if err != nil {
		return err
	}
	// JanusGraph Server caches schema and id blocks, and has nothing worth a clean shutdown.
	if err := s.janusGraph.kill(ctx); err != nil {
		return err
	}
	if err := s.deleteSearchIndexes(ctx, searchIndexes); err != nil {
		return err
	}
	if err := deleteIndexes(indexes); err != nil {
		return err
	}
	if err := s.deleteData(ctx); err != nil {
		return err
	}
	return s.ensureCassandra(ctx)
}

// deleteGraph leaves Cassandra running without the data of one graph, and JanusGraph Server stopped.
func (s *servers) deleteGraph(ctx context.Context, reopens bool) error {
	indexes, err := s.indexesToDelete(ctx, []string{s.graph})
	if err != nil {
		return err
	}
	searchIndexes, err := s.searchIndexesToDelete(ctx, []string{s.graph}, reopens)
	if err != nil {
		return err
	}
	if err := stopAll(ctx, s.notice, s.janusGraph); err != nil {
		return err
	}
	if err := s.ensureCassandra(ctx); err != nil {
		return err
	}
	s.notice(fmt.Sprintf("Deleting the data of the graph %q, and of no other", s.graph))
	if err := s.deleteSearchIndexes(ctx, searchIndexes); err != nil {
		return err
	}
	if err := deleteIndexes(indexes); err != nil {
		return err
	}
	return dropKeyspaces(ctx, s.saved.Ports, keyspaceOf(s.graph))
}

// deleteData drops the keyspaces of a healthy Cassandra, which is quicker than a restart and keeps
// its JVM warm. Any other Cassandra is killed and loses its folder.
func (s *servers) deleteData(ctx context.Context) error {
	s.notice("Deleting the data of every graph")
	current, err := s.cassandraIsCurrent()
	if err != nil {
		return err
	}
	if current {
		err := dropKeyspaces(ctx, s.saved.Ports)
		if err == nil || ctx.Err() != nil {
			return err
		}
		s.notice(fmt.Sprintf("Restarting Cassandra (%v)", err))
	}
	if err := s.cassandra.kill(ctx); err != nil {
		return err
	}
	return os.RemoveAll(dataDir(s.home))
}
