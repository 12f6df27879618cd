package exit

import (
	"errors"
	"fmt"
	"io"
	"syscall"
	"testing"

	"jgload/parsers"
)

func TestDescribe(t *testing.T) {
	for _, c := range []struct {
		err         error
		interrupted bool
		code        int
		message     string
	}{
		{nil, true, 0, ""},
		{errors.New("disk full"), false, 1, "jgload: disk full"},
		{fmt.Errorf("plan: %w", Usagef("no")), false, 2, "jgload: plan: no"},
		{fmt.Errorf("write a: %w", syscall.ENOSPC), false, 1, "jgload: write a: no space left on device; make room there, and run the same command again"},
		{errors.New("a \x1b[2J\nb"), false, 1, "jgload: a \\u001b[2J\nb"},
		{Status(Rejects), false, 3, ""},
		{fmt.Errorf("scan: %w", &parsers.Error{File: "a.v", Line: 9, Err: io.EOF}), false, 4, "a.v:9: EOF"},
		{errors.New("signal: killed"), true, 130, "jgload: interrupted"},
	} {
		if code, message := Describe(c.err, c.interrupted); code != c.code || message != c.message {
			t.Errorf("%v: got %d, %q; want %d, %q", c.err, code, message, c.code, c.message)
		}
	}
}
