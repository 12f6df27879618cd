package render

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"jgload/internal/archive"
	"jgload/internal/stage/claims"
	"jgload/internal/stage/extract"
	"jgload/internal/stage/lookup"
	"jgload/internal/work"
)

// maxIDSize keeps an id within what an index of the graph that loads it can hold.
const maxIDSize = 8000

// ids are what a format calls the vertices by. A vertex's id is its key. If it has none, or shares it, then a mark and
// its number in the graph follow. The mark has more tildes than any key has before its last digits, so no two ids are equal.
type ids struct {
	// key is the place of the property that every id is just the value of, or -1.
	key     int
	space   *work.Space
	answers []*lookup.Answers // by lane
}

// each yields a lane's vertices with their ids, or its edges with those of their ends. The vertices must come first.
func (n *ids) each(ctx context.Context, of *extract.Elements, lane int, yield func(r *archive.Record, id, target []byte) error) error {
	answers := n.answers[lane]
	return of.Each(ctx, n.space, of.Streams[lane].Drain(), func(r *archive.Record, _ []byte) error {
		if !of.Edges {
			return yield(r, answers.Vertex(r), nil)
		}
		from, to := answers.Ends(r)
		if len(from) == 0 || len(to) == 0 {
			return fmt.Errorf("the edge %d lacks a vertex; nothing was exported", r.ID)
		}
		return yield(r, from, to)
	})
}

func (n *ids) close() {
	for _, answers := range n.answers {
		answers.Close()
	}
}

// namer finds the ids.
type namer struct {
	space    *work.Space
	vertices *extract.Elements
	keys     []int // their places, the best first
	canHold  func(text []byte) bool
}

// keySurvey is what the keys of some vertices are like.
type keySurvey struct {
	isUsed  []bool // by the rank of the property
	keyless int64
	tildes  int // the most that a key has before its last digits
}

// findIDs tells the user what the ids are. A key for which canHold is false counts as none.
func findIDs(ctx context.Context, space *work.Space, g Graph, to Output, canHold func(text []byte) bool) (*ids, error) {
	n := &namer{space: space, vertices: g.Vertices, canHold: canHold}
	for _, name := range g.Keys {
		n.keys = append(n.keys, slices.IndexFunc(g.Vertices.Keys, func(key archive.Key) bool { return key.Name == name }))
	}
	table := lookup.New(space, g.Vertices.Count)
	found, mayRepeat, err := n.putKeys(ctx, table)
	if err != nil {
		return nil, err
	}
	used := n.usedKeys(found)
	mark := strings.Repeat("~", min(len(used), 1)+found.tildes)
	var shared int64
	if mayRepeat || found.keyless > 0 {
		table.Discard()
		table = lookup.New(space, g.Vertices.Count)
		shared, err = n.putMarked(ctx, table, mark)
		if err != nil {
			return nil, err
		}
	}
	n.announce(to, used, found.keyless, shared, mark)
	result := &ids{key: -1, space: space}
	if len(used) == 1 && found.keyless+shared == 0 {
		result.key = used[0]
	}
	result.answers, err = answer(ctx, space, table, g)
	return result, err
}

func answer(ctx context.Context, space *work.Space, table *lookup.Table, g Graph) (answers []*lookup.Answers, _ error) {
	for _, of := range []*extract.Elements{g.Vertices, g.Edges} {
		if err := table.Ask(ctx, of); err != nil {
			return nil, err
		}
	}
	if err := table.Answer(ctx); err != nil {
		return nil, err
	}
	for lane := range space.Workers {
		answers = append(answers, table.Answers(lane))
	}
	return answers, nil
}

// eachKey yields a lane's vertices with their keys, and the ranks of the properties that those are in. Without one, that is -1.
func (n *namer) eachKey(ctx context.Context, lane int, yield func(vertex uint64, key []byte, rank int)) error {
	var text []byte
	return n.vertices.Each(ctx, n.space, n.vertices.Streams[lane].Read(), func(r *archive.Record, _ []byte) error {
		for rank, place := range n.keys {
			i := slices.IndexFunc(r.Values, func(v archive.Value) bool { return v.Key == place && !v.Meta })
			if i < 0 {
				continue
			}
			var isExact bool
			text, isExact = appendValueText(text[:0], n.vertices.Keys[place].Type, r.Values[i].Bare)
			if isExact && len(text) > 0 && len(text) <= maxIDSize && n.canHold(text) {
				yield(r.ID, text, rank)
				return nil
			}
		}
		yield(r.ID, nil, -1)
		return nil
	})
}

// putKeys gives each vertex its key, in the hope that all have one of their own.
func (n *namer) putKeys(ctx context.Context, table *lookup.Table) (all keySurvey, mayRepeat bool, _ error) {
	repeats := lookup.NewRepeats(n.space, n.vertices.Count)
	lanes := make([]keySurvey, n.space.Workers)
	err := n.space.Lanes(ctx, func(ctx context.Context, lane int) error {
		found := keySurvey{isUsed: make([]bool, len(n.keys))}
		defer func() { lanes[lane] = found }()
		return n.eachKey(ctx, lane, func(vertex uint64, key []byte, rank int) {
			if rank < 0 {
				found.keyless++
				return
			}
			if !found.isUsed[rank] { // a write for each vertex would have the lanes fight over a cache line
				found.isUsed[rank] = true
			}
			found.tildes = max(found.tildes, tildesBeforeDigits(key))
			repeats.Add(lane, key)
			table.Put(lane, vertex, key)
		})
	})
	if err != nil {
		return all, false, err
	}
	all.isUsed = make([]bool, len(n.keys))
	for _, found := range lanes {
		all.keyless += found.keyless
		all.tildes = max(all.tildes, found.tildes)
		for rank, isUsed := range found.isUsed {
			all.isUsed[rank] = all.isUsed[rank] || isUsed
		}
	}
	mayRepeat, err = repeats.MayHaveAny(ctx)
	return all, mayRepeat, err
}

func tildesBeforeDigits(key []byte) int {
	if bytes.IndexByte(key, '~') < 0 {
		return 0
	}
	start := bytes.TrimRight(key, "0123456789")
	return len(start) - len(bytes.TrimRight(start, "~"))
}

func (n *namer) usedKeys(found keySurvey) (places []int) {
	for rank, place := range n.keys {
		if found.isUsed[rank] {
			places = append(places, place)
		}
	}
	return places
}

// putMarked compares the keys, and gives each vertex its id. It returns how many share their key.
func (n *namer) putMarked(ctx context.Context, table *lookup.Table, mark string) (int64, error) {
	const bytesPerClaim = 32
	putMarked := func(lane int, vertex uint64, key []byte) {
		table.Put(lane, vertex, strconv.AppendUint(append(slices.Clip(key), mark...), vertex, 10))
	}
	set := claims.NewSet(n.space, bytesPerClaim*n.vertices.Count)
	err := n.space.Lanes(ctx, func(ctx context.Context, lane int) error {
		return n.eachKey(ctx, lane, func(vertex uint64, key []byte, rank int) {
			if rank < 0 {
				putMarked(lane, vertex, nil)
			} else {
				set.Add(lane, claims.Claim{Subject: key, Position: work.Position(vertex)})
			}
		})
	})
	if err != nil {
		return 0, err
	}
	var shared atomic.Int64
	err = set.Sorted(ctx, func(_ context.Context, worker int, run iter.Seq[claims.Claim]) error {
		eachClaim(run, func(vertex uint64, key []byte, isShared bool) {
			if isShared {
				shared.Add(1)
				putMarked(worker, vertex, key)
			} else {
				table.Put(worker, vertex, key)
			}
		})
		return nil
	})
	return shared.Load(), err
}

// eachClaim yields each of some sorted claims once it knows whether the next has the same subject.
func eachClaim(run iter.Seq[claims.Claim], yield func(vertex uint64, key []byte, isShared bool)) {
	var vertex uint64
	var key []byte
	isShared := false
	for claim := range run {
		isSame := bytes.Equal(claim.Subject, key)
		if key != nil {
			yield(vertex, key, isShared || isSame)
		}
		vertex = uint64(claim.Position)
		key = append(key[:0], claim.Subject...)
		isShared = isSame
	}
	if key != nil {
		yield(vertex, key, isShared)
	}
}

func (n *namer) announce(to Output, used []int, keyless, shared int64, mark string) {
	var names []string
	for _, place := range used {
		names = append(names, strconv.Quote(n.vertices.Keys[place].Name))
	}
	if len(used) == 0 {
		if keyless > 0 {
			to.Notice("no vertex has a key that can be an id, so the ids are JanusGraph's own; " +
				"if a property holds keys, name it with --key")
		}
		return
	}
	to.Notice("the ids are the keys in " + strings.Join(names, ", or else in "))
	if keyless > 0 {
		to.Notice(fmt.Sprintf("vertices with no key that can be an id: %s; the id of each is %s and its id in JanusGraph",
			humanize.Comma(keyless), mark))
	}
	if shared > 0 {
		to.Notice(fmt.Sprintf("vertices that share their key with another: %s; the id of each is its key, %s and its id in JanusGraph",
			humanize.Comma(shared), mark))
	}
}
