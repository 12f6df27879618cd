package loader

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jgload/internal/archive"
	"jgload/internal/graph/ledger"
	"jgload/internal/graph/stored"
	"jgload/internal/verb/export"
	"jgload/internal/work"
	"jgload/parsers"
)

// Restore loads the export in a folder into a graph that has no vertices. It ignores the Options that name the input or
// say what it means. A damaged export is a *parsers.Error, and otherwise the errors are those of Load.
func Restore(ctx context.Context, dir string, opt Options) (*Result, error) {
	manifest, err := archive.ReadManifest(dir)
	if err != nil {
		return nil, asBadInput(err)
	} else if manifest.Format != archive.Native {
		return nil, work.Refuse("%s was exported with --format %s, which `jgload load` reads; restore needs the default format", dir, manifest.Format)
	}
	opt.Inputs, opt.Parse, opt.SchemaFile, opt.NoInfer = nil, parsers.Options{}, filepath.Join(dir, archive.SchemaName), true
	opt.Key, opt.VertexLabel, opt.Renames, opt.EdgeKey = "", "", nil, ""
	opt.OnMissingVertex, opt.OnDuplicateVertex, opt.OnExistingVertex, opt.OnExistingEdge = "", "", "", string(work.Add)
	var size int64
	// Backward puts the vertices first, so that an error names a bad vertex rather than one of its edges.
	for _, file := range slices.Backward(manifest.Files) {
		if size += file.Size; file.Name != archive.SchemaName {
			opt.Inputs = append(opt.Inputs, Input{Path: filepath.Join(dir, file.Name), Format: parsers.Export})
		}
	}
	return runJob(ctx, opt, func(j *job, ctx context.Context) error {
		j.restoring = digestOf("restore", manifest.SHA256)
		if err := j.refuseOccupied(ctx); err != nil {
			return err
		}
		j.begin(Progress{Phase: "check", Total: size, Bytes: true})
		if err := manifest.Check(ctx, dir, func(n int64) { j.space.Done.Add(n) }); err != nil {
			return asBadInput(err)
		}
		j.sayWhatItLacks(manifest, opt.SchemaFile)
		setVariables := func(ctx context.Context) error { return export.SetVariables(ctx, j.server, manifest.Variables) }
		err := j.runSteps(ctx, j.prepare, j.read, j.identify, j.recogniseRestored, j.resolve, j.refuseFound, j.record, setVariables, j.write)
		if cause, isOutdated := errors.AsType[outdated](err); isOutdated {
			return work.Refuse("the restore %s cannot be finished, since %s, and an export has no keys by which to tell what the graph lacks; "+
				"restore into another graph, and here %s", j.entry.ID, cause, strings.TrimPrefix(waysOut(j.entry), "or "))
		}
		return err
	})
}

// sayWhatItLacks repeats what the export noted of itself. One of version 1 has the graph's TTLs only in such notes.
func (j *job) sayWhatItLacks(manifest *archive.Manifest, schemaFile string) {
	if manifest.Live {
		j.notice("the export was made with --live, so it may have some of what was written during it without the rest")
	}
	text, _ := os.ReadFile(schemaFile) // which has just been checked, and is read again as the schema
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "# Not shown") || strings.HasPrefix(line, "# Left out") {
			j.notice("not in the export's schema, and not restored: " + strings.TrimSpace(line[2:]))
		}
	}
}

func asBadInput(err error) error {
	if fault, ok := errors.AsType[*archive.Fault](err); ok {
		return &parsers.Error{File: fault.Path, Line: 1, Err: errors.New("the file " + fault.Reason + "; nothing was restored")}
	}
	return err
}

var errOccupied = work.Refuse("the graph has vertices, and restore needs one that has none; name another with --graph")

// refuseOccupied comes before the schema is applied. A graph that this very export went into is left for the job to judge.
func (j *job) refuseOccupied(ctx context.Context) error {
	j.begin(Progress{Phase: "connect"})
	if err := j.openGraph(ctx); err != nil {
		return err
	}
	if j.ledger.Latest(func(e *ledger.Job) bool { return e.Fingerprint == j.restoring && e.State != ledger.Undone }) != nil {
		return nil
	}
	vertices, err := j.before(&ledger.Job{}).EstimateVertices(ctx)
	if err == nil && vertices > 0 {
		return errOccupied
	}
	return err
}

// refuseFound is for vertices that are not those of a job which is being resumed.
func (j *job) refuseFound(context.Context) error {
	if j.found.graph != nil {
		return errOccupied
	}
	return nil
}

// recogniseRestored ends the run if the graph holds just what an earlier restore of the export wrote.
func (j *job) recogniseRestored(ctx context.Context) error {
	done := j.earlier.last
	j.earlier = earlierJobs{}
	if done == nil || done.State != ledger.Done || j.entry.Began {
		return nil
	}
	found, err := j.tallyOf(ctx, done, func(t stored.Tally) bool { return t.Others > 0 })
	if err == nil && found == (stored.Tally{Vertices: done.Vertices.Created, Edges: done.Edges.Created}) {
		j.endAsLoaded(done, Counts(done.Vertices), Counts(done.Edges))
	}
	return err
}

// confirmRestored counts the elements of a restore that was interrupted, unless some may have expired.
func (w *writer) confirmRestored(ctx context.Context) error {
	if w.info.Catalog.HasTTL() {
		return nil
	}
	w.begin(Progress{Phase: "confirm"})
	found, err := w.tallyOf(ctx, w.entry, func(stored.Tally) bool { return false })
	if err == nil && (found.Vertices != w.entry.Vertices.Created || found.Edges != w.entry.Edges.Created) {
		return outdated{reason: "somebody dropped some of its elements while it was interrupted"}
	}
	return err
}
