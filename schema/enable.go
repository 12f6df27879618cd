package schema

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/client/instances"
	"jgload/internal/definitions"
	"jgload/internal/retry"
)

const (
	pollInterval     = 200 * time.Millisecond
	progressInterval = 15 * time.Second
	// lockPatience outlasts the commit in which a busy server registers the same index.
	lockPatience = 10 * time.Second
)

// The SchemaActions that the index script takes. Without one it only reports.
const (
	reportOnly    = ""
	registerIndex = "REGISTER_INDEX"
	reindex       = "REINDEX"
	enableIndex   = "ENABLE_INDEX"
)

// indexState is how far an index has come, as of before the action of the request that reported it.
type indexState struct {
	Status      string
	Registering bool     // the server will set the status to REGISTERED once no instance is Silent
	Silent      []string // the instances that have not acknowledged the index
	Job         *struct {
		Done              bool
		Scanned, Failures int64
		Error             string
	}
}

// enabler takes indexes on existing data from INSTALLED through REGISTERED and a reindex to ENABLED.
// All state is the server's, so a later run continues where this one stops.
type enabler struct {
	graph      *Graph
	opt        ApplyOptions
	start      time.Time
	lastNotice time.Time
}

func (g *Graph) newEnabler(opt ApplyOptions) *enabler {
	return &enabler{graph: g, opt: opt, start: time.Now(), lastNotice: time.Now()}
}

func (g *Graph) enableIndexes(ctx context.Context, steps []step, opt ApplyOptions) error {
	steps = slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return !s.reindex })
	if len(steps) == 0 {
		return nil
	}
	e := g.newEnabler(opt)
	// Creating an index registers it, but an earlier run's request may be long forgotten.
	isJustAsked := func(s step) bool { return s.isNew() && s.status != definitions.Installed }
	if err := e.register(ctx, itemsOf(slices.DeleteFunc(slices.Clone(steps), isJustAsked))); err != nil {
		return err
	}
	if slices.ContainsFunc(steps, func(s step) bool { return s.status != definitions.Enabled }) {
		opt.noticef("waiting for every JanusGraph instance to acknowledge the new indexes")
	}
	left, err := e.fillDirectly(ctx, steps)
	if err != nil {
		return err
	}
	if err := e.awaitRegistration(ctx, itemsOf(left), false); err != nil {
		return err
	}
	for _, s := range left {
		if err := e.reindex(ctx, s.item); err != nil {
			return err
		}
	}
	return g.reportLateDuplicates(ctx, left, opt)
}

// awaitRegistration gives all indexes one limit, since the instances acknowledge them together.
func (e *enabler) awaitRegistration(ctx context.Context, indexes []item, hastens bool) error {
	for i, index := range indexes {
		wait := instances.Wait{
			Limit: e.opt.Timeout, Start: e.start, Notice: e.opt.notice, Hastens: hastens,
			Pending: fmt.Sprintf("the %v is still %s", index.ref(), definitions.Installed),
		}
		err := wait.Until(ctx, e.graph.client, func(ctx context.Context, askAgain bool) (bool, []string, error) {
			if askAgain {
				if err := e.register(ctx, indexes[i:]); err != nil {
					return false, nil, err
				}
			}
			state, err := e.request(ctx, index, reportOnly)
			// A registration still under way would set a finished index back to REGISTERED.
			return state.Status != definitions.Installed && !state.Registering, state.Silent, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// register asks the instances anew for those of some indexes that are still INSTALLED.
func (e *enabler) register(ctx context.Context, indexes []item) error {
	for _, index := range indexes {
		if _, err := e.request(ctx, index, registerIndex); err != nil {
			return err
		}
	}
	return nil
}

func (e *enabler) reindex(ctx context.Context, index item) error {
	// A finished job counts only if we saw it begin or run. An older one may have missed elements.
	watching := false
	action := reportOnly
	for {
		state, err := e.request(ctx, index, action)
		if err != nil {
			return err
		}
		job := state.Job
		var scanned int64
		switch {
		case action != reportOnly:
			action = reportOnly
		case job != nil && !job.Done:
			watching = true
			scanned = job.Scanned
		case watching && job != nil && (job.Failures > 0 || job.Error != ""):
			return reindexFailure(index, state)
		case state.Status == definitions.Enabled && (watching || index.status != definitions.Enabled):
			return nil
		case state.Status != definitions.Registered && state.Status != definitions.Enabled:
			return interference(index, state)
		case watching && job != nil:
			action = enableIndex
		default:
			e.opt.noticef("reindexing the graph for the %v", index.ref())
			action = reindex
			watching = true
			continue
		}
		if e.opt.Timeout > 0 && time.Since(e.start) > e.opt.Timeout {
			return fmt.Errorf("the %v is still %s after %v: the server goes on reindexing; "+
				"the same command continues from here, and --timeout waits longer", index.ref(), state.Status, e.opt.Timeout)
		}
		if err := e.pause(ctx, "reindexing for the %v: %d vertices scanned", index.ref(), scanned); err != nil {
			return err
		}
	}
}

func interference(index item, state indexState) error {
	return fmt.Errorf("something else made the %v %s while jgload was enabling it", index.ref(), state.Status)
}

func reindexFailure(index item, state indexState) error {
	cause := cmp.Or(state.Job.Error, fmt.Sprintf("%d failures", state.Job.Failures))
	remedy := "then run the same command again"
	if state.Status == definitions.Enabled && index.status != definitions.Enabled {
		// JanusGraph looks at failed vertices but not at failed commits.
		remedy = "JanusGraph enabled the index although it is incomplete, so run `jgload schema reindex` with its name"
	}
	return fmt.Errorf("reindexing for the %v failed (%s): see the server's log; %s", index.ref(), cause, remedy)
}

// request reports on an index, and takes the action if its status allows it. An action that loses a lock is repeated.
func (e *enabler) request(ctx context.Context, index item, action string) (state indexState, err error) {
	bindings := map[string]any{"indexName": index.Name, "owner": nil, "action": action, "keyNames": index.filledKeys()}
	if index.isVertexCentric() {
		bindings["owner"] = index.Label
	}
	send := func() error {
		return e.graph.run(ctx, requestTimeout, groovy.IndexState+groovy.Mixed, bindings, &state)
	}
	if _, err := retry.While(ctx, lockPatience, send, gremlin.IsLockFailure); err != nil {
		return state, fmt.Errorf("enabling the %v: %w", index.ref(), err)
	}
	return state, nil
}

// pause waits for the next poll, and now and then says what for.
func (e *enabler) pause(ctx context.Context, format string, args ...any) error {
	if time.Since(e.lastNotice) > progressInterval {
		e.lastNotice = time.Now()
		e.opt.noticef(format, args...)
	}
	return retry.Sleep(ctx, pollInterval)
}
