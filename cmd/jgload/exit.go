package main

import (
	"errors"
	"fmt"
	"strings"
	"syscall"

	"jgload/internal/client/access"
	"jgload/internal/client/gremlin"
	"jgload/internal/local"
	"jgload/loader"
	"jgload/parsers"
	"jgload/schema"
)

const (
	exitFailed      = 1
	exitUsage       = 2 // also wrong configuration, and a schema conflict
	exitRejects     = 3 // done, with rejected records
	exitBadInput    = 4 // no data was written
	exitDifference  = 5 // verify found one
	exitInterrupted = 130
)

// usageError is a mistake on the command line or in the configuration.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// resumableError comes from a verb that, run again, goes on with its work.
type resumableError struct{ error }

func (e resumableError) Unwrap() error { return e.error }

func resumable(err error) error {
	if err == nil {
		return nil
	}
	return resumableError{err}
}

// exitStatus sets the exit code of a verb that has already said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// describeExit returns the exit code for a verb's error, and the message for standard error.
func describeExit(err error, interrupted bool) (code int, message string) {
	if err == nil {
		return 0, ""
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status), ""
	}
	if interrupted && is[resumableError](err) {
		return exitInterrupted, "jgload: interrupted; the same command resumes"
	} else if interrupted {
		return exitInterrupted, "jgload: interrupted"
	}
	if bad, ok := errors.AsType[*parsers.Error](err); ok && !strings.HasPrefix(err.Error(), bad.Error()) {
		err = bad // What wraps it would come before FILE:LINE:.
	}
	if isDiskFull(err) && !strings.Contains(err.Error(), "make room") {
		err = fmt.Errorf("%w; make room there, and run the same command again", err)
	}
	code = exitCode(err)
	if code == exitBadInput {
		// Editors and scripts look for FILE:LINE: at the start of the line.
		return code, escapeControls(err.Error())
	}
	return code, "jgload: " + escapeControls(err.Error())
}

func exitCode(err error) int {
	switch {
	case is[*parsers.Error](err):
		return exitBadInput
	case is[*schema.FileError](err), is[*schema.ConflictError](err):
		return exitUsage
	case is[*loader.Refusal](err), is[usageError](err), is[*parsers.UsageError](err), is[*access.Error](err):
		return exitUsage
	case is[*local.OptionError](err), errors.Is(err, gremlin.ErrBadURL), errors.Is(err, gremlin.ErrUnknownGraph):
		return exitUsage
	default:
		return exitFailed
	}
}

func isDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
