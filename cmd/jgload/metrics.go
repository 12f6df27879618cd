package main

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

// withMetrics serves --metrics, if it is given, while a task reports its progress through the options.
func (o *loadOptions) withMetrics(task func() error) error {
	if o.metrics == "" {
		return task()
	}
	listener, err := net.Listen("tcp", o.metrics)
	if err != nil {
		return usagef("--metrics needs a free HOST:PORT, such as 127.0.0.1:9464: %v", err)
	}
	m, registry, mux := &metrics{}, prometheus.NewRegistry(), http.NewServeMux()
	registry.MustRegister(prometheus.CollectorFunc(m.collect), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go server.Serve(listener)
	defer server.Close()

	o.Notice(fmt.Sprintf("metrics: http://%s/metrics", listener.Addr()))
	show := o.Progress
	o.Progress = func(p loader.Progress) {
		m.update(p)
		show(p)
	}
	return task()
}

// metrics keeps the last report of each phase, so that its counters stay when the next begins.
type metrics struct {
	mu      sync.Mutex
	current loader.Progress
	phases  map[string]loader.Progress
}

func (m *metrics) update(p loader.Progress) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.phases == nil {
		m.phases = map[string]loader.Progress{}
	}
	m.current, m.phases[p.Phase] = p, p
}

func (m *metrics) collect(out chan<- prometheus.Metric) {
	m.mu.Lock()
	defer m.mu.Unlock()
	send := func(kind prometheus.ValueType, name, help string, value float64, labels prometheus.Labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("jgload_"+name, help, nil, labels), kind, value)
	}
	const counter, gauge = prometheus.CounterValue, prometheus.GaugeValue
	t := m.current.Totals
	send(gauge, "parts", "Parts that this process is to deliver.", float64(t.Parts), nil)
	send(counter, "delivered_parts_total", "Parts that are in Cassandra and were read back.", float64(t.PartsDelivered), nil)
	send(counter, "delivered_bytes_total", "Size of those parts.", float64(t.BytesDelivered), nil)
	send(counter, "delivered_elements_total", "Their share of the job's vertices and edges.", t.ElementsDelivered, nil)
	for kind, c := range map[string]loader.Counts{"vertex": t.Vertices, "edge": t.Edges} {
		for outcome, n := range map[string]int64{"created": c.Created, "existing": c.Existing, "skipped": c.Skipped, "rejected": c.Rejected} {
			send(counter, "records_total", "What the job's records come to, once all are checked.", float64(n),
				prometheus.Labels{"kind": kind, "outcome": outcome})
		}
	}
	if s := t.Sync; s.Position != "" {
		send(gauge, "sync_lag_seconds", "Age of the oldest commit that the graph may lack.", s.Lag().Seconds(), nil)
		for kind, n := range map[string]int64{"insert": s.Inserts, "update": s.Updates, "delete": s.Deletes} {
			send(counter, "sync_changes_total", "Rows of the binlog that the graph has acknowledged.", float64(n), prometheus.Labels{"kind": kind})
		}
		send(counter, "sync_rejected_total", "Bad records that were passed over.", float64(s.Rejected), nil)
		send(counter, "sync_skipped_edges_total", "Edges that lacked an end.", float64(s.Skipped), nil)
		send(counter, "sync_detached_edges_total", "Edges that went with a vertex.", float64(s.Detached), nil)
		for kind, n := range map[string]int64{"vertex": s.Vertices.Deleted, "edge": s.Edges.Deleted, "value": s.Values.Deleted} {
			send(counter, "sync_deleted_total", "What the sync has removed from the graph.", float64(n), prometheus.Labels{"kind": kind})
		}
		send(counter, "sync_reconnects_total", "Failures after which the sync tried again.", float64(s.Reconnects), nil)
	}
	for name, p := range m.phases {
		running, labels := 0.0, prometheus.Labels{"phase": name, "unit": "records"}
		if name == m.current.Phase {
			running = 1
		}
		if p.Bytes {
			labels["unit"] = "bytes"
		}
		send(gauge, "phase", "1 for the phase that is running, 0 for those that have.", running, prometheus.Labels{"phase": name})
		if p.Total > 0 {
			send(counter, "phase_done_total", "Work that a phase has done.", float64(p.Done), labels)
			send(gauge, "phase_size", "Work that a phase has in all.", float64(p.Total), labels)
		}
	}
}
