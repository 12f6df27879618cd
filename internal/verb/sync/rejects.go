package sync

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"jgload/internal/step/input"
	"jgload/internal/verb/sync/facts"
	"jgload/parsers"
)

// rejects lists and counts the bad records of a run.
type rejects struct {
	path   string
	limit  int64 // negative for none
	dryRun bool
	status *tracker
	// onPassOver is called for each that is within the limit.
	onPassOver func()
}

// room is how many more bad records this run may pass over, or -1.
func (r rejects) room() int64 { return max(-1, r.limit-r.status.now().Rejected) }

// add appends to the file, and fails at the first that is too many.
func (r rejects) add(bad ...facts.Reject) (err error) {
	if len(bad) == 0 {
		return nil
	}
	if r.dryRun {
		r.status.update(func(s *Status) { s.Rejected += int64(len(bad)) })
		return nil
	}
	file, err := input.OpenRejects(r.path, os.O_APPEND)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	r.status.update(func(s *Status) { s.RejectsFile = file.Name() })
	lines := json.NewEncoder(file)
	lines.SetEscapeHTML(false)
	for _, reject := range bad {
		if err := lines.Encode(reject); err != nil {
			return fmt.Errorf("--rejects: %w", err)
		}
		if r.room() == 0 {
			return r.tooMany(reject)
		}
		r.onPassOver()
		r.status.update(func(s *Status) { s.Rejected++ })
	}
	r.status.once("bad records are listed in " + file.Name())
	return nil
}

func (r rejects) tooMany(last facts.Reject) error {
	const format = "%s, in the row %s\n" +
		"the sync stops before it, as there are more than --max-errors %d bad records; a higher limit passes over it"
	return &parsers.Error{File: last.Source, Line: last.Line, Err: fmt.Errorf(format, last.Reason, cmp.Or(last.Text, last.Event), r.limit)}
}
