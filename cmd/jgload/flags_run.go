package main

import (
	"cmp"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"jgload/internal/cli/exit"
	"jgload/internal/cli/metrics"
	"jgload/internal/cli/progress"
	"jgload/internal/cli/settings"
	"jgload/loader"
)

// cores is read before tuneRuntime raises the limit.
var cores = runtime.GOMAXPROCS(0)

// runFlags say what a long job may use of this machine, and how it is watched.
type runFlags struct {
	workers             int
	memory, tempDir     string
	metrics, cpuProfile string
	verbose, json       bool
}

func (f *runFlags) add(flags *pflag.FlagSet) {
	flags.IntVar(&f.workers, "workers", 0, "`N` workers, of which each needs 48MiB of --memory (default: all cores)")
	flags.StringVar(&f.memory, "memory", "2GiB", "`SIZE` of memory to use; what does not fit goes to --temp-dir")
	flags.StringVar(&f.tempDir, "temp-dir", "", "`DIR` for temporary data, up to about three times the input (default: under JGLOAD_HOME)")
	settings.MarkPaths(flags, "temp-dir")
	flags.BoolVar(&f.verbose, "verbose", false, "say when each phase begins")
	flags.BoolVar(&f.json, "json", false, "print the result as one JSON object")
	flags.StringVar(&f.cpuProfile, "cpu-profile", "", "write a pprof profile to `FILE`")
	hideFlags(flags, "cpu-profile")
}

func (f *runFlags) addWithMetrics(flags *pflag.FlagSet) {
	f.add(flags)
	flags.StringVar(&f.metrics, "metrics", "", "serve Prometheus metrics at http://`HOST:PORT`/metrics while the job runs")
}

// runJob calls job with the runtime tuned for it and its progress shown. It fills in the options' Workers, Memory, TempDir,
// Notice and Progress.
func runJob[R any](verb *cobra.Command, f runFlags, o loader.Options, job func(loader.Options) (R, error)) (result R, err error) {
	memory, err := humanize.ParseBytes(f.memory)
	if err != nil || memory == 0 || memory > 1<<50 {
		return result, exit.Usagef("--memory is %q; expected a size such as 512MiB or 4GiB", f.memory)
	}
	o.Memory = int64(memory)
	o.Workers = cmp.Or(f.workers, cores)
	o.TempDir = f.tempDir
	tuneRuntime(o.Memory)

	if f.cpuProfile != "" {
		stop, err := startProfile(f.cpuProfile)
		if err != nil {
			return result, exit.Usagef("--cpu-profile: %v", err)
		}
		defer stop()
	}

	display := progress.New(verb.ErrOrStderr(), f.verbose)
	defer func() { display.Close(err) }()
	o.Notice = display.Notice
	o.Progress = display.Update

	if f.metrics != "" {
		server, err := metrics.Serve(f.metrics)
		if err != nil {
			return result, exit.Usagef("--metrics needs a free HOST:PORT, such as 127.0.0.1:9464: %v", err)
		}
		defer server.Close()
		display.Notice("metrics: " + server.URL)
		o.Progress = func(p loader.Progress) {
			server.Update(p)
			display.Update(p)
		}
	}
	return job(o)
}

func tuneRuntime(memory int64) {
	// Threads that wait for the disk must not take the place of those that work.
	runtime.GOMAXPROCS(3 * cores)
	// The heap is a few large buffers without pointers: collecting often costs little, and reuses their memory.
	debug.SetGCPercent(40)
	debug.SetMemoryLimit(loader.HeapLimit(memory))
}

func startProfile(path string) (stop func(), err error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	if err := pprof.StartCPUProfile(file); err != nil {
		file.Close()
		return nil, err
	}
	return func() {
		pprof.StopCPUProfile()
		file.Close()
	}, nil
}
