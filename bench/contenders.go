package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jgload/internal/local"
	"jgload/internal/local/java"
)

//go:embed Baseline.java
var baselineSource []byte

// loadSummary is the JSON that jgload prints. Baseline prints only the times.
type loadSummary struct {
	Seconds         float64
	SteadySeconds   float64 `json:"steady_seconds"`
	Phases          []phase
	Vertices, Edges struct{ Created int64 }
	BytesWritten    int64 `json:"bytes_written"`
	PlainBytes      int64 `json:"plain_bytes"`
	PeakTempBytes   int64 `json:"peak_temp_bytes"`
}

// load runs a contender against the clock and adds its figures to res.
func (r *runner) load(ctx context.Context, c benchCase, data dataSet, store *store, res *result) error {
	temp, err := os.MkdirTemp(r.dir, "temp-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	if c.baseline != "" {
		return r.loadWithBaseline(ctx, c, data, store, temp, res)
	}

	points, edges := []string{"--points", data.files.Points}, []string{"--adjacency", data.files.Edges}
	commands := [][]string{slices.Concat(points, edges)}
	if c.twoCommands {
		commands = [][]string{points, edges}
	} else if c.format != "" {
		commands = [][]string{formats[c.format].inputs(data.folderOf(c.format))}
	}
	var createdVertices, createdEdges int64
	for _, inputs := range commands {
		summary, err := timeLoad(ctx, temp, res, slices.Concat([]string{r.opt.jgload, "load", "--json",
			"--gremlin", store.graph.URL, "--graph", store.graph.Name, "--schema", data.files.Schema,
			"--memory", fmt.Sprintf("%dMiB", c.memory/mebibyte), "--temp-dir", temp}, c.engine, inputs))
		if err != nil {
			return err
		}
		createdVertices += summary.Vertices.Created
		createdEdges += summary.Edges.Created
	}
	if createdVertices != res.Vertices || createdEdges != res.Edges {
		return fmt.Errorf("jgload created %d vertices and %d edges, not %d and %d", createdVertices, createdEdges, res.Vertices, res.Edges)
	}
	return nil
}

func (r *runner) loadWithBaseline(ctx context.Context, c benchCase, data dataSet, store *store, temp string, res *result) error {
	knobs, target := r.opt.gremlin, []string{store.graph.URL, store.graph.Name}
	if c.baseline == "embedded" {
		knobs, target = r.opt.embedded, []string{filepath.Join(r.dir, "graph.properties")}
		settings := slices.Concat(store.connectionSettings(), []string{"schema.default=none"}, r.settings)
		for i, setting := range settings {
			settings[i] = strings.ReplaceAll(setting, "\n", `\n`)
		}
		if err := os.WriteFile(target[0], []byte(strings.Join(settings, "\n")), 0o666); err != nil {
			return err
		}
	}
	summary, err := timeLoad(ctx, temp, res, slices.Concat(r.java, []string{data.files.Points, data.files.Edges,
		fmt.Sprint(res.Vertices), strconv.Itoa(knobs.threads), strconv.Itoa(knobs.linesPerTx), c.baseline}, target))
	res.WarmSeconds, res.SteadySeconds = summary.Seconds, summary.SteadySeconds
	return err
}

// timeLoad runs one command and adds what it used and reported to res.
func timeLoad(ctx context.Context, temp string, res *result, command []string) (loadSummary, error) {
	var summary loadSummary
	output, used, err := watch(ctx, command, temp)
	if err != nil {
		return summary, err
	}
	if err := json.Unmarshal(output, &summary); err != nil {
		return summary, fmt.Errorf("reading the output of %s: %w", command[0], err)
	}
	res.Seconds += used.seconds
	res.CPUSeconds += used.cpuSeconds
	res.PeakMemory = max(res.PeakMemory, used.memory)
	res.PeakToolMemory = max(res.PeakToolMemory, used.toolMemory)
	res.PeakTempBytes = max(res.PeakTempBytes, used.tempBytes, summary.PeakTempBytes)
	res.Phases = append(res.Phases, summary.Phases...)
	res.BytesWritten += summary.BytesWritten
	res.PlainBytes += summary.PlainBytes
	return summary, nil
}

// compileBaseline compiles Baseline.java into dir, and returns the command that runs it.
func compileBaseline(ctx context.Context, dir string, jvmFlags []string) ([]string, error) {
	javaPath, err := java.Find(ctx)
	if err != nil {
		return nil, err
	}
	if javaPath, err = filepath.EvalSymlinks(javaPath); err != nil {
		return nil, err
	}
	home, err := local.DefaultHome()
	if err != nil {
		return nil, err
	}
	jars, source := filepath.Join(home, "lib", "janusgraph", "*"), filepath.Join(dir, "Baseline.java")
	if err := os.WriteFile(source, baselineSource, 0o666); err != nil {
		return nil, err
	}
	javac := exec.CommandContext(ctx, filepath.Join(filepath.Dir(javaPath), "javac"), "-Xlint:all", "-Werror", "-proc:none", "-cp", jars, source)
	if output, err := javac.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("compiling the baselines, which needs JDK 17 and the jars of `jgload local up`: %w\n%.2000s", err, output)
	}
	return slices.Concat([]string{javaPath}, jvmFlags, []string{"-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
		"-cp", dir + string(filepath.ListSeparator) + jars, "Baseline"}), nil
}
