package loader

import (
	"context"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/source/sqlsource"
	"jgload/internal/work"
	"jgload/parsers"
)

func (j *job) newEntry() *ledger.Job {
	entry := &ledger.Job{ID: ledger.NewID(time.Now()), Created: time.Now().UTC(), Fingerprint: j.fingerprint(), BlockSize: j.info.Settings.BlockSize}
	entry.Watermarks = j.watermarks()
	for i, file := range j.mapping.Files {
		if summary := j.spool.Files[i]; summary.Records > 0 {
			path, _ := filepath.Abs(file.Path)
			if file.Piped {
				path = parsers.Stdin
			} else if strings.Contains(file.Path, "://") {
				path = file.Path
			}
			listed := ledger.File{Path: path, Digest: hex.EncodeToString(summary.Digest[:]), Edges: file.Edges}
			if mysql, err := sqlsource.ParseDSN(j.opt.MySQL); err == nil && strings.HasPrefix(path, "mysql://") {
				listed.Server, listed.Mapping = mysql.Address(), j.mappingsOf(path)
			}
			entry.Files = append(entry.Files, listed)
		}
	}
	return entry
}

// mappingsOf is the digest of all that the job makes of a table, whether it reads that itself or is a sync's snapshot.
func (j *job) mappingsOf(table string) string {
	var mappings []*parsers.Mapping
	for _, source := range j.sql {
		if source.input.Path == table {
			mappings = append(mappings, source.input.Mapping)
		}
	}
	for _, input := range j.opt.Inputs {
		if input.SQL == nil && input.Path == table {
			mappings = append(mappings, input.Mapping)
		}
	}
	return digestOf(elementDigests(mappings...))
}

// identify tells whether the job is new or to be resumed, and which others had its input.
func (j *job) identify(ctx context.Context) error {
	if err := j.awaitTurn(ctx); err != nil {
		return err
	}
	if !j.opt.DryRun {
		removeLeftovers(j.ledger, j.opt.SSTableDir)
	}
	j.entry = j.newEntry()
	if half := j.ledger.HalfWritten(); half != nil {
		return j.resumeHalfWritten(ctx, half)
	}
	same := j.ledger.Latest(func(e *ledger.Job) bool { return e.Fingerprint == j.entry.Fingerprint })
	switch {
	case same == nil:
		return j.refuseOverlap()
	case same.State == ledger.Planned:
		reason, err := j.whyNotResumable(ctx, same)
		if err != nil {
			return err
		}
		j.entry.Continues = same.Continues
		if reason == "" {
			j.entry = same
		}
	case same.State == ledger.Done && j.isUntouched(ctx, same):
		j.endAsLoaded(same, Counts(same.Vertices), Counts(same.Edges))
		return nil
	case same.State == ledger.Abandoned && same.Began && !same.Outdated && j.restoring == "":
		j.entry = same
		return outdated{reason: "it was abandoned with some of its elements half written"}
	}
	return j.findEarlier(ctx)
}

// waysOut says how to be rid of a half-written job without finishing it.
func waysOut(entry *ledger.Job) string {
	if entry.Updates > 0 || entry.Engine == engineGremlin {
		return fmt.Sprintf("or keep the whole elements that it wrote with `jgload jobs abandon %s`", entry.ID)
	}
	return fmt.Sprintf("take it out with `jgload jobs undo %s`, or keep the whole elements that it wrote with `jgload jobs abandon %[1]s`", entry.ID)
}

func (j *job) resumeHalfWritten(ctx context.Context, half *ledger.Job) error {
	switch {
	case half.State == ledger.Undoing:
		return work.Refuse("the job %s is half undone; %s", half.ID, waysOut(half))
	case !j.hasInputOf(half):
		files, err := j.ledger.Files(ctx, half)
		if err != nil {
			return err
		}
		return work.Refuse("the job %s is half written, and %s; finish it by running its command again on the same files "+
			"(`jgload jobs show %[1]s` lists them), %[3]s", half.ID, difference(files, j.entry.Files), waysOut(half))
	case half.Engine == engineGremlin && !j.byGremlin() && j.opt.mayUseGremlin():
		if err := j.useGremlin(", with which the job began"); err != nil {
			return err
		}
	case half.Engine == engineGremlin && !j.byGremlin():
		return work.Refuse("the job %s is half written, and began with the gremlin engine; leave out --engine and --deliver", half.ID)
	case half.Engine != engineGremlin && j.byGremlin():
		return work.Refuse("the job %s is half written, and began with the %s engine; leave out --engine and --server-only", half.ID, half.Engine)
	}
	reason, err := j.whyNotResumable(ctx, half)
	if err != nil {
		return err
	} else if reason != "" {
		return work.Refuse("the job %s cannot be resumed, as %s; %s", half.ID, reason, waysOut(half))
	}
	// What it has written is in no mixed index, so only reindexing can complete one.
	j.opt.Reindex = j.opt.Reindex || half.Engine != engineGremlin
	fingerprint := j.entry.Fingerprint
	j.entry = half
	switch {
	case half.Outdated:
		return outdated{reason: "an earlier command found it out of date"}
	case half.Fingerprint != fingerprint:
		return outdated{reason: "--on-existing-vertex has changed"}
	case j.sharded():
		j.notice("joining the job " + half.ID)
	default:
		j.notice("resuming the job " + half.ID)
	}
	return j.findEarlier(ctx)
}

// difference says why a command with these files is not the job that had those.
func difference(then, now []ledger.File) string {
	digests := map[string]string{}
	for _, file := range then {
		digests[file.Path] = file.Digest
	}
	for _, file := range now {
		if digest := digests[file.Path]; digest != "" && digest != file.Digest && file.Path == parsers.Stdin {
			return "the pipe gave other content then, which the same command takes from the job's copy if the pipe is empty (</dev/null)"
		} else if digest != "" && digest != file.Digest {
			return file.Path + " has changed since"
		}
	}
	if slices.EqualFunc(then, now, func(a, b ledger.File) bool { return a.Digest == b.Digest }) {
		return "this command reads the same files with other options"
	}
	return "this command has other input"
}

// whyNotResumable returns the reason why a job's ids and timestamp are no longer safe to use, if there is one.
func (j *job) whyNotResumable(ctx context.Context, entry *ledger.Job) (string, error) {
	if held, err := j.holdsIDs(ctx, entry); err != nil {
		return "", err
	} else if !held {
		return "its claims on ids are gone from the graph", nil
	} else if j.session == nil {
		return "", nil
	}
	// Once tombstones may have been purged, writing old cells again would bring back what users have deleted.
	var table string
	var grace int
	reason := ""
	err := j.session.Each(ctx, `SELECT table_name, gc_grace_seconds FROM system_schema.tables WHERE keyspace_name = ? AND table_name IN ?`,
		[]any{j.session.Config.Keyspace, []string{janus.EdgeStore.String(), janus.GraphIndex.String()}}, []any{&table, &grace}, func() bool {
			if time.Since(entry.Created) > time.Duration(grace)*time.Second {
				reason = fmt.Sprintf("it is older than the gc_grace_seconds of %s", table)
			}
			return true
		})
	return reason, err
}

// holdsIDs cannot tell of blocks that the server claimed, nor through the server.
func (g *graph) holdsIDs(ctx context.Context, entry *ledger.Job) (bool, error) {
	if g.session == nil || entry.Engine == engineGremlin {
		return true, nil
	}
	authority, sizes := g.authority(entry), janus.Settings{BlockSize: entry.BlockSize}
	held, err := authority.Holds(ctx, janus.VertexIDs, entry.VertexIDs, sizes.BlockSizeOf(janus.VertexIDs))
	if !held || err != nil {
		return false, err
	}
	return authority.Holds(ctx, janus.RelationIDs, entry.RelationIDs, sizes.BlockSizeOf(janus.RelationIDs))
}
