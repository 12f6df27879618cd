package compare

import (
	"context"
	"encoding/binary"
	"math/rand/v2"
	"slices"

	"github.com/zeebo/xxh3"

	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/stage/exchange"
	"jgload/internal/work"
)

// side says who states a fact. Stored facts sort first.
type side byte

const (
	unaccounted side = iota // stored, and written by no job
	accounted
	wanted
	wantedOnce // an equal one wants the same cell, not another
)

// fact is a statement on some subject. Two agree if their contents are equal.
type fact struct {
	side             side
	content, payload []byte
}

func (f fact) clone() fact { return fact{f.side, slices.Clone(f.content), slices.Clone(f.payload)} }

// judge hears what is left of a subject's facts. It belongs to one goroutine.
type judge interface {
	// differ gets facts that found no equal. One of them may be nil.
	differ(subject []byte, want, got *fact)
	// place gets a note, with a wanted fact on its subject if there is one.
	place(note []byte, want *fact)
}

// facts holds records of these forms, which sort by subject once they follow its hash:
//
//	subject-field 0 note
//	subject-field 1 content-field side payload
//
// In a sound graph all of them cancel out, and sorting them only to see that would take longer than the rest of a verification.
// So their hashes are also added up, in many accounts: those of stored facts one way, and of wanted ones the other. Only the
// records of an account that does not come to zero are sorted.
type facts struct {
	space *work.Space
	bins  *spill.Bins
	lanes []*factLane
	// seed is random, so that no graph can have differences that make up for each other, but by a chance of 1 in 2^64.
	seed uint64
}

// accounts are few enough for a core's cache, and so many that some hundred differences leave most of them even.
const accounts = 1 << 13

type factLane struct {
	balances [accounts]uint64
	record   []byte
}

func newFacts(space *work.Space, size int64) *facts {
	bins := min(space.BinsFor(size), space.MaxBins/2, accounts/2)
	f := &facts{space: space, bins: space.NewBins(space.Workers, bins), seed: rand.Uint64()}
	for range space.Workers {
		f.lanes = append(f.lanes, new(factLane))
	}
	return f
}

// accountOf gives those of one bin a stretch of accounts. Vertices have their own, since one that only edges name never cancels out.
func accountOf(subject []byte, hash uint64) int {
	account := spill.BinOf(hash, accounts) &^ 1
	if subject[0] == vertexSubject {
		account++
	}
	return account
}

func (f *facts) add(lane int, subject []byte, s side, content, payload []byte) {
	l := f.lanes[lane]
	l.record = append(janus.AppendField(l.record[:0], subject), 1)
	l.record = janus.AppendField(l.record, content)
	amount := xxh3.HashSeed(l.record, f.seed)
	if s >= wanted {
		amount = -amount
	}
	l.record = append(append(l.record, byte(s)), payload...)
	f.send(lane, subject, amount)
}

// addNote unbalances the subject's account, so that the note is read.
func (f *facts) addNote(lane int, subject, note []byte) {
	l := f.lanes[lane]
	l.record = append(janus.AppendField(l.record[:0], subject), 0)
	l.record = append(l.record, note...)
	f.send(lane, subject, rand.Uint64())
}

func (f *facts) send(lane int, subject []byte, amount uint64) {
	l := f.lanes[lane]
	hash := xxh3.Hash(subject)
	l.balances[accountOf(subject, hash)] += amount
	f.bins.Lane(lane).For(hash).Append(l.record)
}

// unevenAccounts has those that do not come to zero.
func (f *facts) unevenAccounts() (uneven []bool) {
	for account := range accounts {
		var balance uint64
		for _, l := range f.lanes {
			balance += l.balances[account]
		}
		uneven = append(uneven, balance != 0)
	}
	return uneven
}

// match drains the facts, counting bins as progress.
func (f *facts) match(ctx context.Context, judgeFor func(lane int) judge) error {
	f.bins.Finish()
	uneven := f.unevenAccounts()
	perBin := accounts / f.bins.Len()
	sorters := make([]*spill.Sorter, f.space.Workers)
	matchers := make([]*matcher, f.space.Workers)
	for lane := range sorters {
		sorters[lane] = f.space.NewSorter(spill.ByBytes, f.space.Area/2)
		matchers[lane] = &matcher{judge: judgeFor(lane)}
	}
	return f.space.Each(ctx, f.bins.Len(), func(_ context.Context, lane, bin int) error {
		defer f.space.Done.Add(1)
		in := exchange.Bin(f.bins, bin)
		if !slices.Contains(uneven[bin*perBin:][:perBin], true) {
			in.Discard()
			return nil
		}
		var ranked []byte
		for record := range in.Drain {
			subject, _ := janus.NextField(record)
			if hash := xxh3.Hash(subject); uneven[accountOf(subject, hash)] {
				ranked = append(binary.BigEndian.AppendUint64(ranked[:0], hash), record...)
				sorters[lane].Add(ranked)
			}
		}
		for record := range sorters[lane].Sorted {
			matchers[lane].take(record[8:])
		}
		matchers[lane].endSubject()
		return nil
	})
}
