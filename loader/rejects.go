package loader

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"jgload/internal/stage/rejects"
	"jgload/parsers"
)

// failOnRejects returns the error for the first of too many bad records.
func (j *job) failOnRejects(ctx context.Context) error {
	first, err := j.reportRejects(ctx, j.opt.RejectsFile)
	if err != nil {
		return err
	}
	advice := "nothing was loaded; --max-errors N loads the rest and lists the bad records"
	if j.opt.MaxErrors > 0 {
		advice = fmt.Sprintf("nothing was loaded, as there are more than --max-errors %d bad records", j.opt.MaxErrors)
	}
	return &parsers.Error{File: first.File, Line: first.Line, Err: errors.New(first.Reason + "\n" + advice)}
}

// failIfAllRejected returns the error for the first bad record, unless some record is good.
func (j *job) failIfAllRejected(ctx context.Context) error {
	v, e := j.result.Vertices, j.result.Edges
	if bad := v.Rejected + e.Rejected; bad == 0 || bad < v.Read+e.Read {
		return nil
	}
	first, err := j.reportRejects(ctx, "")
	if err != nil {
		return err
	}
	return &parsers.Error{File: first.File, Line: first.Line, Err: errors.New(first.Reason + "\nevery record is bad, so there is no schema to infer")}
}

// endDryRun sums up the bad records, and fails as the load would.
func (j *job) endDryRun(ctx context.Context) (err error) {
	j.result.State = DryRun
	if j.result.Problems, err = j.log.Problems(ctx, j.mapping.Files); err != nil {
		return err
	} else if j.log.TooMany() {
		return j.failOnRejects(ctx)
	}
	return j.writeRejects(ctx)
}

// writeRejects lists the bad records of a job that goes on without them.
func (j *job) writeRejects(ctx context.Context) error {
	count, path := j.result.Vertices.Rejected+j.result.Edges.Rejected, j.opt.RejectsFile
	if count > 0 && !j.opt.DryRun {
		path = cmp.Or(path, filepath.Join(j.opt.Home, "jobs", j.entry.ID, "rejects.jsonl"))
	}
	first, err := j.reportRejects(ctx, path)
	if err == nil && count > 0 {
		j.result.RejectsFile = path
		j.notice(fmt.Sprintf("bad records: %d; the first is %s:%d: %s", count, first.File, first.Line, first.Reason))
	}
	return err
}

// reportRejects returns the first bad record, and writes them all to a file if path is not empty.
func (j *job) reportRejects(ctx context.Context, path string) (first rejects.Reject, err error) {
	out := bufio.NewWriter(io.Discard)
	if path != "" {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return first, fmt.Errorf("--rejects: %w", err)
		}
		file, openErr := openPrivate(path, os.O_TRUNC)
		if openErr != nil {
			return first, fmt.Errorf("--rejects: %w", openErr)
		}
		defer func() { err = errors.Join(err, out.Flush(), file.Close()) }()
		out.Reset(file)
	}
	lines := json.NewEncoder(out)
	lines.SetEscapeHTML(false)
	err = j.log.Report(ctx, j.mapping.Files, func(r rejects.Reject) bool {
		first = cmp.Or(first, r)
		return path != "" && lines.Encode(r) == nil // Flush repeats an error
	})
	return first, cmp.Or(j.space.Check(ctx), err)
}
