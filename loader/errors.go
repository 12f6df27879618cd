package loader

import (
	"errors"

	"jgload/internal/client/access"
	"jgload/internal/client/gremlin"
	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/internal/verb/export"
	"jgload/internal/verb/jobs"
	"jgload/internal/work"
	"jgload/parsers"
	"jgload/schema"
)

// Refusal is the error of a verb that cannot run with these options on this graph. Its field Reason is the message.
type Refusal = work.Refusal

// The causes that [errors.Is] finds in a verb's error.
var (
	// ErrNoServer says that nothing answers at Connection.GremlinURL.
	ErrNoServer = gremlin.ErrNoServer
	// ErrUnknownGraph says that the server has no graph with the name Connection.Graph.
	ErrUnknownGraph = gremlin.ErrUnknownGraph
	// ErrUnfinishedJob says that a half-written job blocks the graph. Finish it by the call that began it, or by [Undo] or [Abandon].
	ErrUnfinishedJob = graph.ErrUnfinishedJob
	// ErrOvertaken says that another process has begun, taken over or ended a job on the graph meanwhile.
	ErrOvertaken = ledger.ErrOvertaken
	// ErrUnknownJob says that the graph's ledger has no job with the id.
	ErrUnknownJob = jobs.ErrUnknown
	// ErrWrittenMeanwhile says that the graph changed during an [Export] that was not Live.
	ErrWrittenMeanwhile = export.ErrWrittenMeanwhile
)

// IsRefusal reports whether a verb cannot run as asked, so that the same call would fail again: for its options, its
// schema file, its login, or the state of the graph.
func IsRefusal(err error) bool {
	return is[*Refusal](err) || is[*parsers.UsageError](err) || is[*schema.FileError](err) || is[*schema.ConflictError](err) ||
		is[*access.Error](err) || errors.Is(err, gremlin.ErrBadURL) || errors.Is(err, ErrUnknownGraph)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
