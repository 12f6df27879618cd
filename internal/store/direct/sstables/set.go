package sstables

import (
	"fmt"
	"io"
	"os"

	"jgload/internal/client/cassandra"
	"jgload/internal/client/streaming"
	"jgload/internal/sstable"
	"jgload/internal/store"
)

// Set is a finished file set.
type Set struct {
	sstable.Info
	// Spans hold all its tokens. If there are none, any token from its first to its last may be there.
	Spans []store.TokenRange `json:"spans,omitempty"`
}

// Group returns the group of replicas that the set belongs to, unless its tokens differ in that.
func (s Set) Group(placement cassandra.Placement) (group int, isOne bool) {
	spans := s.Spans
	if len(spans) == 0 {
		spans = []store.TokenRange{{First: s.FirstToken, Last: s.LastToken}}
	}
	group = placement.Group(placement.Stretch(s.FirstToken))
	for _, span := range spans {
		stretch := placement.Stretch(span.First)
		if stretch != placement.Stretch(span.Last) || placement.Group(stretch) != group {
			return 0, false
		}
	}
	return group, true
}

func (s Set) describe(dir string) (streaming.Set, error) {
	streamed, err := s.Streamed(dir)
	described := streaming.Set{Header: streamed.Header, FirstKey: streamed.FirstKey}
	for _, component := range streamed.Components {
		described.Components = append(described.Components, streaming.Component{Name: component.Name, Size: component.Size})
	}
	described.Open = func() io.ReadCloser { return s.Open(dir, streamed.Components) }
	return described, err
}

// Folder is some sets of one table, in a folder whose path ends in KEYSPACE/TABLE.
type Folder struct {
	Keyspace, Table string
	Dir             string
	Sets            []Set
}

// Check reads every byte again, for a delivery that does not. Cassandra's tools take most damage without a word, and any file
// that they find in the folder.
func (f Folder) Check() error {
	components := 0
	for _, set := range f.Sets {
		if err := set.Check(f.Dir); err != nil {
			return Damage{err}
		}
		components += len(set.Components)
	}
	if entries, err := os.ReadDir(f.Dir); err == nil && len(entries) > components {
		return Damage{fmt.Errorf("%s holds files that this job did not write", f.Dir)}
	}
	return nil
}

// Sync makes the sets outlast a power cut. Those that are streamed need not, since the nodes sync their own copies.
func (f Folder) Sync() error {
	for _, set := range f.Sets {
		if err := set.Sync(f.Dir); err != nil {
			return err
		}
	}
	return nil
}

// Addressed returns the sets for streaming, each with its replicas. Their bytes are checked on the way.
func (f Folder) Addressed(placement cassandra.Placement) (sets []streaming.Set, _ error) {
	for _, set := range f.Sets {
		group, isOne := set.Group(placement)
		if !isOne {
			return nil, fmt.Errorf("%s was not cut for this ring", set.Base)
		}
		described, err := set.describe(f.Dir)
		if err != nil {
			return nil, Damage{err}
		}
		described.Nodes = cassandra.StorageEndpoints(placement.Members(group))
		sets = append(sets, described)
	}
	return sets, nil
}

// Damage is the error for files that cannot be read as they were written.
type Damage struct{ Cause error }

func (d Damage) Error() string {
	return d.Cause.Error() + "; it was not delivered, and the same command writes it anew"
}
