package loader

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"jgload/internal/graph/ledger"
	"jgload/internal/work"
)

func digestOf(parts ...any) string {
	text, _ := json.Marshal(parts)
	sum := xxh3.Hash128(text).Bytes()
	return hex.EncodeToString(sum[:])
}

// fingerprint sums up the input's content and all that decides what it means; not its paths, the engine or resources.
// With no policy for stored vertices, a job writes just what it would with keep, so the two are the same job.
func (j *job) fingerprint() string {
	return j.fingerprintWith(cmp.Or(work.Policy(j.opt.OnExistingVertex), work.Keep))
}

// hasInputOf reports whether another job differs from this one at most in its policy for stored vertices.
func (j *job) hasInputOf(other *ledger.Job) bool {
	return slices.ContainsFunc([]work.Policy{work.Keep, work.Update, work.Reject}, func(policy work.Policy) bool {
		return j.fingerprintWith(policy) == other.Fingerprint
	})
}

func (j *job) fingerprintWith(onExistingVertex work.Policy) string {
	if j.restoring != "" {
		return j.restoring
	}
	o := j.opt
	parts := []any{
		o.Key, o.VertexLabel, fmt.Sprintf("%q", o.Renames), o.OnMissingVertex, o.OnDuplicateVertex, onExistingVertex, o.OnExistingEdge, o.EdgeKey,
	}
	for i, file := range j.mapping.Files {
		parts = append(parts, file.Meaning(), j.spool.Files[i].Digest)
		for _, slot := range file.Slots {
			parts = append(parts, j.mapping.Slots[slot].Name)
		}
	}
	for _, s := range j.sql {
		parts = append(parts, s.start)
	}
	if o.snapshot != "" {
		parts = append(parts, o.snapshot)
	}
	return digestOf(parts...)
}
