package export

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"jgload/internal/archive"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/stage/extract"
	"jgload/internal/stage/screen"
	"jgload/internal/step/input"
	"jgload/internal/verb/load"
	"jgload/internal/work"
	"jgload/parsers"
	"jgload/schema"
)

// Objection is why a restore would refuse an export.
type Objection struct {
	// BadRecords is 0 if the fault lies elsewhere.
	BadRecords int64
	Reason     string
}

// screenRecords reports whether a restore is sure to take them all. No other format is restored.
func screenRecords(ctx context.Context, run *job.Run, catalog *janus.Catalog, scanned *extract.Scanned, opt Options) (bool, error) {
	if opt.Format != archive.Native {
		return false, nil
	}
	run.Begin("check", 0)
	return screen.Run(ctx, run.Space, catalog, scanned.Vertices, scanned.Edges)
}

// hasSoundSchema reads the schema back as a restore does.
func hasSoundSchema(dir string) bool {
	_, err := schema.ReadFile(filepath.Join(dir, archive.SchemaName))
	return err == nil
}

// findObjection runs the dry run of a restore on an export that package screen had a doubt about. It returns nil if that passes.
func findObjection(ctx context.Context, opt Options) (*Objection, error) {
	resources := opt.Resources
	resources.Notice = nil // those of a restore would only puzzle
	result, err := load.Restore(ctx, opt.Out, load.Options{Resources: resources, DryRun: true, Input: input.Options{MaxErrors: -1}})
	var found Objection
	advice := ""
	switch {
	case errors.As(err, new(*parsers.Error)), errors.As(err, new(*schema.FileError)), errors.As(err, new(*work.Refusal)):
		found.Reason = err.Error()
	case err != nil:
		return nil, fmt.Errorf("the export in %s is complete, but checking that it restores failed: %w", opt.Out, err)
	case len(result.Problems) == 0:
		return nil, nil
	default:
		found.BadRecords = result.Totals.Vertices.Rejected + result.Totals.Edges.Rejected
		found.Reason = result.Problems[0].Examples[0].Reason
		advice = fmt.Sprintf("; bad records: %d; `jgload restore --dry-run` lists them, and with --max-errors a restore loads the rest",
			found.BadRecords)
	}
	if opt.Resources.Notice != nil {
		opt.Resources.Notice("this export would not restore: " + found.Reason + advice)
	}
	return &found, nil
}
