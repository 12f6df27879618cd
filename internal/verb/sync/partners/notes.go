package partners

import (
	"context"
	"encoding/json"

	"jgload/internal/graph/ledger"
	"jgload/internal/verb/sync/plan"
)

// maxNotes bounds the notes that wait for one sync. Past it, that compares all its vertices.
const maxNotes = 10_000

// Notes name the vertices that a sync should compare with its tables, because partners have changed them.
type Notes struct {
	All      bool        `json:"all,omitempty"`
	Vertices []plan.Note `json:"vertices,omitempty"`
}

func readNotes(ctx context.Context, l *ledger.Ledger, sync string) (n Notes, _ error) {
	stored, err := l.Notes(ctx, sync)
	if err != nil || len(stored) == 0 {
		return n, err
	}
	err = json.Unmarshal(stored, &n)
	return n, err
}

func writeNotes(ctx context.Context, l *ledger.Ledger, sync string, n Notes) error {
	stored, _ := json.Marshal(n)
	return l.SetNotes(ctx, sync, stored)
}

// SendNotes adds those of a plan to the ones that wait. It needs the turn.
func (s *Set) SendNotes(ctx context.Context, byOwner map[string][]plan.Note) error {
	for _, p := range s.list {
		more := byOwner[p.owner.Owner]
		if len(more) == 0 {
			continue
		}
		waiting, err := readNotes(ctx, s.graph.Ledger, p.Name)
		if err != nil {
			return err
		}
		waiting.Vertices = append(waiting.Vertices, more...)
		if waiting.All || len(waiting.Vertices) > maxNotes {
			waiting = Notes{All: true}
		}
		if err := writeNotes(ctx, s.graph.Ledger, p.Name, waiting); err != nil {
			return err
		}
	}
	return nil
}

// TakeNotes hands over those that wait for this sync, if there are any. It removes them once the position is saved.
func (t *Turns) TakeNotes(ctx context.Context, use func(Notes)) error {
	if !t.set.Any() {
		return nil
	}
	l := t.set.graph.Ledger
	own := t.set.self.Position
	waiting, err := readNotes(ctx, l, own.Name)
	if err != nil || !waiting.All && len(waiting.Vertices) == 0 {
		return err
	}
	return t.Take(ctx, func() error {
		waiting, err := readNotes(ctx, l, own.Name)
		if err != nil {
			return err
		}
		use(waiting)
		if err := own.Save(ctx); err != nil {
			return err
		}
		return writeNotes(ctx, l, own.Name, Notes{})
	})
}
