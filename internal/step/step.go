// Package step holds what the steps of a job that writes have in common. Each step is a package below it, whose
// function takes the Target and what earlier steps gave, and returns values for later ones.
package step

import (
	"errors"

	"jgload/internal/graph"
	"jgload/internal/graph/route"
	"jgload/internal/job"
	"jgload/internal/work"
)

// Target is where a job writes, and by what way. It holds nothing of the input, and nothing that a step finds out.
type Target struct {
	Run    *job.Run
	Graph  *graph.Graph
	Route  *route.Route
	Shard  *Shard
	DryRun bool
}

// UseServer turns the job to the gremlin engine. The reason completes a sentence.
func (t Target) UseServer(why string) error {
	if t.Shard.HasPeers() {
		return work.Refuse("--shard is for the sstable and cql engines, and this job needs gremlin%s; "+
			"the server is its limit, so run one command", why)
	}
	t.Route.UseServer(t.Run, why)
	return nil
}

// Outdated is the error of a step that finds a half-written job's plan no longer true of the graph.
type Outdated struct {
	Reason string
	// Harmless says that the graph is whole all the same, though it lacks some of the input.
	Harmless bool
}

func (o Outdated) Error() string { return o.Reason }

// AsOutdated finds an Outdated in an error.
func AsOutdated(err error) (Outdated, bool) { return errors.AsType[Outdated](err) }
