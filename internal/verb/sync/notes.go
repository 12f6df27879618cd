package sync

import (
	"context"
	"encoding/json"

	"jgload/internal/verb/sync/mirror"
)

// maxNotes bounds the notes that wait for one sync. Past it, that compares all its vertices.
const maxNotes = 10_000

// notes name the vertices that a sync should compare with its tables, because partners have changed them.
type notes struct {
	All      bool          `json:"all,omitempty"`
	Vertices []mirror.Note `json:"vertices,omitempty"`
}

func (s *syncSession) readNotes(ctx context.Context, sync string) (n notes, _ error) {
	stored, err := s.graph.Ledger.Notes(ctx, sync)
	if err != nil || len(stored) == 0 {
		return n, err
	}
	err = json.Unmarshal(stored, &n)
	return n, err
}

func (s *syncSession) writeNotes(ctx context.Context, sync string, n notes) error {
	stored, _ := json.Marshal(n)
	return s.graph.Ledger.SetNotes(ctx, sync, stored)
}

func (s *syncSession) sendNotes(ctx context.Context, byOwner map[string][]mirror.Note) error {
	for _, p := range s.partners {
		if len(byOwner[p.owner.Owner]) == 0 {
			continue
		}
		waiting, err := s.readNotes(ctx, p.name)
		if err != nil {
			return err
		}
		waiting.Vertices = append(waiting.Vertices, byOwner[p.owner.Owner]...)
		if waiting.All || len(waiting.Vertices) > maxNotes {
			waiting = notes{All: true}
		}
		if err := s.writeNotes(ctx, p.name, waiting); err != nil {
			return err
		}
	}
	return nil
}

// takeNotes makes suspects of what partners have noted.
func (s *syncSession) takeNotes(ctx context.Context) error {
	waiting, err := s.readNotes(ctx, s.result.Name)
	if err != nil || !waiting.All && len(waiting.Vertices) == 0 {
		return err
	}
	return s.takeTurn(ctx, func() error {
		waiting, err := s.readNotes(ctx, s.result.Name)
		if err != nil {
			return err
		}
		if waiting.All {
			s.suspectAll("another sync has changed many of the vertices that this one names")
		}
		s.suspect(s.mirror.Suspect(waiting.Vertices))
		if err := s.save(ctx, nil); err != nil {
			return err
		}
		return s.writeNotes(ctx, s.result.Name, notes{})
	})
}
