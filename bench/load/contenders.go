package load

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jgload/bench/harness"
	"jgload/internal/local"
	"jgload/internal/local/java"
)

//go:embed Baseline.java
var baselineSource []byte

// loadSummary is the JSON that jgload prints. Baseline prints only the times.
type loadSummary struct {
	Seconds         float64
	WarmSeconds     float64 `json:"warm_seconds"`
	Vertices, Edges struct{ Created, Updated int64 }
	BytesWritten    int64 `json:"bytes_written"`
	PeakTempBytes   int64 `json:"peak_temp_bytes"`
}

func (on trial) loadWithJgload(ctx context.Context, c benchCase, res *result) error {
	points, edges := []string{"--points", on.data.files.Points}, []string{"--adjacency", on.data.files.Edges}
	commands := [][]string{slices.Concat(points, edges)}
	if c.twoCommands {
		commands = [][]string{points, edges}
	} else if c.format != "" {
		vertices, edges := tablesIn(on.data.folderOf(c.format))
		commands = [][]string{{vertices, edges}}
	}
	if !c.detectsTypes() {
		for i := range commands {
			commands[i] = append(commands[i], "--schema", on.data.files.Schema)
		}
	}
	return on.timeJgload(ctx, c, res, commands...)
}

// timeJgload runs a load for each list of inputs. Together they must create the whole graph.
func (on trial) timeJgload(ctx context.Context, c benchCase, res *result, commands ...[]string) error {
	var createdVertices, createdEdges int64
	for _, inputs := range commands {
		args := []string{"load", "--json", "--verbose", "--temp-dir", on.dir, "--memory", fmt.Sprintf("%dMiB", c.memory/mebibyte)}
		command := on.Jgload(ctx, slices.Concat(args, c.engine, inputs)...)
		if on.progress != nil {
			command.CopyStderr(on.progress)
		}
		summary, err := on.timeLoad(command, res)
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

func (on trial) loadWithBaseline(ctx context.Context, c benchCase, java []string, store *store, res *result) error {
	knobs, target := on.opt.gremlin, []string{on.URL, on.Name}
	if c.baseline == "embedded" {
		knobs = on.opt.embedded
		target = []string{filepath.Join(on.data.dir, "graph.properties")}
		settings := slices.Concat(store.connectionSettings(), []string{"schema.default=none"}, on.opt.Settings())
		for i, setting := range settings {
			settings[i] = strings.ReplaceAll(setting, "\n", `\n`)
		}
		if err := os.WriteFile(target[0], []byte(strings.Join(settings, "\n")), 0o666); err != nil {
			return err
		}
	}
	args := slices.Concat(java[1:], []string{on.data.files.Points, on.data.files.Edges,
		fmt.Sprint(res.Vertices), strconv.Itoa(knobs.threads), strconv.Itoa(knobs.linesPerTx), c.baseline}, target)
	summary, err := on.timeLoad(harness.NewCommand(ctx, java[0], args...), res)
	res.InnerSeconds = summary.Seconds
	res.WarmSeconds = summary.WarmSeconds
	return err
}

// timeCommand runs one command and adds what it used, and the phases that it reported, to res.
func (on trial) timeCommand(command *harness.Command, res *result) error {
	used, err := command.Watch(on.dir)
	if err != nil {
		return err
	}
	res.Seconds += used.Seconds
	res.CPUSeconds += used.CPUSeconds
	res.PeakMemory = max(res.PeakMemory, used.Memory)
	res.PeakToolMemory = max(res.PeakToolMemory, used.ToolMemory)
	res.PeakTempBytes = max(res.PeakTempBytes, used.TempBytes)
	var reported struct{ Phases []phase }
	err = command.Decode(&reported)
	res.Phases = append(res.Phases, reported.Phases...)
	return err
}

// timeLoad is timeCommand for a load.
func (on trial) timeLoad(command *harness.Command, res *result) (summary loadSummary, err error) {
	if err := on.timeCommand(command, res); err != nil {
		return summary, err
	}
	err = command.Decode(&summary)
	res.PeakTempBytes = max(res.PeakTempBytes, summary.PeakTempBytes)
	res.BytesWritten += summary.BytesWritten
	return summary, err
}

// compileBaseline compiles Baseline.java into dir, and returns the command that runs it.
func compileBaseline(ctx context.Context, dir string, jvmFlags []string) ([]string, error) {
	javaPath, err := java.Find(ctx)
	if err != nil {
		return nil, err
	}
	javaPath, err = filepath.EvalSymlinks(javaPath)
	if err != nil {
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
	compiler := filepath.Join(filepath.Dir(javaPath), "javac")
	javac := exec.CommandContext(ctx, compiler, "-Xlint:all", "-Werror", "-proc:none", "-cp", jars, source)
	if output, err := javac.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("compiling the baselines, which needs JDK 17 and the jars of `jgload local up`: %w\n%.2000s", err, output)
	}
	return slices.Concat([]string{javaPath}, jvmFlags, []string{"-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
		"-cp", dir + string(filepath.ListSeparator) + jars, "Baseline"}), nil
}
