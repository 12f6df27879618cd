package input_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/stage/exchange"
	"jgload/internal/stage/rejects"
	"jgload/internal/step/input"
	"jgload/internal/work"
	"jgload/parsers"
	"jgload/schema"
)

// typesOf lists the types beside String that hold each value, the narrowest first.
var typesOf = map[string][]schema.Type{
	"true":                     {schema.Boolean},
	"7":                        {schema.Long, schema.Double},
	"-3000000000":              {schema.Long, schema.Double},
	"9007199254740993":         {schema.Long},
	"2.5":                      {schema.Double},
	"2024-01-31":               {schema.Date, schema.Instant},
	"2024-01-31T08:30:15.0001": {schema.Instant},
	"007":                      nil,
	"NA":                       nil,
}

// isJSON has the values that JSON writes without quotes. The others are Strings there.
var isJSON = map[string]bool{"true": true, "7": true, "-3000000000": true, "9007199254740993": true, "2.5": true}

var columns = []string{"a", "b", "c"}

// A form writes the lines of a file. Its rows are the keys of an edge's ends, and a value or "" for each of the columns.
type form struct {
	name        string
	format      parsers.Format
	header, bad string
	line        func(ends [2]string, values []string) string
}

var forms = []form{
	{"e.csv", parsers.SelfDescribing, "source,target,a,b,c\n", ",1,x,x,x\n", func(ends [2]string, values []string) string {
		return strings.Join(append(ends[:], values...), ",") + "\n"
	}},
	{"v.csv", parsers.SelfDescribing, "id,a,b,c\n", ",x,x,x\n", func(ends [2]string, values []string) string {
		return `"` + strings.Join(append(ends[:1], values...), `","`) + "\"\n"
	}},
	{"e.txt", parsers.EdgeList, "", "1 2 x x x x\n", func(ends [2]string, values []string) string {
		line := ends[0] + " " + ends[1]
		for _, value := range values {
			if value == "" {
				value = "null"
			}
			line += " " + value
		}
		return line + "\n"
	}},
	{"v.jsonl", parsers.SelfDescribing, "", `{"id":null,"a":"x"}` + "\n", func(ends [2]string, values []string) string {
		line := `{"id":"` + ends[0] + `"`
		for i, value := range values {
			if !isJSON[value] {
				value = strconv.Quote(value)
			}
			line += fmt.Sprintf(`,%q:%s`, columns[i], value)
		}
		return line + "}\n"
	}},
}

// randomJob is some files, and what a model says of them.
type randomJob struct {
	inputs []parsers.Input
	types  map[string][]schema.Type // that hold all values of a column; it is missing if it has none
	bad    int64
}

// newRandomJob gives each column one usual value and a rare one, so that a sample often misleads.
func newRandomJob(t *testing.T, random *rand.Rand) *randomJob {
	j := &randomJob{types: map[string][]schema.Type{}}
	pool := append(slices.Sorted(maps.Keys(typesOf)), "", "7", "2.5")
	pick := func() string { return pool[random.IntN(len(pool))] }
	usual, rare := []string{pick(), pick(), pick()}, []string{pick(), pick(), pick()}
	for range 1 + random.IntN(2) {
		f := forms[random.IntN(len(forms))]
		text := f.header
		for row := range 8 {
			values := slices.Clone(usual)
			if i := random.IntN(12); i < len(values) {
				values[i] = rare[i]
			}
			j.note(values, f.name == "v.jsonl")
			text += f.line([2]string{fmt.Sprint(row), fmt.Sprint(row+1) + strings.Repeat(".0", random.IntN(8)/7)}, values)
		}
		if random.IntN(3) == 0 {
			text += f.bad
			j.bad++
		}
		in := parsers.Input{Path: filepath.Join(t.TempDir(), f.name), Format: f.format}
		if f.format == parsers.EdgeList {
			in.Options = &parsers.Options{EdgeColumns: columns, Null: []string{"null"}}
		}
		if err := os.WriteFile(in.Path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		j.inputs = append(j.inputs, in)
	}
	return j
}

func (j *randomJob) note(values []string, inJSON bool) {
	for i, value := range values {
		if value == "" {
			continue
		}
		holding := slices.Clone(typesOf[value])
		if inJSON && !isJSON[value] {
			holding = nil
		}
		if before, ok := j.types[columns[i]]; ok {
			holding = slices.DeleteFunc(holding, func(t schema.Type) bool { return !slices.Contains(before, t) })
		}
		j.types[columns[i]] = holding
	}
}

// outcome is what the later steps get of a reading.
type outcome struct {
	inferred    *schema.Schema
	fingerprint string
	spooled     []string // sorted, as any worker may take any chunk
	bad         int64
}

// read reads the job for a graph that has a schema, which may be nil.
func (j *randomJob) read(t *testing.T, graph *schema.Schema, chunkSize, workers int) (got outcome) {
	t.Helper()
	catalog := &janus.Catalog{}
	if graph != nil {
		catalog.Assume(graph)
	}
	if err := catalog.Link(); err != nil {
		t.Fatal(err)
	}
	for _, in := range j.inputs {
		if in.Options != nil {
			in.Options.ChunkSize = chunkSize
		}
	}
	opt, err := input.Options{Inputs: j.inputs, Parse: parsers.Options{ChunkSize: chunkSize}, MaxErrors: j.bad}.Complete()
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Dir(j.inputs[0].Path)
	resources := job.Resources{Workers: workers, Memory: work.MinMemory, TempDir: dir, Home: dir}
	_, err = job.Do(t.Context(), resources, func(ctx context.Context, run *job.Run) error {
		in, err := input.Open(ctx, run, opt, input.History{})
		if err != nil {
			return err
		}
		records, err := in.Read(ctx, run, input.Reading{Catalog: catalog})
		if err != nil {
			return err
		}
		got = outcome{
			fingerprint: records.Fingerprint(), spooled: spooled(records),
			bad: records.Rejects.Count(rejects.Vertex) + records.Rejects.Count(rejects.Edge),
		}
		got.inferred, err = records.Mapping.Inferred()
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func spooled(records *input.Records) (all []string) {
	spool := records.Spool
	streams := exchange.In(slices.Clone(spool.Chunks))
	for bin := range spool.Vertices.Len() {
		streams = slices.Concat(streams, exchange.Bin(spool.Vertices, bin), exchange.Bin(spool.Mentions, bin))
	}
	for record := range streams.Read {
		all = append(all, string(record))
	}
	slices.Sort(all)
	return all
}

func (j *randomJob) check(t *testing.T, chunkSize, workers int) {
	t.Helper()
	first := j.read(t, nil, chunkSize, workers)
	for _, key := range first.inferred.PropertyKeys {
		if want := append(j.types[key.Name], schema.String)[0]; key.Type != want {
			t.Errorf("in chunks of %d, %s is a %s, want a %s", chunkSize, key.Name, key.Type, want)
		}
	}
	again := j.read(t, first.inferred, chunkSize, workers)
	if first.bad != j.bad || again.bad != j.bad {
		t.Errorf("in chunks of %d, %d and then %d records are bad, want %d", chunkSize, first.bad, again.bad, j.bad)
	}
	if again.fingerprint != first.fingerprint || !slices.Equal(again.spooled, first.spooled) {
		t.Errorf("in chunks of %d, the records are first\n%q\nand once the graph has the keys\n%q", chunkSize, first.spooled, again.spooled)
	}
}

func TestTypesFollowFromTheWholeInput(t *testing.T) {
	for seed := range uint64(30) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			j := newRandomJob(t, rand.New(rand.NewPCG(seed, 15)))
			j.check(t, 0, 1)
			j.check(t, 1, 3)
			slices.Reverse(j.inputs)
			j.check(t, 100, 2)
		})
	}
}
