package loader

import (
	"context"
	"errors"
	"fmt"

	"jgload/internal/graph/ledger"
	"jgload/internal/source/file"
	"jgload/internal/stage/census"
	"jgload/internal/stage/rejects"
)

// maxAttempts is for a writer that keeps changing the very elements that a job writes. Each attempt writes only what the
// last one lost, and so is shorter.
const maxAttempts = 4

// outdated is the error of a step that finds a half-written job's plan no longer true of the graph.
type outdated struct {
	reason string
	// harmless says that the graph is whole all the same, though it lacks some of the input.
	harmless bool
}

func (o outdated) Error() string { return o.reason }

// writeAll takes the input that has been read into the graph. A job that turns out to be outdated is mended, and another
// writes what the graph then lacks.
func (j *job) writeAll(ctx context.Context) error {
	err := j.runSteps(ctx, j.identify, j.resolve, j.record, j.write)
	for attempt := 2; ; attempt++ {
		cause, isOutdated := errors.AsType[outdated](err)
		if !isOutdated {
			return err
		}
		if attempt > maxAttempts {
			return j.giveUp(ctx, cause)
		}
		j.notice(fmt.Sprintf("the job %s goes on against the graph as it now is, since %s", j.entry.ID, cause))
		if err := j.startOver(ctx, cause); err != nil {
			return err
		}
		err = j.runSteps(ctx, j.resolve, j.record, j.write)
	}
}

// startOver leaves the outdated job half written, and so in the way of all others, until its successor is entered.
func (j *job) startOver(ctx context.Context, cause outdated) error {
	j.endTurn()
	j.opt.Shard, j.opt.Shards = 0, 1
	j.entry.KeyProperties = j.keyProperties()
	j.discard()
	if !j.opt.DryRun && !cause.harmless {
		if err := j.mend(ctx); err != nil {
			return err
		}
	}
	if err := j.readCatalog(ctx); err != nil {
		return err
	}
	if err := j.readAgain(ctx); err != nil {
		return err
	}
	if j.route.deliver != nil { // a route prepares the nodes for one job only
		j.route.close()
		route, err := j.chooseRoute(ctx, j.files())
		if err != nil {
			return err
		}
		j.route = route
	}
	replaced := j.entry
	j.entry = j.newEntry()
	j.entry.Continues = replaced.ID
	return j.findEarlier(ctx)
}

func (j *job) giveUp(ctx context.Context, cause outdated) error {
	if err := j.mend(ctx); err != nil {
		return err
	}
	if _, err := j.endJob(ctx, j.entry, ledger.Abandoned, j.opt.SSTableDir); err != nil {
		return err
	}
	return fmt.Errorf("after %d attempts the graph still lacks some of the input, since %s; another writer keeps changing it, or has "+
		"written it with a timestamp in the future; stop that writer or wait for that time, and run the same command again", maxAttempts, cause)
}

// readAgain replaces the spool, which resolving has used up, and all that was made of it.
func (j *job) readAgain(ctx context.Context) error {
	j.discard()
	j.log = rejects.New(j.space, j.opt.MaxErrors)
	if j.opt.DryRun || j.findings != nil {
		j.log.CountKinds()
	}
	if j.findings != nil {
		j.findings.census = census.New(j.space)
	}
	if err := j.mapFiles(j.files(), func(string) {}); err != nil {
		return err
	}
	return j.read(ctx)
}

func (j *job) files() (files []*file.File) {
	for _, file := range j.mapping.Files {
		files = append(files, file.File)
	}
	return files
}

// discard frees the disk of the records that no step has taken.
func (j *job) discard() {
	if j.spool != nil {
		j.spool.Vertices.Discard()
		j.spool.Mentions.Discard()
		for _, chunks := range j.spool.Chunks {
			chunks.Discard()
		}
	}
	if j.keys != nil {
		j.keys.Discard()
	}
	if j.edges != nil {
		j.edges.Discard()
	}
	j.spool, j.keys, j.edges = nil, nil, nil
}
