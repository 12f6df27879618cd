package deliver

import (
	"context"
	"net"
	"slices"
	"sync"
	"time"
)

// patienceWithAPort is spent in full only on a firewall that drops packets.
const patienceWithAPort = 2 * time.Second

// FirstClosed returns the first of some addresses, each HOST:PORT, that takes no connection from here, or nothing.
// A container or a firewall often lets only CQL through.
func FirstClosed(ctx context.Context, addresses ...string) string {
	open := make([]bool, len(addresses))
	var dials sync.WaitGroup
	for i, address := range addresses {
		dials.Go(func() {
			dialer := net.Dialer{Timeout: patienceWithAPort}
			conn, err := dialer.DialContext(ctx, "tcp", address)
			if err == nil {
				open[i] = true
				conn.Close()
			}
		})
	}
	dials.Wait()
	if i := slices.Index(open, false); i >= 0 {
		return addresses[i]
	}
	return ""
}
