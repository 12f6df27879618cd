package gremlin

import (
	"sync/atomic"
	"testing"
)

func TestARequestThatABusyServerTurnsAwayIsSentAgain(t *testing.T) {
	var requests atomic.Int32
	client := connect(t, mock(t, func(p peer) {
		p.receive()
		if requests.Add(1) <= 2 {
			p.Write(frame(`{"status":{"code":429,"message":"Rate limiting"},"result":{"data":null}}`))
		} else {
			p.Write(status(200))
		}
	}))
	results, err := client.Submit(t.Context(), "'a'", nil)
	if err != nil || len(results) != 1 || requests.Load() != 3 {
		t.Errorf("got %v, %v after %d requests; want one result after three", results, err, requests.Load())
	}
}
