package loader

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"jgload/internal/client/gremlin"
	"jgload/internal/source/file"
	"jgload/internal/stage/mapping"
	"jgload/internal/store/preflight"
	"jgload/internal/work"
	"jgload/schema"
)

// prepare reads the heads of the files, applies the schema file, and checks that the graph is one that we can write.
func (j *job) prepare(ctx context.Context) (err error) {
	j.begin(Progress{Phase: "preflight"})
	files, err := j.inspect(ctx)
	if err != nil {
		return err
	} else if j.noNewRows && !j.opt.DryRun {
		j.result.State = NoNewRows
		return nil
	}
	if err = j.connect(ctx, files); errors.Is(err, gremlin.ErrNoServer) && j.opt.DryRun && j.declared != nil {
		j.notice("no server answers, so the input is checked against the schema file and an empty graph")
		return j.checkOffline(ctx, files)
	} else if err != nil {
		return err
	}
	if !j.opt.DryRun {
		// Even a job that fails waits for this, or the next command could meet a table that is listed and cannot be read yet.
		j.ledgerReady = j.start(func() error { return j.ledger.Create(context.WithoutCancel(ctx)) })
	}
	if j.declared != nil {
		if err := j.applyDeclared(ctx); err != nil {
			return err
		}
	}
	if j.info.Cache && j.info.Instances > 1 {
		j.notice(fmt.Sprintf("the server has cache.db-cache=true, and jgload clears only its cache; the graph's other instances "+
			"may answer without the loaded data for up to %v (0s: until they restart)",
			time.Duration(j.info.CacheMillis)*time.Millisecond))
	}
	return j.mapFiles(files, j.notice)
}

// openGraph does nothing if an earlier step has needed the graph.
func (j *job) openGraph(ctx context.Context) (err error) {
	if j.graph == nil {
		j.graph, j.whyServer, err = j.opt.openAny(ctx, j.notice, (*preflight.Graph).Check)
	}
	return err
}

// connect opens the graph, and chooses the engine as far as its settings and the input's size decide.
func (j *job) connect(ctx context.Context, files []*file.File) (err error) {
	switch err = j.openGraph(ctx); {
	case err != nil:
		return err
	case j.session != nil:
		j.route, err = j.chooseRoute(ctx, files)
		return err
	case !j.opt.mayUseGremlin():
		return work.Refuse("the sstable and cql engines cannot write this graph%s; use --engine gremlin", j.whyServer)
	}
	if err := j.info.CheckIDs(); err != nil {
		return err
	}
	return j.useGremlin(j.whyServer)
}

// mappingOptions serves load and sync, which must agree, since a sync's snapshot is a load.
func (o *Options) mappingOptions(declared *schema.Schema, notice func(string)) mapping.Options {
	return mapping.Options{
		Key: o.Key, VertexLabel: o.VertexLabel, Renames: o.Renames, Declared: declared, Notice: notice,
		Infer: declared == nil && !o.NoInfer, InferKey: !o.NoInfer,
	}
}

func (j *job) mapFiles(files []*file.File, notice func(string)) (err error) {
	j.mapping, err = mapping.New(files, j.info.Catalog, j.opt.mappingOptions(j.declared, notice))
	if err != nil || j.opt.EdgeKey == "" {
		return err
	}
	j.edgeKey = slices.IndexFunc(j.mapping.Slots, func(s *mapping.Slot) bool { return s.OnEdges && s.Name == j.opt.EdgeKey })
	if j.edgeKey <= mapping.KeySlot {
		return work.Refuse("--edge-key: the input gives edges no property %q", j.opt.EdgeKey)
	} else if key := j.mapping.Slots[j.edgeKey].Key; key != nil && key.Type == schema.Untyped {
		return work.Refuse("--edge-key: %q has the type %s, which jgload cannot compare", key.Name, key.TypeName)
	}
	return nil
}
