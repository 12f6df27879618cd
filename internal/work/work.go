// Package work holds what the stages of a job share: its budget of memory and workers, positions in the input, counts,
// and the error for a job that cannot run as asked.
package work

import (
	"fmt"
)

// Counts says what became of the records of one kind that were not rejected.
type Counts struct{ Created, Existing, Skipped int64 }

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	c.Created += other.Created
	c.Existing += other.Existing
	c.Skipped += other.Skipped
}

// Refusal says that a job cannot run with these options on this graph. Nothing of its data was written.
type Refusal struct{ Reason string }

func (r *Refusal) Error() string { return r.Reason }

// Refuse returns a Refusal.
func Refuse(format string, args ...any) error { return &Refusal{fmt.Sprintf(format, args...)} }

// RefuseAs returns a Refusal that errors.Is also takes for a kind of error, whose text it does not show.
func RefuseAs(kind error, format string, args ...any) error {
	return refusalOfKind{Refuse(format, args...), kind}
}

type refusalOfKind struct {
	error
	kind error
}

func (r refusalOfKind) Unwrap() []error { return []error{r.error, r.kind} }
