package rejects

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"jgload/internal/stage/mapping"
	"jgload/internal/work"
)

const (
	maxKinds        = 200
	maxKindsAlike   = 20 // of those that differ only in a name, such as an unknown label
	examplesPerKind = 3
	excerptsPerKind = 50
	excerptLength   = 300 // in characters
	otherKinds      = "problems of further kinds"
)

// Problem is the bad records that have one cause.
type Problem struct {
	Kind     string   `json:"kind"` // their reason, less what differs between them
	Count    int64    `json:"count"`
	Examples []Reject `json:"examples"` // the first in the input
}

type problem struct {
	count   int64
	entries [][]byte
}

// particulars matches what a reason says of its own record: a value, or the place of another.
var particulars = regexp.MustCompile(
	`\b(found|found only|element|value|id|in) "(?:[^"\\]|\\.)*"(?:…|\.\.\. \(\d+ bytes\))?|\b(of|with|as) \S+:\d+|` +
		`\b(shares) .+=.* with another vertex`)

var quotedNames = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

var subjects = [...]string{Record: "", Key: "the key ", Source: "the source ", Target: "the target ", Ends: "the edge "}

// CountKinds makes the log group its records for Problems. Call it before the first Add.
func (l *Log) CountKinds() { l.problems, l.alike = map[string]*problem{}, map[string]int{} }

func (l *Log) countKind(cause Cause, reason string) {
	if reason != l.lastReason {
		l.lastReason = reason
		l.lastKind = particulars.ReplaceAllString(reason, "$1$2$3 …")
	}
	kind := subjects[cause] + l.lastKind
	if l.problems[kind] == nil {
		shape := quotedNames.ReplaceAllString(kind, "…")
		if l.alike[shape] == maxKindsAlike {
			kind = shape
		} else if len(l.problems) < maxKinds {
			l.alike[shape]++
		}
	}
	if l.problems[kind] == nil && len(l.problems) >= maxKinds {
		kind = otherKinds
	}
	if l.problems[kind] == nil {
		l.problems[kind] = &problem{}
	}
	p := l.problems[kind]
	p.count++
	if i, _ := slices.BinarySearchFunc(p.entries, l.entry, slices.Compare); i < excerptsPerKind {
		p.entries = slices.Insert(p.entries, i, slices.Clone(l.entry))[:min(len(p.entries)+1, excerptsPerKind)]
	}
}

// Problems returns each kind of bad record, the most frequent first.
func (l *Log) Problems(ctx context.Context, files []*mapping.File) ([]Problem, error) {
	return l.locateProblems(ctx, files, examplesPerKind, func(r Reject) Reject { return r })
}

// Excerpts is Problems with more examples, whose text is cut short.
func (l *Log) Excerpts(ctx context.Context, files []*mapping.File) ([]Problem, error) {
	return l.locateProblems(ctx, files, excerptsPerKind, func(r Reject) Reject {
		if start := fmt.Sprintf("%.*s", excerptLength, r.Text); len(start) < len(r.Text) {
			r.Text = start + "…"
		}
		return r
	})
}

func (l *Log) locateProblems(ctx context.Context, files []*mapping.File, examples int, edit func(Reject) Reject) ([]Problem, error) {
	var problems []Problem
	var entries [][]byte
	owners := map[work.Position]int{}
	for kind, p := range l.problems {
		for _, entry := range p.entries[:min(len(p.entries), examples)] {
			entries = append(entries, entry)
			owners[positionOf(entry)] = len(problems)
		}
		problems = append(problems, Problem{Kind: kind, Count: p.count})
	}
	slices.SortFunc(entries, slices.Compare)
	rest := entries
	err := describe(ctx, files, slices.Values(entries), func(r Reject) bool {
		p := &problems[owners[positionOf(rest[0])]]
		p.Examples = append(p.Examples, edit(r))
		rest = rest[1:]
		return true
	})
	slices.SortFunc(problems, func(a, b Problem) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Kind, b.Kind)) })
	return problems, err
}
