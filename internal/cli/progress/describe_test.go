package progress

import (
	"testing"
	"time"

	"jgload/loader"
)

func TestARateIsShownOnlyWhereItSaysSomething(t *testing.T) {
	for want, p := range map[string]loader.Progress{
		"25%, 30s left":           {Phase: "scan", Done: 4, Total: 16, Steps: true},
		"100%, 10.0 s":            {Phase: "compare", Done: 64, Total: 64, Steps: true},
		"0%, 5h33m10s left":       {Phase: "write", Done: 8, Total: 16_000},
		"50%, 50,000/s, 10s left": {Phase: "resolve", Done: 500_000, Total: 1_000_000},
		"100%, 1.0 MiB/s, 10.0 s": {Phase: "read", Done: 10 << 20, Total: 10 << 20, Bytes: true},
		"10.0 s":                  {Phase: "sample"},
	} {
		if got := describe(p, 10*time.Second); got != want {
			t.Errorf("%s: got %q, want %q", p.Phase, got, want)
		}
	}
}
