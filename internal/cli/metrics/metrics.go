// Package metrics serves a job's progress to Prometheus.
package metrics

import (
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"jgload/loader"
)

// Server serves the metrics of one job. It is safe for concurrent use.
type Server struct {
	URL string

	http *http.Server

	mu      sync.Mutex
	current loader.Progress
	phases  map[string]loader.Progress // the last report of each, so that its counters stay when the next begins
}

// Serve starts a server at HOST:PORT.
func Serve(address string) (*Server, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	s := &Server{URL: fmt.Sprintf("http://%s/metrics", listener.Addr()), phases: map[string]loader.Progress{}}
	registry := prometheus.NewRegistry()
	registry.MustRegister(prometheus.CollectorFunc(s.collect), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	s.http = &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go s.http.Serve(listener)
	return s, nil
}

func (s *Server) Close() error { return s.http.Close() }

// Update takes the job's latest progress.
func (s *Server) Update(p loader.Progress) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current = p
	s.phases[p.Phase] = p
}

func (s *Server) collect(metrics chan<- prometheus.Metric) {
	s.mu.Lock()
	defer s.mu.Unlock()
	out := output(metrics)
	out.totals(s.current.Totals)
	if s.current.Totals.Sync.Position != "" {
		out.sync(s.current.Totals.Sync)
	}
	for name, p := range s.phases {
		out.phase(p, name == s.current.Phase)
	}
}

const (
	counter = prometheus.CounterValue
	gauge   = prometheus.GaugeValue
)

type output chan<- prometheus.Metric

func (out output) send(kind prometheus.ValueType, name, help string, value float64, labels prometheus.Labels) {
	out <- prometheus.MustNewConstMetric(prometheus.NewDesc("jgload_"+name, help, nil, labels), kind, value)
}

// countKinds sends a counter for each value of the label kind.
func (out output) countKinds(name, help string, counts map[string]int64) {
	for kind, n := range counts {
		out.send(counter, name, help, float64(n), prometheus.Labels{"kind": kind})
	}
}

func (out output) totals(t loader.Totals) {
	out.send(gauge, "parts", "Parts that this process is to deliver.", float64(t.Parts), nil)
	out.send(counter, "delivered_parts_total", "Parts that are in Cassandra and were read back.", float64(t.PartsDelivered), nil)
	out.send(counter, "delivered_bytes_total", "Size of those parts.", float64(t.BytesDelivered), nil)
	out.send(counter, "delivered_elements_total", "Their share of the job's vertices and edges.", t.ElementsDelivered, nil)
	for kind, c := range map[string]loader.Counts{"vertex": t.Vertices, "edge": t.Edges} {
		outcomes := map[string]int64{"created": c.Created, "existing": c.Existing, "skipped": c.Skipped, "rejected": c.Rejected}
		for outcome, n := range outcomes {
			out.send(counter, "records_total", "What the job's records come to, once all are checked.", float64(n),
				prometheus.Labels{"kind": kind, "outcome": outcome})
		}
	}
}

func (out output) sync(s loader.SyncStatus) {
	out.send(gauge, "sync_lag_seconds", "Age of the oldest commit that the graph may lack.", s.Lag().Seconds(), nil)
	out.countKinds("sync_changes_total", "Rows of the binlog that the graph has acknowledged.",
		map[string]int64{"insert": s.Inserts, "update": s.Updates, "delete": s.Deletes})
	out.send(counter, "sync_rejected_total", "Bad records that were passed over.", float64(s.Rejected), nil)
	out.send(counter, "sync_skipped_edges_total", "Edges that lacked an end.", float64(s.Skipped), nil)
	out.send(counter, "sync_detached_edges_total", "Edges that went with a vertex.", float64(s.Detached), nil)
	out.countKinds("sync_deleted_total", "What the sync has removed from the graph.",
		map[string]int64{"vertex": s.Vertices.Deleted, "edge": s.Edges.Deleted, "value": s.Values.Deleted})
	out.send(counter, "sync_reconnects_total", "Failures after which the sync tried again.", float64(s.Reconnects), nil)
}

func (out output) phase(p loader.Progress, isRunning bool) {
	running := 0.0
	if isRunning {
		running = 1
	}
	out.send(gauge, "phase", "1 for the phase that is running, 0 for those that have.", running, prometheus.Labels{"phase": p.Phase})
	if p.Total == 0 {
		return
	}
	labels := prometheus.Labels{"phase": p.Phase, "unit": "records"}
	switch {
	case p.Bytes:
		labels["unit"] = "bytes"
	case p.Steps:
		labels["unit"] = "steps"
	}
	out.send(counter, "phase_done_total", "Work that a phase has done.", float64(p.Done), labels)
	out.send(gauge, "phase_size", "Work that a phase has in all.", float64(p.Total), labels)
}
