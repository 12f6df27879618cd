package position

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"jgload/internal/graph/ledger"
	"jgload/internal/source/binlog"
	"jgload/internal/work"
)

// ErrLockLingers passes once MySQL notices that the connection has gone.
var ErrLockLingers = errors.New("MySQL still has the lock of this sync's last connection")

// Holder is one run of a sync. It takes the position anew in each of its sessions.
type Holder struct {
	// Name is empty until the first session has found it, unless the user gave one.
	Name string
	// HasHeld says that some session has had the position.
	HasHeld bool
	// HasAdvanced says that one has got work done. Its reader resets it.
	HasAdvanced bool

	id     string   // tells this run from others in the ledger
	tables []string // in order
	onSave func(binlog.Checkpoint)
	saves  int
	// formerOwner had the position before, and has it again if a crash of Cassandra takes the last writes back.
	formerOwner string
	// restartSerial is that of the head with which this run stored a new beginning, or 0 if it has not, or a crash took that back.
	restartSerial int
	// firstStart is where this run first began with no snapshot.
	firstStart *binlog.Position
}

// NewHolder is for a sync of some tables, whose name may be empty. It tells of each place in the binlog that it stores.
func NewHolder(name string, tables []string, onSave func(binlog.Checkpoint)) *Holder {
	return &Holder{Name: name, id: ledger.NewID(time.Now()), tables: tables, onSave: onSave}
}

// Lock takes a lock that is free as soon as its holder dies. Unlock is nil if another holds it.
type Lock func(ctx context.Context, name string) (unlock func(), err error)

// Take reads the position under a lock, which keeps a second process from starting. Own.Confirm must follow.
func (h *Holder) Take(ctx context.Context, l *ledger.Ledger, lock Lock) (_ *Own, unlock func(), _ error) {
	own, err := h.read(ctx, l)
	if err != nil {
		return nil, nil, err
	}
	if own.Row.Head == nil {
		h.restartSerial = 0
		own, err = h.create(ctx, own)
		if err != nil {
			return nil, nil, err
		}
	}
	unlock, err = lock(ctx, "jgload-"+own.ID)
	if err != nil {
		return nil, nil, err
	}
	own, err = h.read(ctx, l)
	if err == nil {
		err = h.mayTake(own.Owner, unlock != nil)
	}
	if err != nil {
		if unlock != nil {
			unlock()
		}
		return nil, nil, err
	}
	if !h.HasHeld {
		h.formerOwner = own.Owner
	}
	if own.Owner != h.id || own.Serial < h.restartSerial {
		h.restartSerial = 0
	}
	return own, unlock, nil
}

// create returns the position that has won, if two processes begin at once.
func (h *Holder) create(ctx context.Context, own *Own) (*Own, error) {
	own.ID = h.id
	own.Maker = h.id
	if err := own.Save(ctx); err != nil && !errors.Is(err, ledger.ErrOvertaken) {
		return nil, err
	}
	return h.read(ctx, own.ledger)
}

func (h *Holder) mayTake(owner string, hasLock bool) error {
	switch {
	case h.HasHeld && owner != h.id && owner != h.formerOwner:
		return work.Refuse("another process has taken the sync %s over, so this one stops", h.Name)
	case h.HasHeld && !hasLock:
		return ErrLockLingers
	case !hasLock:
		return work.Refuse("the sync %s is already running, in another process; stop that first", h.Name)
	}
	return nil
}

// Confirm makes this the only session that can change the graph for its sync. Should the lock have failed, the new head fences
// the older session off.
func (o *Own) Confirm(ctx context.Context) error {
	if err := o.SaveKeepingPlan(ctx); err != nil {
		return err
	}
	o.holder.HasHeld = true
	return nil
}

// Look is a dry run's Take. The sync may be running meanwhile. The ledger is nil if the graph has none.
func (h *Holder) Look(ctx context.Context, l *ledger.Ledger) (*Own, error) {
	if l == nil {
		h.Name = cmp.Or(h.Name, h.tables[0])
		return &Own{Stored: Stored{Name: h.Name}, DryRun: true, holder: h}, nil
	}
	own, err := h.read(ctx, l)
	if err != nil {
		return nil, err
	}
	own.DryRun = true
	if own.Row.Head == nil {
		own.Maker = h.id
	}
	return own, nil
}

func (h *Holder) read(ctx context.Context, l *ledger.Ledger) (*Own, error) {
	if h.Name == "" {
		name, err := findName(ctx, l, h.tables)
		if err != nil {
			return nil, err
		}
		h.Name = name
	}
	stored, err := Read(ctx, l, h.Name)
	return &Own{Stored: stored, holder: h, ledger: l}, err
}

// findName takes the sync that has one of the tables, so that a job whose tables change is not taken for a new one.
func findName(ctx context.Context, l *ledger.Ledger, tables []string) (string, error) {
	syncs, err := l.Syncs(ctx)
	if err != nil {
		return "", err
	}
	var names []string
	for _, name := range slices.Sorted(maps.Keys(syncs)) {
		if slices.ContainsFunc(syncs[name], func(t string) bool { return slices.Contains(tables, t) }) {
			names = append(names, name)
		}
	}
	if len(names) > 1 {
		return "", work.Refuse("the syncs %s all follow some of these tables; say which this is with --name", strings.Join(names, " and "))
	}
	if len(names) == 1 {
		return names[0], nil
	}
	unused := tables[0]
	for len(syncs[unused]) > 0 { // that sync has had the table, and has since given it up
		unused += "+"
	}
	return unused, nil
}
