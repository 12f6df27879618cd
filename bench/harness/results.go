package harness

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
)

const resultVersion = 2

// Header is what every run records.
type Header struct {
	Version int     `json:"version"`
	Case    string  `json:"case"`
	Round   int     `json:"round"`
	Idle    bool    `json:"idle"` // the machine was at rest when the clock started
	Seconds float64 `json:"seconds"`
	Failure string  `json:"failure,omitzero"`
	Setup   Setup   `json:"setup"`
}

func (h Header) header() Header { return h }

// Result is one run, and one line of JSON in a file of results. It embeds a Header.
type Result interface {
	header() Header
	Rate() float64   // its work in a second
	Summary() string // its figures, for the log
}

func appendResult(path string, r Result) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(r), file.Close())
}

func readResults[R Result](path string) ([]R, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("--results: %w", err)
	}
	var all []R
	for line := range bytes.Lines(content) {
		var r R
		if err := json.Unmarshal(line, &r); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, len(all)+1, err)
		}
		if version := r.header().Version; version != resultVersion {
			return nil, fmt.Errorf("%s:%d: version %d is not %d; choose another --results", path, len(all)+1, version, resultVersion)
		}
		all = append(all, r)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s has no runs", path)
	}
	return all, nil
}

// Results holds each case's runs by its name.
type Results[R Result] map[string]Series[R]

// Latest keeps, of each case, the runs of the last invocation that had it.
func Latest[R Result](all []R) Results[R] {
	latest := Results[R]{}
	for _, r := range all {
		run := r.header()
		if earlier := latest[run.Case]; len(earlier) > 0 && !earlier[0].header().Setup.Started.Equal(run.Setup.Started) {
			delete(latest, run.Case)
		}
		latest[run.Case] = append(latest[run.Case], r)
	}
	return latest
}

// Series is the runs of one case.
type Series[R Result] []R

// Sound reports whether there are runs and all passed. One wrong graph voids a case's figures.
func (s Series[R]) Sound() bool {
	return len(s) > 0 && !slices.ContainsFunc(s, func(r R) bool { return r.header().Failure != "" })
}

// Spread returns the least, median and greatest value of a figure.
func (s Series[R]) Spread(figure func(R) float64) (least, median, greatest float64) {
	var values []float64
	for _, r := range s {
		values = append(values, figure(r))
	}
	return slices.Min(values), Median(values), slices.Max(values)
}

func (s Series[R]) Median(figure func(R) float64) float64 {
	_, median, _ := s.Spread(figure)
	return median
}

func (s Series[R]) Greatest(figure func(R) int64) float64 {
	_, _, greatest := s.Spread(func(r R) float64 { return float64(figure(r)) })
	return greatest
}

// Rate returns the median rate, or NaN unless the series is sound.
func (s Series[R]) Rate() float64 {
	if !s.Sound() {
		return math.NaN()
	}
	return s.Median(R.Rate)
}

func seconds[R Result](r R) float64 { return r.header().Seconds }

// Seconds returns the median time.
func (s Series[R]) Seconds() float64 { return s.Median(seconds) }

// Times returns the cell of a table that has the median, least and greatest time.
func (s Series[R]) Times() string {
	least, median, most := s.Spread(seconds)
	return fmt.Sprintf("%.1f (%.1f to %.1f)", median, least, most)
}

// Typical returns the run with the median time, or the slower of the middle two.
func (s Series[R]) Typical() R {
	byTime := slices.SortedFunc(slices.Values(s), func(a, b R) int { return cmp.Compare(seconds(a), seconds(b)) })
	return byTime[len(s)/2]
}

// Median returns the middle value, or the mean of the middle two.
func Median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
