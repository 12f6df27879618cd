package verify

import (
	"context"
	"encoding/binary"
	"fmt"
	"sync"

	"jgload/internal/format"
	"jgload/internal/spill"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/rejects"
	"jgload/internal/work"
)

// Kind is a kind of finding.
type Kind byte

// The kinds. The first three need an input.
const (
	Missing Kind = iota
	Different
	Extra
	HalfEdge
	GhostVertex
	MissingEntry
	StaleEntry
	Unreadable
	Kinds
)

func (k Kind) String() string {
	return [Kinds]string{
		"missing", "different", "extra", "half-edge", "ghost-vertex", "missing-index-entry", "stale-index-entry", "unreadable",
	}[k]
}

// Finding is one difference. File is empty if no record of the input goes with it.
type Finding struct {
	Kind string `json:"kind"`
	File string `json:"file,omitempty"`
	Line int64  `json:"line,omitempty"`
	Text string `json:"text"`
}

// Findings collects any number of findings. It is safe for concurrent use.
type Findings struct {
	Counts [Kinds]int64
	// AllowedExtra counts what would be of the kind Extra, if that is allowed.
	AllowedExtra int64

	allowExtra       bool
	mu               sync.Mutex
	placed, unplaced *spill.Sorter // position(8) kind cause text; kind(8) text
}

func (f *Findings) init(space *work.Space, allowExtra bool) {
	f.allowExtra, f.placed, f.unplaced = allowExtra, space.NewSorter(spill.ByBytes, 8<<20), space.NewSorter(spill.ByBytes, 8<<20)
}

func (f *Findings) keep(kind Kind, in *spill.Sorter, entry []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if kind == Extra && f.allowExtra {
		f.AllowedExtra++
		return
	}
	f.Counts[kind]++
	in.Add(entry)
}

// Add adds a finding that goes with no record.
func (f *Findings) Add(kind Kind, format string, args ...any) {
	f.keep(kind, f.unplaced, fmt.Appendf(binary.BigEndian.AppendUint64(nil, uint64(kind)), format, args...))
}

// addAt adds a finding whose text continues a quotation from a record.
func (f *Findings) addAt(at work.Position, kind Kind, quote rejects.Cause, format string, args ...any) {
	f.keep(kind, f.placed, fmt.Appendf(append(binary.BigEndian.AppendUint64(nil, uint64(at)), byte(kind), byte(quote)), format, args...))
}

// Report yields the findings until yield returns false: first those in the input, in its order.
func (f *Findings) Report(ctx context.Context, files []*mapping.File, yield func(Finding) bool) error {
	more := true
	err := rejects.Locate(ctx, files, f.placed.Sorted, func(path string, record *format.Record, entry []byte) bool {
		more = yield(Finding{Kind(entry[0]).String(), path, record.Line, rejects.Subject(rejects.Cause(entry[1]), record) + string(entry[2:])})
		return more
	})
	for entry := range f.unplaced.Sorted {
		if err != nil || !more || ctx.Err() != nil {
			break
		}
		more = yield(Finding{Kind: Kind(entry[7]).String(), Text: string(entry[8:])})
	}
	return err
}
