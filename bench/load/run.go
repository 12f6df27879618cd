package load

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jgload/bench/harness"
	"jgload/internal/generate"
	"jgload/internal/testing/testgraph"
	"jgload/internal/testing/testservers"
)

type step = harness.Step[result]

// runner carries out the runs of one invocation.
type runner struct {
	opt       options
	workspace *testservers.Workspace
	java      []string // the command that starts Baseline
	peers     map[string]peer
	search    *testservers.OpenSearch // once a case has needed it
	data      map[generate.Options]dataSet
}

type dataSet struct {
	graph *generate.Graph
	files generate.Files
	dir   string
}

// trial is one run: a graph of its own, the data set, and an empty folder.
type trial struct {
	harness.Graph
	opt  options
	data dataSet
	dir  string

	searchServer *testservers.OpenSearch // nil unless the graph has a mixed index
	progress     io.Writer               // if set, it gets the lines in which a load tells of its phases
}

func steps(ctx context.Context, opt options, workspace *testservers.Workspace) (all []step, err error) {
	turns, err := plan(opt)
	if err != nil {
		return nil, err
	}
	r := &runner{opt: opt, workspace: workspace, peers: map[string]peer{}, data: map[generate.Options]dataSet{}}
	if opt.choseABaseline() {
		r.java, err = compileBaseline(ctx, workspace.Dir, strings.Fields(opt.jvmFlags))
		if err != nil {
			return nil, err
		}
	}
	for i, t := range turns {
		if t.Case.peer != nil && t.Round == 1 {
			r.peers[t.Case.Name], err = t.Case.peer(ctx)
			if err != nil {
				return nil, err
			}
		}
		isLastOnData := !slices.ContainsFunc(turns[i+1:], func(later turn) bool { return later.Case.data == t.Case.data })
		all = append(all, step{Case: t.Case.Name, Round: t.Round, Measure: func(ctx context.Context, header harness.Header) (result, error) {
			if t.Case.isGraph500() {
				return r.runGraph500(ctx, t.Case, header)
			}
			res, err := r.run(ctx, t.Case, header)
			if err == nil && isLastOnData {
				err = os.RemoveAll(r.data[t.Case.data].dir)
			}
			return res, err
		}})
	}
	return all, nil
}

// run measures a case on a fresh graph.
func (r *runner) run(ctx context.Context, c benchCase, header harness.Header) (res result, err error) {
	data, err := r.dataSet(ctx, c.data)
	if err != nil {
		return res, err
	}
	if c.format != "" {
		if err := data.convert(ctx, c.format); err != nil {
			return res, err
		}
	}
	res = result{Header: header, Vertices: c.data.Vertices, Edges: c.data.Edges, MemoryLimit: c.memory}
	res.InputBytes, err = harness.FolderSize(data.folderOf(c.format))
	if err != nil {
		return res, err
	}
	schemaFile, err := data.schemaOf(c)
	if err != nil {
		return res, err
	}
	opened := r.opt.Options
	opened.GraphSettings = slices.Concat(c.settings, opened.GraphSettings)
	var searchServer *testservers.OpenSearch
	if c.hasMixedIndex() {
		searchServer = r.searchServer()
		opened.GraphSettings = slices.Concat(testgraph.SearchSettings(searchServer.URL), opened.GraphSettings)
	}
	err = harness.OnFreshGraph(ctx, opened, schemaFile, func(graph harness.Graph) error {
		on := trial{Graph: graph, opt: r.opt, data: data, dir: r.workspace.TempDir(), searchServer: searchServer}
		defer os.RemoveAll(on.dir)
		if c.onlyDocuments {
			return on.runSearchLimit(ctx, &res)
		}
		if c.task != nil {
			return on.runTask(ctx, c.task, &res)
		}
		if c.peer != nil {
			return on.runPeer(ctx, r.peers[c.Name], data.folderOf(c.format), &res)
		}
		return on.runLoad(ctx, c, r.java, &res)
	})
	return res, err
}

func (on trial) runTask(ctx context.Context, timed task, res *result) error {
	if err := on.preload(ctx, res); err != nil {
		return err
	}
	return on.measure(ctx, res, func() error { return timed(ctx, on, res) })
}

// runLoad loads the data set, and checks the graph.
func (on trial) runLoad(ctx context.Context, c benchCase, java []string, res *result) error {
	store, err := openStore(ctx, on.Graph.Graph)
	if err != nil {
		return err
	}
	defer store.close()
	count, schemaCells, err := on.countBefore(ctx, c, store)
	if err != nil {
		return err
	}
	err = on.measure(ctx, res, func() error {
		if c.baseline != "" {
			return on.loadWithBaseline(ctx, c, java, store, res)
		}
		return on.loadWithJgload(ctx, c, res)
	})
	if err != nil || res.Failure != "" {
		return err
	}
	res.check(func() error { return on.check(ctx, c, count, schemaCells, res) })
	if c.Name == "import" && res.Failure == "" {
		res.Limit, err = on.measureLimit(ctx, res.BytesWritten)
	}
	return err
}

// countBefore counts the cells ahead of a load. Its counter must count them afterwards too, since only CQL merges the files.
func (on trial) countBefore(ctx context.Context, c benchCase, store *store) (count counter, before cellCounts, err error) {
	count = store.countCells
	if c.isImported() && c.data.Vertices > on.opt.vertices/on.opt.slowDivisor {
		count = fileCounter(on.Node)
	}
	before, err = count(ctx)
	return count, before, err
}

// measure records the machine and the servers around some work. The work records its own time, which leaves out its preparations.
func (on trial) measure(ctx context.Context, res *result, work func() error) error {
	var searchBefore, searchAfter float64
	t, err := on.Time(ctx, func() (err error) {
		if searchBefore, err = on.searchSeconds(); err != nil {
			return err
		}
		if err := work(); err != nil {
			return err
		}
		searchAfter, err = on.searchSeconds()
		return err
	})
	res.Idle = t.Idle
	if t.Failure != nil {
		res.Failure = t.Failure.Error()
		return err
	}
	res.Cassandra = t.After
	res.StoredBytes = t.After.DiskBytes
	res.ServerCPUSeconds = t.After.CassandraCPU + t.After.JanusGraphCPU - t.Before.CassandraCPU - t.Before.JanusGraphCPU
	res.ServerCPUSeconds += searchAfter - searchBefore
	return err
}

func (on trial) check(ctx context.Context, c benchCase, count counter, schemaCells cellCounts, res *result) error {
	sample := chooseSample(on.data.graph, on.opt.Sample, uint64(res.Round))
	if c.hasMixedIndex() {
		if err := on.checkDocuments(ctx, sample); err != nil {
			return err
		}
	}
	if err := checkSample(ctx, on.Client, on.data.graph, sample); err != nil {
		return err
	}
	res.Sampled = len(sample)
	if c.data.Shape == generate.Shared {
		if err := checkSharedValue(ctx, on.Client, on.data.graph); err != nil {
			return err
		}
	}
	if c.detectsTypes() {
		return checkDetectedTypes(ctx, on.Client) // the cells of its schema would spoil a count
	}
	res.Counted = on.opt.countAll || res.Round == 1
	if !res.Counted {
		return nil
	}
	return checkCounts(ctx, count, schemaCells, cellsOf(on.data.graph, res.Vertices, res.Edges))
}

// dataSet generates a data set at its first use.
func (r *runner) dataSet(ctx context.Context, opt generate.Options) (data dataSet, err error) {
	if data, ok := r.data[opt]; ok {
		return data, nil
	}
	data.dir = filepath.Join(r.workspace.Dir, fmt.Sprint("data-", len(r.data)))
	data.graph, err = generate.New(opt)
	if err != nil {
		return data, err
	}
	data.files, err = data.graph.Write(ctx, data.folderOf(""), generate.Layout{})
	if err != nil {
		return data, err
	}
	r.data[opt] = data
	return data, nil
}
