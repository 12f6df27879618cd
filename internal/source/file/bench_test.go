package file_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"jgload/internal/format"
	"jgload/internal/format/formattest"
	"jgload/internal/source/file"
	"jgload/parsers"
	"jgload/schema"
)

type workload struct {
	name   string
	format parsers.Format
	header string
	line   func(w io.Writer, i int, random *rand.Rand)
}

func creditPoint(quote string) func(io.Writer, int, *rand.Rand) {
	return func(w io.Writer, i int, r *rand.Rand) {
		fmt.Fprintf(w, "%d,%s,%s%030d%[3]s,%015[5]d,%023d,%030d,%d,%d,%030d,%d,%d,%d\n", 1e6+i, []string{"ApplyInfo", "Terminal", "BankCard", "Mobile"}[r.IntN(4)],
			quote, i, i, i, i, r.IntN(3000), r.IntN(1000), i, r.IntN(2), 13e9+r.IntN(5e9), r.IntN(1e9))
	}
}

const creditHeader = "id,label,a,b,c,d,integer1,integer2,e,integer3,long1,long2\n"

var workloads = []workload{
	{"points", parsers.Points, creditHeader, creditPoint("")},
	{"quoted-points", parsers.Points, creditHeader, creditPoint(`"`)},
	{"adjacency", parsers.Adjacency, "", func(w io.Writer, i int, r *rand.Rand) {
		fmt.Fprintf(w, "%d,BankCard", 1e6+i)
		for j := range r.IntN(11) {
			fmt.Fprintf(w, "%c%d:%s", " ,"[min(j, 1)], r.IntN(2e6), []string{"terminal", "bankcard", "recommend"}[r.IntN(3)])
		}
		fmt.Fprintln(w)
	}},
	{"edge-list", parsers.EdgeList, "", func(w io.Writer, i int, r *rand.Rand) { fmt.Fprintf(w, "%d\t%d\n", i/5, r.IntN(2e6)) }},
	{"neptune", parsers.SelfDescribing, "~id,~label,s:String[],x:Double,d:Date,b:Bool,uuid1\n", func(w io.Writer, i int, r *rand.Rand) {
		fmt.Fprintf(w, "%d,a;b,\"x\\;y;\"\"z\",%g,2024-01-02T03:04:05+01:00,true,123e4567-e89b-12d3-a456-426614174000\n", i, r.Float64())
	}},
}

func (w workload) file(t testing.TB, lines int) *file.File {
	text := bytes.NewBufferString(w.header)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range lines {
		w.line(text, i, random)
	}
	f, err := formattest.Inspect(t, formattest.WriteFile(t, text.String()), w.format, parsers.Options{})
	if err != nil {
		t.Fatal(err)
	}
	formattest.SetTypes(f, schema.Long)
	return f
}

// BenchmarkRead measures all the work on a file: reading, hashing, cutting and parsing.
func BenchmarkRead(b *testing.B) {
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			f := w.file(b, 100_000)
			b.SetBytes(f.Size)
			var c format.Chunk
			records := 0
			for b.Loop() {
				r, err := f.Open(b.Context())
				if err != nil {
					b.Fatal(err)
				}
				for r.Next(&c) == nil {
					c.Parse(func(r *format.Record) {
						if records++; r.Err != nil {
							b.Fatal(r.Err)
						}
					})
				}
				r.Close()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(records), "ns/record")
		})
	}
}

func TestGoodRecordsDoNotAllocate(t *testing.T) {
	for _, w := range workloads {
		r, err := w.file(t, 200).Open(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		defer r.Close()
		var c format.Chunk
		if err := r.Next(&c); err != nil {
			t.Fatal(err)
		}
		good := 0
		count := func(r *format.Record) {
			if r.Err == nil {
				good++
			}
		}
		if n := testing.AllocsPerRun(3, func() { c.Parse(count) }); n != 0 || good < 800 {
			t.Errorf("%s: %v allocations a chunk, %d good records", w.name, n, good)
		}
	}
}
