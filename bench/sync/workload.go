package sync

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

const rowsPerPhone = 3

type user struct {
	id                 int64
	name, email, phone string
	score              int32
}

// change lacks before if it is an insert, and after if it is a delete.
type change struct{ before, after *user }

func (c change) id() int64 {
	if c.after == nil {
		return c.before.id
	}
	return c.after.id
}

// workload makes up a table and then its changes. Those of one size are the same each time.
type workload struct {
	random *rand.Rand
	phones int
	lastID int64
	live   []*user // that a change may pick
}

func newWorkload(rows int) *workload {
	w := &workload{random: rand.New(rand.NewPCG(1, 1)), phones: rows/rowsPerPhone + 1}
	for range rows {
		w.live = append(w.live, w.newUser())
	}
	return w
}

func (w *workload) newUser() *user {
	w.lastID++
	return &user{
		id: w.lastID, name: fmt.Sprintf("User %08x", w.random.Uint32()), email: w.email(), phone: w.phone(), score: w.random.Int32N(1000),
	}
}

func (w *workload) email() string { return fmt.Sprintf("u%012x@example.org", w.random.Uint64()>>16) }

// phone draws on more numbers as the table grows, so that phones keep coming and going.
func (w *workload) phone() string {
	return fmt.Sprint("tel", 5550000000+w.random.Int64N(max(int64(w.phones), w.lastID/rowsPerPhone)))
}

func (w *workload) next() change {
	percent := w.random.IntN(100)
	if percent < 50 || len(w.live) == 0 {
		u := w.newUser()
		w.live = append(w.live, u)
		return change{after: u}
	}
	i := w.random.IntN(len(w.live))
	before, after := w.live[i], *w.live[i]
	switch {
	case percent < 65:
		w.live[i] = w.live[len(w.live)-1]
		w.live = w.live[:len(w.live)-1]
		return change{before: before}
	case percent < 75:
		after.phone = w.phone()
	case percent < 85:
		after.email = w.email()
	}
	after.score++
	w.live[i] = &after
	return change{before, &after}
}

func (w *workload) take(n int) []change {
	changes := make([]change, n)
	for i := range changes {
		changes[i] = w.next()
	}
	return changes
}

// probe is an insert whose row no later change touches.
func (w *workload) probe() change { return change{after: w.newUser()} }

// phones returns those that a change names, in order and once each.
func (c change) phones() (phones []string) {
	for _, u := range []*user{c.before, c.after} {
		if u != nil {
			phones = append(phones, u.phone)
		}
	}
	slices.Sort(phones)
	return slices.Compact(phones)
}
