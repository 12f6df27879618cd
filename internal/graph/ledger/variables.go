package ledger

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"jgload/internal/store"
)

// row has values by their column.
type row map[string]string

// TakeVariables moves a ledger from the graph's variables into this one, which must be a table. A graph on Cassandra has
// one there if the first release met a server with metrics.enabled, which it took for another backend.
//
// A sync may have a position in both places. It keeps the one that it has been using: that in the variables if inUse.
// The move may be interrupted and repeated.
func (l *Ledger) TakeVariables(ctx context.Context, from store.LedgerVariables, inUse bool) error {
	ctx, cancel := context.WithTimeout(ctx, time.Hour)
	defer cancel()
	if err := l.Create(ctx); err != nil {
		return err
	}
	l.exists = true
	if err := l.takeVariables(ctx, from, inUse); err != nil {
		return fmt.Errorf("moving the ledger from the graph's variables to %s: %w", l.table.Name(), err)
	}
	return nil
}

func (l *Ledger) takeVariables(ctx context.Context, from store.LedgerVariables, inUse bool) error {
	// The heads are read before the variables, so that a position which another process has moved, and then advanced, stays.
	heads, err := l.syncHeads(ctx)
	if err != nil {
		return err
	}
	variables, err := from.ReadLedgerVariables(ctx)
	if err != nil {
		return err
	}
	rows := rowsOf(variables)
	for key, cells := range rows {
		switch {
		case key == jobsKey:
		case !strings.HasPrefix(key, syncPrefix):
			err = l.putRow(ctx, key, cells)
		case cells[headName] != "" && (inUse || heads[key] == nil):
			err = l.replaceSync(ctx, key, heads[key], cells)
		}
		if err != nil {
			return err
		}
	}
	if err := l.appendJobs(ctx, rows[jobsKey]); err != nil {
		return err
	}
	return from.RemoveLedgerVariables(ctx)
}

// rowsOf sorts variables, each named ROW/COLUMN, into rows. The names of some rows have a slash, and then their columns have none.
func rowsOf(variables map[string]string) map[string]row {
	rows := map[string]row{}
	for name, value := range variables {
		key, column, _ := strings.Cut(name, "/")
		if key+"/" == syncPrefix || key == "taken" || key == runsKey {
			last := strings.LastIndex(name, "/")
			key, column = name[:last], name[last+1:]
		}
		if rows[key] == nil {
			rows[key] = row{}
		}
		rows[key][column] = value
	}
	return rows
}

// syncHeads returns the head of each sync's row, by its key.
func (l *Ledger) syncHeads(ctx context.Context) (map[string][]byte, error) {
	syncs, err := l.Syncs(ctx)
	if err != nil {
		return nil, err
	}
	heads := map[string][]byte{}
	for name := range syncs {
		sync, err := l.ReadSync(ctx, name)
		if err != nil {
			return nil, err
		}
		heads[sync.Key] = sync.Head
	}
	return heads, nil
}

func (l *Ledger) putRow(ctx context.Context, key string, cells row) error {
	for column, value := range cells {
		if err := l.table.Put(ctx, key, column, []byte(value)); err != nil {
			return err
		}
	}
	return nil
}

// replaceSync writes a sync's row, unless its head is no longer the expected one.
func (l *Ledger) replaceSync(ctx context.Context, key string, expected []byte, cells row) error {
	now, err := l.table.SwapHead(ctx, key, expected, []byte(cells[headName]), planName, []byte(cells[planName]))
	if err != nil || string(now) != cells[headName] {
		return err
	}
	delete(cells, headName)
	delete(cells, planName)
	return l.putRow(ctx, key, cells)
}

// appendJobs saves those jobs of another ledger that this one lacks, in their order.
func (l *Ledger) appendJobs(ctx context.Context, cells row) error {
	var other Ledger
	for _, column := range slices.Sorted(maps.Keys(cells)) {
		if err := other.decode(column, []byte(cells[column])); err != nil {
			return err
		}
	}
	slices.SortFunc(other.Jobs, func(a, b *Job) int { return cmp.Compare(a.Serial, b.Serial) })
	for _, job := range other.Jobs {
		if l.Find(job.ID) != nil {
			continue
		}
		if err := l.Save(ctx, job, job.State); err != nil {
			return err
		}
	}
	return nil
}
