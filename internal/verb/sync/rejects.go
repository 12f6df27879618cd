package sync

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"jgload/internal/step/input"
	"jgload/internal/verb/sync/mirror"
	"jgload/parsers"
)

func (s *syncSession) rejectsFile() string {
	return cmp.Or(s.opt.Input.RejectsFile, filepath.Join(s.job.Home, "syncs", s.state.ID, "rejects.jsonl"))
}

// room is how many more bad records this run may pass over, or -1.
func (s *syncer) room() (n int64) {
	s.count(func(t *Status) { n = max(-1, s.opt.Input.MaxErrors-t.Rejected) })
	return n
}

// reject adds to the rejects file, and fails at the first that is too many.
func (s *syncSession) reject(rejects ...mirror.Reject) (err error) {
	if len(rejects) == 0 {
		return nil
	}
	if s.opt.DryRun {
		s.count(func(t *Status) { t.Rejected += int64(len(rejects)) })
		return nil
	}
	file, err := input.OpenRejects(s.rejectsFile(), os.O_APPEND)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	lines := json.NewEncoder(file)
	lines.SetEscapeHTML(false)
	s.result.RejectsFile = file.Name()
	for _, r := range rejects {
		if err := lines.Encode(r); err != nil {
			return fmt.Errorf("--rejects: %w", err)
		} else if s.room() == 0 {
			return &parsers.Error{File: r.Source, Line: r.Line, Err: fmt.Errorf("%s, in the row %s\n"+
				"the sync stops before it, as there are more than --max-errors %d bad records; a higher limit passes over it", r.Reason, cmp.Or(r.Text, r.Event), s.opt.Input.MaxErrors)}
		}
		s.state.Complete = false
		s.count(func(t *Status) { t.Rejected++ })
	}
	s.once("bad records are listed in " + file.Name())
	return nil
}
