package schema

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"jgload/internal/retry"

	"github.com/cenkalti/backoff/v5"

	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/client/instances"
	"jgload/internal/definitions"
)

const (
	// createTimeout allows for thousands of definitions: JanusGraph waits for a block of ids after every 50.
	createTimeout = 15 * time.Minute
	maxAttempts   = 4
)

// ApplyOptions adjusts Apply. The zero value works.
type ApplyOptions struct {
	// Notice, if set, gets a line of text for each slow step and each warning.
	Notice func(string)
	// Timeout limits the wait for indexes on existing data to be enabled. With zero, JanusGraph's instances have
	// three minutes to acknowledge the indexes, and reindexing takes as long as it needs.
	Timeout time.Duration
	// ForceCloseInstances are the ids of dead JanusGraph instances, which are removed from the graph's list.
	// Removing one that still runs lets it write elements that new indexes miss.
	ForceCloseInstances []string
	// TempDir holds the values of a large graph while they are checked for a unique index. It defaults to os.TempDir.
	TempDir string
	// DryRun makes all checks, and returns the changes without making them.
	DryRun bool
	// Filler is set by package loader, whose ApplySchema and Reindex fill indexes much faster than the server does.
	Filler definitions.Filler
}

func (o ApplyOptions) notice(text string) {
	if o.Notice != nil {
		o.Notice(text)
	}
}

func (o ApplyOptions) noticef(format string, args ...any) { o.notice(fmt.Sprintf(format, args...)) }

// Apply creates what the graph lacks, and returns once every index of want is enabled. It returns the changes made,
// and with an error, those that it had begun. After a *ConflictError or a *FileError the graph is as it was,
// unless somebody wrote equal values while a unique index was being filled. After any other error, the same call
// continues the work.
func (g *Graph) Apply(ctx context.Context, want *Schema, opt ApplyOptions) ([]Change, error) {
	steps, err := g.plan(ctx, want)
	if err != nil {
		return nil, err
	}
	return g.carryOut(ctx, want, steps, opt)
}

// carryOut makes the steps of a plan.
func (g *Graph) carryOut(ctx context.Context, want *Schema, steps []step, opt ApplyOptions) ([]Change, error) {
	if err := g.reachSearchServers(ctx, steps); err != nil {
		return nil, err
	}
	if err := g.refuseDuplicates(ctx, slices.DeleteFunc(slices.Clone(steps), opt.checksWhileFilling), opt); err != nil {
		return nil, err
	}
	if opt.DryRun {
		counted := slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return s.action != actionReindex })
		_, err := g.newEnabler(opt).fillDirectly(ctx, counted)
		return changes(steps), err
	}
	if err := instances.ForceClose(ctx, g.client, opt.ForceCloseInstances, opt.notice); err != nil {
		return nil, err
	}
	if err := opt.prepareFiller(ctx, steps); err != nil {
		return nil, err
	}
	made, err := g.createMissing(ctx, want, steps, opt)
	if err != nil {
		return changes(made), fmt.Errorf("creating the schema: %w", err)
	}
	return changes(made), g.enableIndexes(ctx, made, opt)
}

// createMissing returns the steps that it made, then those left to enable.
// It plans again after a refusal, since another client may be creating the same things.
func (g *Graph) createMissing(ctx context.Context, want *Schema, steps []step, opt ApplyOptions) (made []step, err error) {
	pauses := backoff.NewExponentialBackOff()
	attempt := 1
	for {
		batch, rest := nextTransaction(steps)
		if len(batch) == 0 {
			return append(made, rest...), nil
		}
		failure := g.create(ctx, batch)
		if failure == nil {
			made = append(made, batch...)
			steps = rest
			continue
		}

		_, refused := errors.AsType[*gremlin.ServerError](failure)
		locked := gremlin.IsLockFailure(failure)
		switch {
		case locked && attempt == maxAttempts:
			return made, fmt.Errorf("no lock in %d attempts: %w; if the storage is slow, raise storage.lock.wait-time; "+
				"a lock left by a dead server lasts for storage.lock.expiry-time", attempt, failure)
		case !refused || attempt == maxAttempts:
			return made, failure
		case locked:
			opt.noticef("JanusGraph could not lock the schema; trying again (%d of %d)", attempt+1, maxAttempts)
			if err := retry.Sleep(ctx, pauses.NextBackOff()); err != nil {
				return made, err
			}
		}
		remaining, err := g.plan(ctx, want)
		if err != nil {
			return made, err
		}
		remaining = slices.DeleteFunc(remaining, func(s step) bool {
			return s.action == actionEnable && slices.ContainsFunc(made, func(m step) bool { return m.identity() == s.identity() })
		})
		if !locked && slices.Equal(changes(remaining), changes(steps)) {
			return made, failure
		}
		steps = remaining
		attempt++
	}
}

// nextTransaction picks all new definitions, except that vertex-centric indexes on existing types follow in a second batch.
// Made together with one of its keys, such an index is enabled at once, and queries through it miss the older edges.
func nextTransaction(steps []step) (batch, rest []step) {
	waits := func(s step) bool { return s.isVertexCentric() && s.reindex }
	firstBatch := slices.ContainsFunc(steps, func(s step) bool { return s.isNew() && !waits(s) })
	for _, s := range steps {
		if s.isNew() && !(firstBatch && waits(s)) {
			batch = append(batch, s)
		} else {
			rest = append(rest, s)
		}
	}
	return batch, rest
}

func (g *Graph) create(ctx context.Context, steps []step) error {
	packed, err := pack(inOrderOfNeed(itemsOf(steps)))
	if err != nil {
		return err
	}
	script := groovy.CreateSchema
	if slices.ContainsFunc(steps, func(s step) bool { return s.Exists && s.isMixed() }) {
		script += groovy.Mixed
	}
	return g.run(ctx, createTimeout, script, map[string]any{"packed": packed}, new(bool))
}

// inOrderOfNeed puts the keys in a signature or a sort key before the definition that names them.
// Otherwise edge labels come first, which gives them the shortest ids.
func inOrderOfNeed(items []item) (ordered []item) {
	waiting := map[identity]item{}
	for _, it := range items {
		waiting[it.identity()] = it
	}
	keysFirst := slices.ContainsFunc(items, func(it item) bool { return it.Kind == kindEdgeLabel && len(it.Signature)+len(it.SortKey) > 0 })
	var place func(identity)
	place = func(id identity) {
		it, waits := waiting[id]
		if !waits {
			return
		}
		delete(waiting, id)
		for _, key := range slices.Concat(it.Signature, it.SortKey) {
			place(identity{ref: ref{kindPropertyKey, key}})
		}
		ordered = append(ordered, it)
	}
	for _, it := range items {
		if keysFirst && it.Kind == kindPropertyKey {
			place(it.identity())
		}
	}
	for _, it := range items {
		place(it.identity())
	}
	return ordered
}

// pack returns base64 of gzip of JSON, so that thousands of definitions fit the 64 KiB of a stock server's requests.
func pack[T any](items []T) (string, error) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	if err := json.NewEncoder(zipper).Encode(items); err != nil {
		return "", err
	}
	err := zipper.Close()
	return base64.StdEncoding.EncodeToString(packed.Bytes()), err
}
