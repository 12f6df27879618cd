package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

const resultVersion = 1

// result is one run, and one line of a results file.
type result struct {
	Version     int    `json:"version"`
	Case        string `json:"case"`
	Round       int    `json:"round"`
	Vertices    int64  `json:"vertices"`
	Edges       int64  `json:"edges"`
	InputBytes  int64  `json:"input_bytes"`
	MemoryLimit int64  `json:"memory_limit,omitzero"`
	Idle        bool   `json:"idle"` // the machine was at rest when the clock started

	Seconds          float64        `json:"seconds"`
	WarmSeconds      float64        `json:"warm_seconds,omitzero"`   // a baseline's, without starting and stopping
	SteadySeconds    float64        `json:"steady_seconds,omitzero"` // a baseline's, at the pace of each file's second half
	CPUSeconds       float64        `json:"cpu_seconds"`             // with child processes, without the servers
	ServerCPUSeconds float64        `json:"server_cpu_seconds"`
	Phases           []phase        `json:"phases"`
	PeakMemory       int64          `json:"peak_memory"`
	PeakToolMemory   int64          `json:"peak_tool_memory"`
	PeakTempBytes    int64          `json:"peak_temp_bytes"`
	BytesWritten     int64          `json:"bytes_written"`
	PlainBytes       int64          `json:"plain_bytes"`
	Cassandra        cassandraState `json:"cassandra"`
	Limit            machineLimit   `json:"limit,omitzero"`

	Sampled      int     `json:"sampled"`
	Counted      bool    `json:"counted"`
	CheckSeconds float64 `json:"check_seconds"`
	Failure      string  `json:"failure,omitzero"`
	Setup        setup   `json:"setup"`
}

type phase struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
}

func (r result) elements() float64 { return float64(r.Vertices + r.Edges) }
func (r result) seconds() float64  { return r.Seconds }

// rate is elements a second. A baseline is not charged for its JVM's start; jgload is charged for everything.
func (r result) rate() float64 {
	if r.WarmSeconds > 0 {
		return r.elements() / r.WarmSeconds
	}
	return r.elements() / r.Seconds
}

func (r result) summary() string {
	if r.Failure != "" {
		return fmt.Sprintf("%s FAILED: %s", r.Case, r.Failure)
	}
	return fmt.Sprintf("%s: %.1f s, %s elements/s, CPU %.1f s and %.1f s in the servers, %s of memory; checked in %.1f s",
		r.Case, r.Seconds, grouped(r.rate()), r.CPUSeconds, r.ServerCPUSeconds, byteSize(float64(r.PeakMemory)), r.CheckSeconds)
}

func appendResult(path string, r result) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(r), file.Close())
}

func readResults(path string) ([]result, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("--results: %w", err)
	}
	var all []result
	for line := range bytes.Lines(content) {
		var r result
		if err := json.Unmarshal(line, &r); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, len(all)+1, err)
		}
		if r.Version != resultVersion {
			return nil, fmt.Errorf("%s:%d: version %d is not %d; choose another --results", path, len(all)+1, r.Version, resultVersion)
		}
		all = append(all, r)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s has no runs", path)
	}
	return all, nil
}

// series is the runs of one case.
type series []result

// results holds each case's runs by its name.
type results map[string]series

// latestResults keeps, of each case, the runs of the last invocation that had it.
func latestResults(all []result) results {
	latest := results{}
	for _, r := range all {
		if earlier := latest[r.Case]; len(earlier) > 0 && !earlier[0].Setup.Started.Equal(r.Setup.Started) {
			delete(latest, r.Case)
		}
		latest[r.Case] = append(latest[r.Case], r)
	}
	return latest
}

// sound reports whether there are runs and all passed. One wrong graph voids a case's figures.
func (s series) sound() bool {
	return len(s) > 0 && !slices.ContainsFunc(s, func(r result) bool { return r.Failure != "" })
}

// spread returns the least, median and greatest value of a figure.
func (s series) spread(figure func(result) float64) (least, median, greatest float64) {
	var values []float64
	for _, r := range s {
		values = append(values, figure(r))
	}
	slices.Sort(values)
	n := len(values)
	return values[0], (values[(n-1)/2] + values[n/2]) / 2, values[n-1]
}

func (s series) median(figure func(result) float64) float64 {
	_, median, _ := s.spread(figure)
	return median
}

func (s series) greatest(figure func(result) int64) float64 {
	_, _, greatest := s.spread(func(r result) float64 { return float64(figure(r)) })
	return greatest
}

// typical returns the run with the median time, or the slower of the middle two.
func (s series) typical() result {
	byTime := slices.SortedFunc(slices.Values(s), func(a, b result) int { return cmp.Compare(a.Seconds, b.Seconds) })
	return byTime[len(s)/2]
}
