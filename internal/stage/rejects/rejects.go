// Package rejects collects a job's bad records and reports them in the order of the input.
//
// Stages know a record only by its position, which keeps its text out of their streams. The report reads the text
// again from the files. A Log is safe for concurrent use.
package rejects

import (
	"encoding/binary"
	"sync"

	"jgload/internal/spill"
	"jgload/internal/work"
)

// Cause says which part of a record the report quotes before the reason.
type Cause byte

// The causes.
const (
	Record Cause = iota // none
	Key
	Source
	Target
	Ends
)

// Kind is what a bad record counts as.
type Kind int

// The kinds.
const (
	Vertex Kind = iota
	Edge
)

// Sink takes the bad records of a task, in any order. No record may come twice. On one machine it is a Log's Add.
type Sink func(at work.Position, kind Kind, cause Cause, reason string)

// keptOverLimit is how many more records than allowed a failed job still lists.
const keptOverLimit = 1000

// Log is the bad records of a job.
type Log struct {
	limit int64

	mu                   sync.Mutex
	sorter               *spill.Sorter
	counts               [2]int64
	first                work.Position
	entry                []byte
	problems             map[string]*problem // nil unless kinds are counted
	alike                map[string]int      // how many of their kinds have each wording
	lastReason, lastKind string              // spare the search where a reason repeats
}

// New returns a log for a job that allows so many bad records, or any number if limit is negative.
func New(space *work.Space, limit int64) *Log {
	return &Log{limit: limit, sorter: space.NewSorter(spill.ByBytes, space.Area/4), first: ^work.Position(0)}
}

// Add is a Sink.
func (l *Log) Add(at work.Position, kind Kind, cause Cause, reason string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.counts[kind]++
	l.entry = append(append(binary.BigEndian.AppendUint64(l.entry[:0], uint64(at)), byte(cause)), reason...)
	if l.problems != nil {
		l.countKind(cause, reason)
	}
	if l.limit >= 0 && l.total()-l.limit > keptOverLimit && at > l.first {
		return
	}
	l.first = min(l.first, at)
	l.sorter.Add(l.entry)
}

func (l *Log) total() int64 { return l.counts[Vertex] + l.counts[Edge] }

// Count is the number of bad records of one kind.
func (l *Log) Count(kind Kind) int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.counts[kind]
}

// Doomed reports whether there is no point in reading on. A log that counts kinds wants them all.
func (l *Log) Doomed() bool { return l.problems == nil && l.TooMany() }

// TooMany reports whether there are more bad records than the job allows.
func (l *Log) TooMany() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.limit >= 0 && l.total() > l.limit
}
