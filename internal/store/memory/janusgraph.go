package memory

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	"jgload/internal/archive"
	"jgload/internal/document"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/schema"
)

// reference implements store.Reference by jgload's own decoder.
type reference struct{ *connection }

func (reference) ProbeDocuments(context.Context, *document.Format) error { return nil }

func (r reference) Probe(ctx context.Context, _ []store.Probe) error {
	return r.use(ctx, func(*Graph) error { return nil })
}

func (r reference) ReadBack(ctx context.Context, table janus.Table, samples []store.Sample) error {
	return r.use(ctx, func(g *Graph) error {
		for _, sample := range samples {
			found := g.tables[table].read(sample.Key, store.Slice{Columns: [][]byte{sample.Column}})
			if len(found) == 0 || crc32.ChecksumIEEE(found[0].Value) != sample.ValueCRC {
				return store.Unread(fmt.Sprintf("the cell %x of the row %x in %s is missing, or has another value", sample.Column, sample.Key, table))
			}
		}
		return nil
	})
}

// ReadVertices does not ask the indexes.
func (r reference) ReadVertices(ctx context.Context, ids []uint64) (map[uint64]store.VertexText, error) {
	info, err := schemaStore(r).Describe(ctx, nil)
	if err != nil {
		return nil, err
	}
	return ask(ctx, r.connection, func(g *Graph) map[uint64]store.VertexText {
		vertices := map[uint64]store.VertexText{}
		for _, id := range ids {
			cells := g.tables[janus.EdgeStore].read(g.Settings.IDLayout().AppendRowKey(nil, id), store.Slice{})
			if text, isReadable := describeVertex(info.Catalog, cells); isReadable {
				vertices[id] = text
			}
		}
		return vertices
	})
}

func describeVertex(catalog *janus.Catalog, cells []store.Cell) (_ store.VertexText, isReadable bool) {
	text := store.VertexText{Label: janus.DefaultLabel}
	decoder := janus.NewDecoder(catalog)
	for _, c := range cells {
		r, err := decoder.Relation(c.Column, c.Value)
		switch {
		case err != nil || r.Kind == janus.LabelCell && catalog.VertexLabelByID(r.Other) == nil:
			return text, false
		case r.Kind == janus.LabelCell:
			text.Label = catalog.VertexLabelByID(r.Other).Name
		case r.Kind != janus.ExistsCell && r.Copy == nil:
			text.Lines = append(text.Lines, describeRelation(r))
		}
	}
	return text, len(cells) > 0 && bytes.Equal(cells[0].Column, janus.ExistsColumn)
}

func describeRelation(r *janus.Relation) string {
	line := fmt.Sprint(r.ID, " ", r.Type.Name)
	switch {
	case r.Incoming:
		return fmt.Sprint(line, " from ", r.Other)
	case r.Kind == janus.EdgeCell:
		return fmt.Sprint(line, " to ", r.Other)
	case r.Type.Type >= schema.Boolean && r.Type.Type <= schema.Long:
		return line + "=" + janus.Text(r.Type.Type, r.Value)
	}
	return line
}

// variables implements store.Variables.
type variables struct{ *connection }

func (v variables) Read(ctx context.Context) (store.VariableList, error) {
	return ask(ctx, v.connection, func(g *Graph) (list store.VariableList) {
		for _, name := range slices.Sorted(maps.Keys(g.variables)) {
			list.Kept = append(list.Kept, g.variables[name])
		}
		return list
	})
}

func (v variables) Set(ctx context.Context, all []archive.Variable) error {
	return v.use(ctx, func(g *Graph) error {
		for _, variable := range all {
			g.variables[variable.Name] = variable
		}
		return nil
	})
}

// noServer fails all that only JanusGraph Server can do.
type noServer struct{}

func (noServer) Clear(context.Context) error                                  { return errNeedsServer }
func (noServer) Reach(context.Context, string) error                          { return errNeedsServer }
func (noServer) Steady(context.Context, string) error                         { return errNeedsServer }
func (noServer) Await(context.Context, string, int64) error                   { return errNeedsServer }
func (noServer) Count(context.Context, string) (int64, error)                 { return 0, errNeedsServer }
func (noServer) Documents(context.Context, string, func(store.Element)) error { return errNeedsServer }
func (noServer) RemoveGhosts(context.Context, []uint64) error                 { return errNeedsServer }

// UnderWay counts the test as another instance, whose commits nobody can see.
func (noServer) UnderWay(context.Context, time.Time) (int, int, error) { return 0, 1, nil }

// noSearch is the mixed indexes of a graph that has no server.
type noSearch struct{ noServer }

func (noSearch) Publish(context.Context, string) error                  { return errNeedsServer }
func (noSearch) Remove(context.Context, string, []store.Element) error  { return errNeedsServer }
func (noSearch) Restore(context.Context, string, []store.Element) error { return errNeedsServer }
func (noServer) Remove(context.Context, []store.Element) error          { return errNeedsServer }

func (noServer) Reindex(context.Context, string, func(int64)) (store.Reindexed, error) {
	return store.Reindexed{}, errNeedsServer
}

func (noServer) ClaimBlock(context.Context, janus.Namespace, uint64, uint64) (store.Block, error) {
	return store.Block{}, errNeedsServer
}

func (noServer) NewSender(context.Context, *store.Info, store.SendOptions) (store.Sender, error) {
	return nil, errNeedsServer
}

// SyncScript passes a sync that has no statements, since that may need no more of the script.
func (noServer) SyncScript(_ context.Context, _ *store.Info, lists []store.Statements) (store.SyncScript, error) {
	if len(lists) > 0 {
		return nil, errNeedsServer
	}
	return noServer{}, nil
}

func (noServer) Limit(context.Context) (int, error) { return 0, errNeedsServer }

func (noServer) Apply(context.Context, []byte, store.Fence, bool) (int64, error) {
	return 0, errNeedsServer
}
