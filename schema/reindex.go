package schema

import (
	"context"
	"fmt"
	"slices"

	"jgload/internal/client/instances"
	"jgload/internal/definitions"
)

// Reindex fills the index of a name again, and returns once it is enabled. Vertex-centric indexes that share the name are all filled.
// The server's own scan only adds entries; loader.Reindex also removes the stale ones. The errors are those of Apply.
func (g *Graph) Reindex(ctx context.Context, name string, opt ApplyOptions) ([]Change, error) {
	live, err := g.describe(ctx, true)
	if err != nil {
		return nil, err
	}
	var steps []step
	for _, it := range liveItems(live) {
		switch {
		case !it.isIndex() || it.Name != name:
		case it.retired():
			heading := fmt.Sprintf("the %v is %s", it.ref(), it.status)
			return nil, &ConflictError{heading: heading, advice: "Remove it with `jgload schema drop NAME`, and then apply its schema again."}
		default:
			steps = append(steps, step{item: it, action: actionReindex, reindex: true})
		}
	}
	if len(steps) == 0 {
		return nil, &ConflictError{heading: fmt.Sprintf("the graph has no index %q", name), advice: "`jgload schema dump` lists its indexes."}
	}
	return g.carryOut(ctx, nil, markElastic(steps, live), opt)
}

// isNew reports whether the step adds to the graph's definitions.
func (s step) isNew() bool { return s.action == actionCreate || s.action == actionExtend }

func (s step) suitsFiller() bool { return s.reindex && (!s.isMixed() || s.isElastic) }

func (o ApplyOptions) prepareFiller(ctx context.Context, steps []step) error {
	var backends []string
	for _, s := range steps {
		if s.suitsFiller() {
			backends = append(backends, s.Backend)
		}
	}
	if o.Filler == nil || len(backends) == 0 {
		return nil
	}
	return o.Filler.BeforeCreating(ctx, backends)
}

func (s step) indexName() definitions.IndexName {
	if s.isVertexCentric() {
		return definitions.IndexName{Owner: s.Label, Name: s.Name}
	}
	return definitions.IndexName{Name: s.Name}
}

func itemsOf(steps []step) (items []item) {
	for _, s := range steps {
		items = append(items, s.item)
	}
	return items
}

// checksWhileFilling spares an index that exists a scan of its own for duplicates.
func (o ApplyOptions) checksWhileFilling(s step) bool {
	return o.Filler != nil && (s.action == actionReindex || s.action == actionEnable && !o.DryRun)
}

// fillDirectly has any Filler fill what it can, and enables that. It returns the steps that are left to the server.
func (e *enabler) fillDirectly(ctx context.Context, steps []step) (left []step, _ error) {
	if e.opt.Filler == nil {
		return steps, nil
	}
	var plain, mixed []step
	for _, s := range steps {
		switch {
		case !s.suitsFiller():
			e.opt.noticef("the server fills the %v, as it is mixed, and not in Elasticsearch or OpenSearch", s.ref())
			left = append(left, s)
		case s.isElastic:
			mixed = append(mixed, s)
		default:
			plain = append(plain, s)
		}
	}
	for _, offered := range [][]step{plain, mixed} {
		declined, err := e.offer(ctx, offered)
		if err != nil {
			return nil, err
		}
		left = append(left, declined...)
	}
	return left, nil
}

// offer is fillDirectly for indexes that suit the Filler, and of which either all or none are mixed.
func (e *enabler) offer(ctx context.Context, offered []step) (left []step, _ error) {
	if len(offered) == 0 {
		return nil, nil
	}
	declined, err := e.opt.Filler.Fill(ctx, e.orderFor(offered))
	if err != nil {
		return nil, refuseToFill(err)
	}
	var unchecked []step
	for _, s := range offered {
		if !slices.Contains(declined, s.indexName()) {
			if err := e.enable(ctx, s.item); err != nil {
				return nil, err
			}
			continue
		}
		left = append(left, s)
		if e.opt.checksWhileFilling(s) {
			unchecked = append(unchecked, s)
		}
	}
	byServer := e.opt
	byServer.Filler = nil
	return left, refuseToFill(e.graph.checkUnique(ctx, unchecked, byServer))
}

func (e *enabler) orderFor(steps []step) definitions.FillOrder {
	order := definitions.FillOrder{
		AreMixed:   steps[0].isElastic,
		AreEnabled: true,
		AreNew:     true,
		AreKnown: func(ctx context.Context) (bool, error) {
			state, err := instances.Read(ctx, e.graph.client)
			return err == nil && len(state.Instances) == 1 && len(state.Transactions) == 0, err
		},
		AwaitRegistered: func(ctx context.Context) error { return e.awaitRegistration(ctx, itemsOf(steps), true) },
		AwaitTransactions: func(ctx context.Context) error {
			wait := instances.Wait{Limit: e.opt.Timeout, Notice: e.opt.notice, Hastens: true, Pending: "a unique index is not yet enabled"}
			return wait.ForChange(ctx, e.graph.client, nil)
		},
	}
	for _, s := range steps {
		order.Indexes = append(order.Indexes, s.indexName())
		order.AreEnabled = order.AreEnabled && s.status == definitions.Enabled
		order.AreNew = order.AreNew && s.isNew()
	}
	return order
}

// enable is for an index that is full.
func (e *enabler) enable(ctx context.Context, index item) error {
	if e.opt.DryRun {
		return nil
	}
	state, err := e.request(ctx, index, enableIndex)
	if err == nil && state.Status != definitions.Registered && state.Status != definitions.Enabled {
		return interference(index, state)
	}
	return err
}
