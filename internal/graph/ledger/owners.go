package ledger

import (
	"context"
	"encoding/json"
	"fmt"

	"jgload/internal/graph/ids"
	"jgload/internal/store"
)

const (
	claimsPrefix = "ids/"
	marksPrefix  = "marks/"
)

// Claim is ids with which a sync makes elements, or with which a job has made them for it.
type Claim struct {
	// Name is the ID under which they were claimed, as by a job.
	Name        string   `json:"name"`
	Engine      string   `json:"engine,omitempty"`
	BlockSize   uint64   `json:"block_size"`
	VertexIDs   ids.Pool `json:"vertex_ids,omitempty"`
	RelationIDs ids.Pool `json:"relation_ids,omitempty"`
	// Presumed ids are those of no job, so far as the ledger knew. They do not count if a job turns out to have them.
	Presumed bool `json:"presumed,omitempty"`
}

// AddClaim records a claim of an owner, who is a sync.
func (l *Ledger) AddClaim(ctx context.Context, owner string, c Claim) error {
	value, _ := json.Marshal(c)
	return l.table.Put(ctx, claimsPrefix+owner, c.Name, value)
}

// Claims returns an owner's claims, in the order of their names. The table must exist.
func (l *Ledger) Claims(ctx context.Context, owner string) (claims []Claim, err error) {
	err = l.table.Row(ctx, claimsPrefix+owner, func(_ string, value []byte) error {
		var c Claim
		if err := json.Unmarshal(value, &c); err != nil {
			return err
		}
		if !c.Presumed || l.Find(c.Name) == nil {
			claims = append(claims, c)
		}
		return nil
	})
	return claims, err
}

// Cell is one of a small row.
type Cell = store.TextCell

// Marks yields the marks under some distinct keys.
func (l *Ledger) Marks(ctx context.Context, keys []string, yield func(Cell)) error {
	rows := make([]string, len(keys))
	for i, key := range keys {
		rows[i] = marksPrefix + key
	}
	err := l.table.Rows(ctx, rows, func(c Cell) {
		c.Key = c.Key[len(marksPrefix):]
		yield(c)
	})
	if err != nil {
		return fmt.Errorf("reading the ledger %s: %w", l.table.Name(), err)
	}
	return nil
}

// PutMarks writes marks.
func (l *Ledger) PutMarks(ctx context.Context, marks []Cell) error {
	cells := make([]Cell, len(marks))
	for i, mark := range marks {
		cells[i] = Cell{Key: marksPrefix + mark.Key, Column: mark.Column, Value: mark.Value}
	}
	if err := l.table.PutAll(ctx, cells); err != nil {
		return fmt.Errorf("writing to the ledger %s: %w", l.table.Name(), err)
	}
	return nil
}
