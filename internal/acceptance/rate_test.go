//go:build servers

package acceptance

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"jgload/internal/testing/testservers"
)

// A slow machine can only make this pass, so the limit is all that it asserts.
func TestRateHolds(t *testing.T) {
	t.Parallel()
	const n, rate = 300, 300
	g := newGraph(t)
	g.applySchema(chainSchema)
	tables := g.rawTables()
	var want []string
	for i, route := range [][]string{byCQL, byImport} {
		before := len(tables.dump())
		type sample struct {
			at    time.Duration
			cells int
		}
		var samples []sample
		began := time.Now()
		p := g.start(loadCommand(with(g.writeChain(i*n, n, 2), with(route, "--rate", fmt.Sprint(rate))...))...)
		for running := true; running; {
			select {
			case <-p.done:
				running = false
			case <-time.After(400 * time.Millisecond):
			}
			cells := len(tables.cellsOf("edgestore", "graphindex")) - before
			samples = append(samples, sample{time.Since(began), cells})
		}
		var writing float64
		for _, phase := range p.exits(0).loadResult().Phases {
			if phase.Name == "write" {
				writing = phase.Seconds
			}
		}
		const seconds = 3.0 * n / rate
		if writing < 0.98*seconds {
			t.Errorf("%v wrote in %.2f s what takes %.2f s at the rate", route, writing, seconds)
		}
		// Cells differ in size, so their number may run somewhat ahead of the elements.
		for _, s := range samples {
			if share := float64(s.cells) / float64(samples[len(samples)-1].cells); share > 1.25*s.at.Seconds()/seconds {
				t.Errorf("%v had written %.0f%% after %v", route, 100*share, s.at)
			}
		}
		want = append(want, chain(i*n, n, 2)...)
	}
	g.holds(want...)
	g.load(2, with(g.writeChain(0, 1, 0), "--rate", "-1")...).says("--rate")
}

func TestMetricsAreServedWhileAJobRuns(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", testservers.FreePort(t)))
	must(t, err)
	address := listener.Addr().String()
	args := with(g.writeChain(0, 200, 4), with(slowly, "--engine", "cql", "--metrics", address)...)
	g.load(2, args...).says("--metrics", address)
	listener.Close()

	var page string
	g.start(loadCommand(args)...).signalWhen(os.Interrupt, func() bool {
		time.Sleep(50 * time.Millisecond)
		response, err := http.Get("http://" + address + "/metrics")
		if err != nil {
			return false
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		page = string(body)
		return strings.Contains(page, "\njgload_delivered_parts_total ") && !strings.Contains(page, "\njgload_delivered_parts_total 0\n")
	}).exits(130)
	for _, line := range []string{
		"# TYPE jgload_delivered_elements_total counter",
		`jgload_records_total{kind="vertex",outcome="created"} 200`,
		`jgload_records_total{kind="edge",outcome="created"} 800`,
		`jgload_phase_done_total{phase="encode",unit="records"} 1000`,
		`jgload_phase{phase="read"} 0`,
		`jgload_phase{phase="write"} 1`,
		fmt.Sprint("jgload_parts ", g.job("last").Parts.Total),
	} {
		if !strings.Contains(page, line+"\n") {
			t.Errorf("the line %q is not among:\n%s", line, page)
		}
	}
}
