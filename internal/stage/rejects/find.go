package rejects

import (
	"context"
	"encoding/binary"
	"slices"

	"jgload/internal/stage/mapping"
	"jgload/internal/work"
)

// Find reads one record again. Its Reason is only the subject for the cause.
func Find(ctx context.Context, files []*mapping.File, at work.Position, cause Cause) (found Reject, err error) {
	entries := [][]byte{append(binary.BigEndian.AppendUint64(nil, uint64(at)), byte(cause))}
	err = describe(ctx, files, slices.Values(entries), func(r Reject) bool {
		found = r
		return false
	})
	return found, err
}
