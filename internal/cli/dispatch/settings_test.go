package dispatch

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jgload/internal/cli/exit"
	"jgload/internal/cli/settings"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
)

type sampleOptions struct {
	Key, Schema string
	MaxErrors   int
	DryRun      bool
	Points      []string
}

// runSample runs a verb with a flag of each kind, beside another verb that has --seed.
func runSample(t *testing.T, args ...string) (sampleOptions, error) {
	var opt sampleOptions
	verb := &cobra.Command{Use: "sample", RunE: func(*cobra.Command, []string) error { return nil }}
	verb.Flags().StringVar(&opt.Key, "key", "", "")
	verb.Flags().StringVar(&opt.Schema, "schema", "", "")
	verb.Flags().IntVar(&opt.MaxErrors, "max-errors", 5, "")
	verb.Flags().BoolVar(&opt.DryRun, "dry-run", false, "")
	verb.Flags().StringArrayVar(&opt.Points, "points", nil, "")
	settings.MarkPaths(verb.Flags(), "schema", "points")
	if err := verb.MarkFlagRequired("key"); err != nil {
		t.Fatal(err)
	}
	other := &cobra.Command{Use: "other"}
	other.Flags().Int("seed", 0, "")
	root := &cobra.Command{Use: "jgload"}
	root.AddCommand(verb, other)
	err := Execute(t.Context(), root, append([]string{"sample"}, args...), io.Discard, io.Discard)
	return opt, err
}

func writeJob(t *testing.T, text string) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.Mkdir("jobs", 0o755), os.WriteFile(filepath.Join("jobs", "job.yaml"), []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func TestSettingsPrecedence(t *testing.T) {
	writeJob(t, "key: 007\nschema: ../s.yaml\nmax-errors: -1\ndry-run: true\nseed: 3\npoints: ['a,b.v', /data/c.v, 's3://bucket/d.v', '-']\n")
	expect := func(want sampleOptions, args ...string) {
		t.Helper()
		got, err := runSample(t, args...)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%v: error %v, -want +got:\n%s", args, err, diff)
		}
	}
	expect(sampleOptions{Key: "id", MaxErrors: 5}, "--key", "id")
	expect(sampleOptions{"007", "s.yaml", -1, true, []string{"jobs/a,b.v", "/data/c.v", "s3://bucket/d.v", "-"}}, "--job", "jobs/job.yaml")

	t.Setenv("JGLOAD_JOB", "jobs/job.yaml")
	t.Setenv("JGLOAD_MAX_ERRORS", "7")
	t.Setenv("JGLOAD_DRY_RUN", "false")
	t.Setenv("JGLOAD_SCHEMA", "")
	t.Setenv("JGLOAD_POINTS", "my file.v\nb,c.v\n")
	expect(sampleOptions{"007", "s.yaml", 7, false, []string{"my file.v", "b,c.v"}})
	expect(sampleOptions{"007", "t.yaml", 0, false, []string{"x.v"}}, "--max-errors=0", "--points=x.v", "--schema=t.yaml")
}

func TestBadSettingsAreWrongUsage(t *testing.T) {
	expect := func(want string, args ...string) {
		t.Helper()
		_, err := runSample(t, args...)
		if code, message := exit.Describe(err, false); code != exit.WrongUsage || !strings.Contains(message, want) {
			t.Errorf("got exit %d and %q, want exit 2 and %q", code, message, want)
		}
	}
	for job, want := range map[string]string{
		"key: id\nmaxErrors: 1\n":       `job.yaml:2: unknown setting "maxErrors"`,
		"key: id\njob: more.yaml\n":     `job.yaml:2: unknown setting "job"`,
		"key: id\n\nmax-errors: lots\n": `job.yaml:3: invalid argument "lots"`,
		"points: a\npoints: b\n":        "job.yaml:2: points is set twice",
		"key: [a, b]\n":                 "job.yaml:1: key takes one value",
		"key:\n":                        "job.yaml:1: key needs a value",
		"key: {a: b}\n":                 "job.yaml:1: key needs a value",
		"- key\n":                       "job.yaml:1: a job file must be a map",
		"key: id\n---\nkey: other\n":    "one YAML document",
		"key: id\n\tschema: s\n":        "job.yaml:2: not valid YAML",
		"# nothing\n":                   `required flag(s) "key" not set`,
		strings.Repeat("#", 1<<20+1):    "at most 1 MiB",
	} {
		writeJob(t, job)
		expect(want, "--job", "jobs/job.yaml")
	}
	expect("absent.yaml", "--job", "absent.yaml")
	t.Setenv("JGLOAD_MAX_ERRORS", "lots")
	expect(`JGLOAD_MAX_ERRORS: invalid argument "lots"`, "--key", "id")
}
