package filescan

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"

	"jgload/internal/client/cassandra"
	"jgload/internal/client/streaming"
	"jgload/internal/sstable/fetched"
	"jgload/internal/store"
)

// nodesAtOnce bounds the buffers of one scan's fetches.
const nodesAtOnce = 4

// share is what one node is asked for.
type share struct {
	node   cassandra.Node
	ranges []streaming.Range
}

// answer is what a quorum has of some tokens.
type answer struct {
	replicas []fetched.Replica // less those that have no file
	copies   int               // how many were asked for each token
}

// shares gives each of the tokens to a quorum of its replicas, which has so many copies. The same tokens always get the same ones,
// so that two scans agree even where the replicas do not.
func (r *Reader) shares(tokens store.TokenRange) (shares []share, copies int, _ error) {
	ring := r.session.Ring
	turn := int(uint64(tokens.First) * 0x9e3779b97f4a7c15 >> 54)
	left := max(tokens.First, math.MinInt64+1) - 1 // No key has the least token.
	for stretch := ring.Stretch(left + 1); left < tokens.Last; stretch++ {
		right := tokens.Last
		if stretch < len(ring.Cuts) {
			right = min(right, ring.Cuts[stretch])
		}
		quorum, err := r.session.Quorum(ring.Members(ring.Group(stretch)), r.absent, turn)
		if err != nil {
			return nil, 0, err
		}
		copies = len(quorum)
		for _, node := range quorum {
			at := slices.IndexFunc(shares, func(s share) bool { return s.node.ID == node.ID })
			if at < 0 {
				at = len(shares)
				shares = append(shares, share{node: node})
			}
			shares[at].ranges = append(shares[at].ranges, streaming.Range{Left: left, Right: right})
		}
		left = right
	}
	return shares, copies, nil
}

func (r *Reader) fetch(ctx context.Context, table string, tokens store.TokenRange, spool *fetched.Spool) (answer, error) {
	shares, copies, err := r.shares(tokens)
	if err != nil {
		return answer{}, err
	}
	id, found, err := r.session.TableID(ctx, table)
	if err != nil {
		return answer{}, err
	}
	if !found {
		return answer{}, fmt.Errorf("the cluster has no table %s", r.session.Table(table))
	}
	var mu sync.Mutex
	replicas := make([]fetched.Replica, len(shares))
	err = store.AtMost(ctx, nodesAtOnce, len(shares), func(ctx context.Context, i int) error {
		receive := func(in io.Reader) error {
			file, err := fetched.Receive(in, spool)
			mu.Lock()
			defer mu.Unlock()
			replicas[i] = append(replicas[i], file)
			return err
		}
		return r.fetcher.Fetch(ctx, streaming.Request{
			Node: shares[i].node.StorageEndpoint(), Keyspace: r.session.Config.Keyspace, Table: table, TableID: id,
			Ranges: shares[i].ranges, Receive: receive,
		})
	})
	if err != nil {
		return answer{}, err
	}
	// A node streams what it has of any tokens, even those that it has handed over and cleaned up.
	if err := r.session.CheckRing(ctx); err != nil && !errors.Is(err, cassandra.ErrNoGossip) {
		return answer{}, err
	}
	replicas = slices.DeleteFunc(replicas, func(files fetched.Replica) bool { return len(files) == 0 })
	return answer{replicas, copies}, nil
}
