package store

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// Concurrently runs reads 0 to n-1, with enough under way to keep a node busy.
func Concurrently(ctx context.Context, n int, read func(ctx context.Context, i int) error) error {
	return AtMost(ctx, 32, n, read)
}

// AtMost is Concurrently with a limit of its own.
func AtMost(ctx context.Context, limit, n int, read func(ctx context.Context, i int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for i := 0; i < n && groupCtx.Err() == nil; i++ {
		group.Go(func() error { return read(groupCtx, i) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return context.Cause(ctx)
}
