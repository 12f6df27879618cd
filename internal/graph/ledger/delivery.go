package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"jgload/internal/janus"
	"jgload/internal/store"
)

const partPrefix = "part/"

// Delivery says that one part of a job is in Cassandra and was read back.
type Delivery struct {
	Table   janus.Table    `json:"table"`
	Index   int            `json:"index"`
	Samples []store.Sample `json:"samples"`
}

// AddDelivery records a delivered part. It is safe for concurrent use.
func (l *Ledger) AddDelivery(ctx context.Context, job *Job, d Delivery) error {
	value, err := json.Marshal(d)
	if err != nil {
		return err
	}
	return l.table.Put(ctx, job.ID, fmt.Sprintf("%s%s/%d", partPrefix, d.Table, d.Index), value)
}

// Deliveries returns a job's delivered parts.
func (l *Ledger) Deliveries(ctx context.Context, job *Job) ([]Delivery, error) {
	return listed[Delivery](ctx, l, job, partPrefix)
}

// listed decodes the columns of a job's row that start with prefix.
func listed[T any](ctx context.Context, l *Ledger, job *Job, prefix string) (items []T, err error) {
	err = l.table.Row(ctx, job.ID, func(column string, value []byte) error {
		if !strings.HasPrefix(column, prefix) {
			return nil
		}
		items = append(items, *new(T))
		return json.Unmarshal(value, &items[len(items)-1])
	})
	return items, err
}
