package load

import (
	"cmp"
	"fmt"
	"time"

	"jgload/bench/harness"
)

type (
	series  = harness.Series[result]
	results = harness.Results[result]
)

// result is one run, and one line of a results file.
type result struct {
	harness.Header
	Vertices    int64 `json:"vertices"`
	Edges       int64 `json:"edges"`
	InputBytes  int64 `json:"input_bytes"`
	MemoryLimit int64 `json:"memory_limit,omitzero"`

	InnerSeconds     float64             `json:"inner_seconds,omitzero"` // a baseline's, without starting and stopping
	WarmSeconds      float64             `json:"warm_seconds,omitzero"`  // a baseline's, at the pace of each file's second half
	LoadSeconds      float64             `json:"load_seconds,omitzero"`  // of the load before a task
	CPUSeconds       float64             `json:"cpu_seconds"`            // with child processes, without the servers
	ServerCPUSeconds float64             `json:"server_cpu_seconds"`
	Phases           []phase             `json:"phases"`
	PeakMemory       int64               `json:"peak_memory"`
	PeakToolMemory   int64               `json:"peak_tool_memory"`
	PeakTempBytes    int64               `json:"peak_temp_bytes"`
	BytesWritten     int64               `json:"bytes_written"`
	StoredBytes      int64               `json:"stored_bytes"` // on the database's disk
	Cassandra        harness.ServerState `json:"cassandra"`
	Limit            machineLimit        `json:"limit,omitzero"`

	Sampled      int     `json:"sampled"`
	Counted      bool    `json:"counted"`
	CheckSeconds float64 `json:"check_seconds"`
}

type phase struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
}

func (r result) elements() float64 { return float64(r.Vertices + r.Edges) }

// Rate is elements a second. A baseline has its rate with the JIT warm; all others are charged for everything.
func (r result) Rate() float64 {
	return r.elements() / cmp.Or(r.WarmSeconds, r.Seconds)
}

// check records how long a check takes, and its failure.
func (r *result) check(check func() error) {
	start := time.Now()
	if err := check(); err != nil {
		r.Failure = err.Error()
	}
	r.CheckSeconds = time.Since(start).Seconds()
}

func (r result) Summary() string {
	return fmt.Sprintf("%.1f s, %s elements/s, CPU %.1f s and %.1f s in the servers, %s of memory; checked in %.1f s",
		r.Seconds, harness.Grouped(r.Rate()), r.CPUSeconds, r.ServerCPUSeconds, harness.ByteSize(float64(r.PeakMemory)), r.CheckSeconds)
}
