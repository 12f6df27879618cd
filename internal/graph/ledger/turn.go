package ledger

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"jgload/internal/retry"
	"jgload/internal/store"
)

const (
	// turnKey is the row of a sync with no name.
	turnKey = syncPrefix
	// A holder renews its turn so often, and loses it after so long without that.
	turnRenewal, turnLife = time.Second, 10 * time.Second
	turnPoll              = 20 * time.Millisecond
)

type turnHead struct {
	Sync  string `json:"sync"` // that has the turn, or had it last
	Held  bool   `json:"held,omitempty"`
	Nonce string `json:"nonce"`
}

// Turn lets one sync at a time read and change the vertices that several share. It belongs to one goroutine.
//
// It does not itself stop a holder that was only slow. Whoever takes the turn from one must change that sync's head.
type Turn struct {
	table store.LedgerTable
	sync  string
	head  []byte
	ended time.Time

	stopRenewal context.CancelFunc // nil unless the turn is held
	renewal     sync.WaitGroup
}

// Handing says who had a turn before.
type Handing struct {
	Sync string
	// Forced says that this sync has not given it up.
	Forced bool
}

// TurnOf returns the turn as a sync takes it, of which only one process may be running.
func (l *Ledger) TurnOf(sync string) *Turn { return &Turn{table: l.table, sync: sync} }

// Held reports whether the turn has been taken, and not ended.
func (t *Turn) Held() bool { return t.stopRenewal != nil }

// Take waits for the turn. If that takes long, it says for whom.
func (t *Turn) Take(ctx context.Context, waiting func(sync string)) (Handing, error) {
	// A sync that waits gets to look in between.
	if err := retry.Sleep(ctx, time.Until(t.ended.Add(2*turnPoll))); err != nil {
		return Handing{}, err
	}
	began := time.Now()
	for unchangedSince := began; ; {
		var was turnHead
		if len(t.head) > 0 {
			if err := json.Unmarshal(t.head, &was); err != nil {
				return Handing{}, err
			}
		}
		seen := t.head
		if !was.Held || was.Sync == t.sync || time.Since(unchangedSince) > turnLife {
			err := t.write(ctx, true)
			if err == nil {
				t.keepRenewing(ctx)
				return Handing{Sync: was.Sync, Forced: was.Held}, nil
			}
			if !errors.Is(err, ErrOvertaken) {
				return Handing{}, err
			}
		} else {
			if err := t.poll(ctx); err != nil {
				return Handing{}, err
			}
		}
		if !bytes.Equal(seen, t.head) {
			unchangedSince = time.Now()
		}
		if was.Held && time.Since(began) > 2*turnRenewal {
			waiting(was.Sync)
		}
	}
}

func (t *Turn) poll(ctx context.Context) (err error) {
	if err := retry.Sleep(ctx, turnPoll); err != nil {
		return err
	}
	t.head, err = t.table.Cell(ctx, turnKey, headName)
	return err
}

func (t *Turn) write(ctx context.Context, held bool) error {
	head, _ := json.Marshal(turnHead{t.sync, held, rand.Text()})
	if len(t.head) == 0 {
		t.head = nil
	}
	now, err := t.table.SwapHead(ctx, turnKey, t.head, head, planName, []byte("-"))
	if err != nil {
		return err
	}
	t.head = now
	if !bytes.Equal(now, head) {
		return ErrOvertaken
	}
	return nil
}

func (t *Turn) keepRenewing(ctx context.Context) {
	pauses, stop := context.WithCancel(ctx)
	t.stopRenewal = stop
	t.renewal.Go(func() {
		for retry.Sleep(pauses, turnRenewal) == nil {
			// A renewal that seemed to fail may have been written, so only the head tells whether the turn is lost.
			if errors.Is(t.write(ctx, true), ErrOvertaken) && !t.isOurs() {
				return
			}
		}
	})
}

func (t *Turn) isOurs() bool {
	var now turnHead
	return json.Unmarshal(t.head, &now) == nil && now.Sync == t.sync
}

// End gives the turn up, if it is held. If that fails, the next sync has to wait a little longer.
func (t *Turn) End(ctx context.Context) {
	if !t.Held() {
		return
	}
	t.stopRenewal()
	t.renewal.Wait()
	t.stopRenewal = nil
	if t.isOurs() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
		_ = t.write(ctx, false)
	}
	t.ended = time.Now()
}
