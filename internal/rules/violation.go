package rules

import (
	"errors"
	"fmt"
)

// Violation is why a record is bad, or empty if it is not. It is a sentence less its subject, such as `the key "ann" `,
// because a load knows a record only by its position until it reports it.
type Violation string

func violation(format string, args ...any) Violation { return Violation(fmt.Sprintf(format, args...)) }

// By returns the whole sentence as an error for which IsViolation is true.
func (v Violation) By(subject string) error { return violated(subject + " " + string(v)) }

type violated string

func (v violated) Error() string { return string(v) }

// IsViolation tells a bad record from a failure.
func IsViolation(err error) bool {
	_, is := errors.AsType[violated](err)
	return is
}
