package streaming

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/gocql/gocql"
	"golang.org/x/sync/errgroup"

	"jgload/internal/directio"
)

// Set is one SSTable in the format nb-big, and where it goes.
type Set struct {
	// Nodes are the storage ports of its replicas, each as HOST:PORT.
	Nodes []string
	// Header is the serialization header, which is the last part of Statistics.db.
	Header     []byte
	FirstKey   []byte
	Components []Component
	// Open gives the bytes of the components, one after the other. It is called once, and the buffers that it is asked to
	// fill suit direct I/O. If a read fails, no node gets those bytes, and so none takes the set.
	Open func() io.ReadCloser
}

// Component is one file of a set.
type Component struct {
	Name string // such as "Data.db"
	Size int64
}

func (s Set) size() (size int64) {
	for _, component := range s.Components {
		size += component.Size
	}
	return size
}

// ReadError is the failure to read a set.
type ReadError struct{ error }

// Plan is some sets of one table, on their way to their replicas.
type Plan struct {
	Table [16]byte // its id
	Sets  []Set
	// TLS gives the settings for a node. It is nil for plain connections.
	TLS func(node string) *tls.Config
	// Answers reports whether a node is still alive. It is asked while the node's session stands still.
	Answers func(ctx context.Context, node string) bool

	watchPeriod time.Duration
}

// Send reads each set once, and sends it to all its nodes at once. It returns the nodes that have taken all their sets, even if
// it fails: the trouble of one node does not stop the others.
func (p *Plan) Send(ctx context.Context) (served []string, _ error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	p.watchPeriod = cmp.Or(p.watchPeriod, watchPeriod)
	id := gocql.TimeUUID()
	sessions := p.sessions(id)

	var mu sync.Mutex
	var failure error
	var running sync.WaitGroup
	for node, s := range sessions {
		running.Go(func() {
			err := s.run(ctx)
			mu.Lock()
			if err == nil {
				served = append(served, node)
			} else if failure == nil {
				failure = fmt.Errorf("stream #%s to %s: %w", id, node, err)
			}
			mu.Unlock()
			s.hasEnded.Store(true)
			for piece := range s.pieces {
				piece.users.Done()
			}
		})
	}
	err := p.deal(sessions)
	if err != nil {
		abort(err)
	}
	for _, s := range sessions {
		close(s.pieces)
	}
	running.Wait()
	return served, cmp.Or(err, failure)
}

// Try fails unless each node, given as HOST:PORT, would take a plan without TLS.
func Try(ctx context.Context, nodes []string) error {
	id := identity{plan: gocql.TimeUUID()}
	tries, ctx := errgroup.WithContext(ctx)
	for _, node := range nodes {
		tries.Go(func() error {
			s := &session{Plan: &Plan{}, node: node, id: id}
			if err := s.try(ctx); err != nil {
				return fmt.Errorf("%s takes no stream: %w", node, err)
			}
			return nil
		})
	}
	return tries.Wait()
}

func (p *Plan) sessions(id gocql.UUID) map[string]*session {
	sessions := map[string]*session{}
	for _, set := range p.Sets {
		for _, node := range set.Nodes {
			if sessions[node] == nil {
				sessions[node] = &session{Plan: p, node: node, id: identity{plan: id, table: p.Table}, pieces: make(chan *piece, pieceCount)}
			}
			sessions[node].sets = append(sessions[node].sets, set)
		}
	}
	return sessions
}

// A plan reads this far ahead of its slowest node.
const pieceSize, pieceCount = 1 << 20, 4

// piece is some bytes of a set, which the sessions of its nodes share.
type piece struct {
	bytes []byte
	users sync.WaitGroup
}

// deal reads the sets, and gives their pieces to the sessions.
func (p *Plan) deal(sessions map[string]*session) error {
	var pieces [pieceCount]piece
	turn := 0
	next := func() *piece {
		turn++
		piece := &pieces[turn%pieceCount]
		piece.users.Wait()
		if piece.bytes == nil {
			piece.bytes = directio.Buffer(pieceSize)
		}
		return piece
	}
	for _, set := range p.Sets {
		var takers []*session
		for _, node := range set.Nodes {
			takers = append(takers, sessions[node])
		}
		if err := dealSet(set, takers, next); err != nil {
			return err
		}
	}
	return nil
}

func dealSet(set Set, takers []*session, next func() *piece) error {
	source := set.Open()
	defer source.Close()
	isRunning := func(s *session) bool { return !s.hasEnded.Load() }
	for left := set.size(); left > 0 && slices.ContainsFunc(takers, isRunning); {
		piece := next()
		n, err := source.Read(piece.bytes[:min(left, pieceSize)])
		if err != nil {
			return ReadError{err}
		}
		left -= int64(n)
		piece.bytes = piece.bytes[:n]
		piece.users.Add(len(takers))
		for _, s := range takers {
			s.pieces <- piece
		}
	}
	return nil
}
