package binlog

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-mysql-org/go-mysql/replication"
	"github.com/zeebo/xxh3"
)

// Hidden is a change of followed rows for which the binlog has no rows. Only the tables can tell what it was.
type Hidden struct {
	Cause string
	// Key, if set, has cascaded to the rows that refer to Values of its one column, which are whole numbers.
	// Otherwise any row may have changed.
	Key    *ForeignKey
	Values []string
	// Parent is a row whose change cascaded. It is nil if a statement is the cause.
	Parent *Change
	// Converts says that rows may have got values that the binlog has never shown, and so may be bad records.
	Converts bool
}

// hiddenSize is about what a Hidden, and each of its values, takes in memory.
const hiddenSize = 100

func (r *reader) hide(h Hidden) {
	r.tx.hides = true
	r.piece.Hidden = append(r.piece.Hidden, h)
	r.piece.Size += hiddenSize * (1 + len(h.Values))
}

// obey acts on the verdict about a statement.
func (r *reader) obey(ctx context.Context, v verdict) (err error) {
	if v.effect == breaks {
		return stopf("%s", v.cause)
	}
	if v.effect == mayChange {
		r.hide(Hidden{Cause: v.cause, Converts: v.redefines})
	}
	if v.redefines {
		r.watch, err = r.source.readWatch(ctx, r.texts.session)
	}
	return r.source.explain(err)
}

// addCascades notes what the rows of an event may have done to their children.
func (r *reader) addCascades(ctx context.Context, t *Table, e *replication.RowsEvent) error {
	if len(r.watch.keys[t]) == 0 || len(e.Rows) == 0 || e.Type() == replication.EnumRowsEventTypeInsert {
		return nil
	}
	var parent *Change
	for _, key := range r.watch.keys[t] {
		h, cascades := cascadeOf(key, e)
		if !cascades {
			continue
		}
		if parent == nil && len(e.Table.ColumnName) > 0 {
			l, err := r.layoutOf(ctx, t, e.Table)
			if err != nil {
				return err
			}
			parent = &Change{Table: t, Layout: &l.Layout, Kind: Delete}
			parent.Before, err = l.row(ctx, e.Rows[0])
			if err != nil {
				return err
			}
		}
		h.Parent = parent
		r.hide(h)
	}
	return nil
}

// cascadeOf reports whether an event's deletes or updates set a key off.
func cascadeOf(key *ForeignKey, e *replication.RowsEvent) (h Hidden, cascades bool) {
	action, images := key.OnDelete, 1
	if e.Type() == replication.EnumRowsEventTypeUpdate {
		action, images = key.OnUpdate, 2
	}
	if !key.reachesMapping(action) {
		return h, false
	}
	h.Cause = fmt.Sprintf("the foreign key %s of %s cascades", key.Name, key.Child)
	var places []int
	for _, column := range key.ParentColumns {
		place := slices.IndexFunc(e.Table.ColumnNameString(), func(name string) bool { return strings.EqualFold(name, column) })
		isSkipped := func(skipped []int) bool { return slices.Contains(skipped, place) }
		if place < 0 || slices.ContainsFunc(e.SkippedColumns, isSkipped) {
			return h, true
		}
		places = append(places, place)
	}
	for rows := range slices.Chunk(e.Rows, images) {
		differs := func(place int) bool { return !reflect.DeepEqual(rows[0][place], rows[1][place]) }
		if images == 2 && !slices.ContainsFunc(places, differs) {
			continue
		}
		// Texts that a collation takes for equal can be different keys in the graph.
		if len(places) > 1 || !key.Parent.IsWhole(key.ParentColumns[0]) {
			return h, true
		}
		for _, row := range rows {
			if value := row[places[0]]; value != nil {
				h.Key = key
				h.Values = append(h.Values, string(text(value)))
			}
		}
	}
	return h, h.Key != nil
}

// maxPrepared bounds Checkpoint.Prepared. One that drops out of it only costs a comparison.
const maxPrepared = 200

func xaName(xid string) string {
	return strconv.FormatUint(xxh3.HashString(strings.TrimSpace(xid)), 36)
}

// prepareXA remembers an XA transaction that changes nothing, so that its commit can pass.
func (r *reader) prepareXA() {
	if r.tx.hides {
		return
	}
	names := append(strings.Fields(r.prepared), xaName(r.tx.xid))
	r.prepared = strings.Join(names[max(len(names)-maxPrepared, 0):], " ")
}

// decideXA ends an XA transaction. Its rows were logged when it was prepared, which may be before the snapshot that lacks them.
func (r *reader) decideXA(xid string, commits bool) error {
	names := strings.Fields(r.prepared)
	if i := slices.Index(names, xaName(xid)); i >= 0 {
		r.prepared = strings.Join(slices.Delete(names, i, i+1), " ")
		return nil
	}
	if !commits {
		return nil
	}
	const cause = "an XA transaction was committed, which may have changed rows without the binlog showing them here"
	if slices.ContainsFunc(r.source.Tables, func(t *Table) bool { return t.All }) {
		return stopf("%s, so the job's statements would miss them", cause)
	}
	r.hide(Hidden{Cause: cause, Converts: true})
	return nil
}
