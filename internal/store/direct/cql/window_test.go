package cql

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestWindowShrinksUnderTimeoutsAndGrowsBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWindow(32)
		admits := func(want int32) {
			t.Helper()
			var admitted atomic.Int32
			finish := make(chan struct{})
			for range 100 {
				go func() {
					w.acquire(t.Context())
					defer w.release()
					admitted.Add(1)
					<-finish
				}()
			}
			if synctest.Wait(); admitted.Load() != want {
				t.Errorf("%d batches are under way, want %d", admitted.Load(), want)
			}
			close(finish)
			synctest.Wait()
		}
		observe := func(times int, overloaded bool) {
			for range times {
				w.observe(overloaded)
			}
		}
		admits(32)
		observe(2, true)
		admits(8)
		observe(10, true)
		admits(1)
		observe(10_000, false)
		admits(32)
	})
}
