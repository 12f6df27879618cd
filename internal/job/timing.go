package job

import (
	"slices"
	"time"
)

// Timing is how long a run and each of its phases took.
type Timing struct {
	Started time.Time
	Seconds float64
	Phases  []Phase
}

// Phase is the time that one step took.
type Phase struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
}

// Timing returns the run's times so far, with the current phase.
func (r *Reporter) Timing() Timing {
	r.mu.Lock()
	defer r.mu.Unlock()
	timing := Timing{Started: r.started, Seconds: time.Since(r.started).Seconds(), Phases: slices.Clone(r.phases)}
	if r.current.Phase != "" {
		timing.Phases = append(timing.Phases, Phase{r.current.Phase, time.Since(r.began).Seconds()})
	}
	return timing
}

// SumPhases adds each phase to the first of its name.
func SumPhases(phases []Phase) (sums []Phase) {
	for _, phase := range phases {
		if i := slices.IndexFunc(sums, func(sum Phase) bool { return sum.Name == phase.Name }); i >= 0 {
			sums[i].Seconds += phase.Seconds
		} else {
			sums = append(sums, phase)
		}
	}
	return sums
}
