package load

import (
	"context"
	"reflect"

	"jgload/internal/step"
	"jgload/internal/step/input"
)

// joinShards waits for this shard's turn. The shard that entered the job may meanwhile have created the schema that it
// inferred. Records that were read without it would come to another plan, so they are then read again.
func joinShards(ctx context.Context, t step.Target, records *input.Records, reading input.Reading) (*input.Records, error) {
	if !t.Shard.HasPeers() || t.DryRun {
		return records, nil
	}
	if err := t.AwaitTurn(ctx); err != nil {
		return nil, err
	}
	now, err := t.Graph.Describe(ctx)
	if err != nil {
		return nil, err
	}
	if reflect.DeepEqual(now.Catalog, reading.Catalog) {
		return records, nil
	}
	records.Discard()
	return readAgain(ctx, t, records, reading)
}
