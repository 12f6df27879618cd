package loader

import (
	"context"

	"jgload/internal/graph/ledger"
	"jgload/internal/spill"
	"jgload/internal/stage/edges"
	"jgload/internal/stage/keymap"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/rejects"
	"jgload/internal/store/preflight"
	"jgload/internal/verb/verify"
	"jgload/internal/work"
	"jgload/schema"
)

// VerifyOptions describe a verification. Of Options, those that decide what the input means must be the load's own;
// those for writing are ignored.
type VerifyOptions struct {
	Options
	AllowExtra bool
	// Difference, if set, gets each difference at the end, until it returns false.
	Difference func(Difference) bool
}

// Difference is one finding: its Kind, its Text, and the File and Line of the input's record, if one goes with it.
type Difference = verify.Finding

// Verdict is the outcome of a verification.
type Verdict struct {
	// Differences is the sum of Kinds.
	Differences  int64            `json:"differences"`
	Kinds        map[string]int64 `json:"kinds"`
	AllowedExtra int64            `json:"allowed_extra"`

	// These count what the graph holds.
	Vertices       int64 `json:"vertices"`
	Edges          int64 `json:"edges"`
	IndexEntries   int64 `json:"index_entries"`
	UncheckedCells int64 `json:"unchecked_cells"`

	// These count the records that were left out, as a load with these options leaves them out.
	Skipped  int64   `json:"skipped"`
	Rejected int64   `json:"rejected"`
	Sampled  int     `json:"sampled"` // vertices that JanusGraph read too
	Seconds  float64 `json:"seconds"`
	Phases   []Phase `json:"phases"`
}

// Verify reads a whole graph, and compares it with itself and with the inputs, if there are any. It changes nothing.
// Differences are no error; the errors are those of Load.
func Verify(ctx context.Context, opt VerifyOptions) (*Verdict, error) {
	opt.Engine, opt.Deliver, opt.ServerOnly = "", "", false
	opt.DryRun, opt.Shard, opt.Shards, opt.RejectsFile = true, 0, 0, ""
	v := &verifier{allowExtra: opt.AllowExtra, yield: opt.Difference, verdict: Verdict{Kinds: map[string]int64{}}}
	result, err := runJob(ctx, opt.Options, func(j *job, ctx context.Context) error {
		v.job, j.allRows = j, true
		return j.runSteps(ctx, v.open, v.scan, v.addInput, v.compare, v.report)
	})
	if err != nil {
		return nil, err
	}
	v.verdict.Seconds, v.verdict.Phases = result.Seconds, result.Phases
	return &v.verdict, nil
}

type verifier struct {
	*job
	allowExtra bool
	yield      func(Difference) bool
	target     verify.Graph
	run        *verify.Run
	storedKeys *spill.Bins
	verdict    Verdict
	unapplied  []schema.Change
	own        *ledger.Job // the job that loaded the input, if any
}

// open connects, and reads the input if there is one.
func (v *verifier) open(ctx context.Context) error {
	v.begin(Progress{Phase: "preflight"})
	files, err := v.inspect(ctx)
	if err != nil {
		return err
	}
	if v.graph, err = v.opt.openIf(ctx, v.notice, (*preflight.Graph).CheckReadable); err != nil {
		return err
	}
	v.target = verify.Graph{Session: v.session, Catalog: v.info.Catalog, Layout: v.info.Settings.IDLayout(), Accounted: map[int64]bool{}}
	if half := v.ledger.HalfWritten(); half != nil {
		v.notice("the job " + half.ID + " is unfinished, so expect differences")
	}
	if len(v.opt.Inputs) == 0 {
		return nil
	}
	if v.declared != nil {
		if v.unapplied, err = v.opt.withSchema(ctx, func(g *schema.Graph) ([]schema.Change, error) { return g.Plan(ctx, v.declared) }); err != nil {
			return err
		}
		if v.info, err = preflight.Describe(ctx, v.server, v.declared); err != nil {
			return err
		}
	}
	if err := v.mapFiles(files, v.notice); err != nil {
		return err
	}
	if err := v.read(ctx); err != nil {
		return err
	}
	// The job that loaded this very input can account for nothing beyond it.
	own := v.fingerprint()
	updated := v.ledger.Latest(func(e *ledger.Job) bool { return e.Updates > 0 }) != nil
	for _, entry := range v.ledger.Jobs {
		if entry.Stands() && entry.Fingerprint != own {
			v.target.Accounted[entry.Timestamp] = true
			if entry.Engine == engineGremlin || updated {
				v.target.AccountedIDs = append(v.target.AccountedIDs, v.owned(entry))
			}
		} else if entry.Stands() {
			v.own, v.target.Own = entry, v.owned(entry)
		}
	}
	v.target.EdgeKey, v.target.UpdatesEdges = v.target.Catalog.Key(v.opt.EdgeKey), work.Policy(v.opt.OnExistingEdge) == work.Update
	v.storedKeys = v.space.NewBins(v.space.Workers, v.spool.Vertices.Len())
	return nil
}

func (v *verifier) scan(ctx context.Context) error {
	vertices, err := v.before(&ledger.Job{}).EstimateVertices(ctx)
	if err != nil {
		return err
	}
	v.target.Vertices = vertices + v.ledger.Buried()
	v.run = verify.New(v.space, v.target, v.mapping, v.allowExtra)
	for _, change := range v.unapplied {
		v.run.Add(verify.Missing, "the schema file is not applied; it would %v", change)
	}
	v.begin(Progress{Phase: "scan", Total: v.run.ScanSteps()})
	if err := v.run.Scan(ctx, v.storedKeys); err != nil {
		return err
	}
	return v.run.AddDocuments(ctx, v.server)
}

// addInput resolves the input as a load would, but lets no stored vertex or edge stand in the way of its own record.
func (v *verifier) addInput(ctx context.Context) error {
	if v.mapping == nil {
		return nil
	}
	v.storedKeys.Finish()
	if err := v.matchRows(ctx, v.storedKeys); err != nil {
		return err
	}
	v.begin(Progress{Phase: "resolve", Total: v.spool.VertexRecords + v.spool.Mentions.Records()})
	keys, err := keymap.Build(ctx, v.space, v.mapping, v.spool, v.log, keymap.Options{
		OnDuplicate: work.Policy(v.opt.OnDuplicateVertex), OnExisting: work.Keep,
		Graph: v.before(&ledger.Job{}), Stored: v.storedKeys, Observe: v.run.AddVertex,
	})
	if err != nil {
		return err
	}
	set, err := edges.Check(ctx, v.space, v.mapping, v.spool, keys, v.log, edges.Options{
		OnMissing: work.Policy(v.opt.OnMissingVertex), OnExisting: work.Policy(v.opt.OnExistingEdge), EdgeKey: v.edgeKey,
	})
	if err != nil {
		return err
	}
	v.countLeftOut(keys.Counts.Skipped + set.Counts.Skipped + set.LoneSkipped)
	return v.space.Lanes(ctx, func(ctx context.Context, lane int) error {
		set.Drain(ctx, lane, func(e *edges.Edge) { v.run.AddEdge(lane, e) })
		return nil
	})
}

// countLeftOut keeps the policies from excusing the edges of a vertex that was lost after the load.
func (v *verifier) countLeftOut(skipped int64) {
	v.verdict.Skipped, v.verdict.Rejected = skipped, v.log.Count(rejects.Vertex)+v.log.Count(rejects.Edge)
	if v.own == nil || v.log.TooMany() {
		return
	}
	then := v.own.Vertices.Skipped + v.own.Vertices.Rejected + v.own.Edges.Skipped + v.own.Edges.Rejected
	if more := skipped + v.verdict.Rejected - then; more > 0 {
		v.run.Add(verify.Missing, "%d records that the job %s loaded no longer find their vertices; "+
			"verify names them without --max-errors and --on-missing-vertex", more, v.own.ID)
	}
}

func (v *verifier) compare(ctx context.Context) (err error) {
	v.begin(Progress{Phase: "compare", Total: v.run.Steps()})
	if err := v.run.Compare(ctx); err != nil {
		return err
	}
	v.begin(Progress{Phase: "sample"})
	v.verdict.Sampled, err = v.run.AskServer(ctx, v.server)
	return err
}

func (v *verifier) report(ctx context.Context) error {
	out, counts, census := &v.verdict, v.run.Counts, v.run.Census
	out.Vertices, out.Edges, out.IndexEntries, out.UncheckedCells = census.Vertices, census.Edges, census.IndexEntries, census.Unchecked
	out.AllowedExtra = v.run.AllowedExtra
	// A load would have stopped at so many, so the graph may have lost what these records name.
	unloadable := v.log.TooMany()
	if unloadable {
		counts[verify.Missing], out.Rejected = counts[verify.Missing]+out.Rejected, 0
	}
	for kind, n := range counts {
		if n > 0 {
			out.Differences, out.Kinds[verify.Kind(kind).String()] = out.Differences+n, n
		}
	}
	if v.yield == nil {
		return nil
	}

	var files []*mapping.File
	if v.mapping != nil {
		files = v.mapping.Files
	}
	v.begin(Progress{})
	more := true
	if unloadable {
		if err := v.log.Report(ctx, files, func(r rejects.Reject) bool {
			more = v.yield(Difference{Kind: verify.Missing.String(), File: r.File, Line: r.Line, Text: r.Reason})
			return more
		}); err != nil || !more {
			return err
		}
	}
	if err := v.run.Report(ctx, files, v.yield); err != nil {
		return err
	}
	return v.space.Check(ctx)
}
