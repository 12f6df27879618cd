package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"jgload/internal/cli/results"
	"jgload/internal/cli/terminal"
	"jgload/loader"
)

// The tables are for a glance. JSON and the report have longer lists, and whole keys.
const (
	printedEdgeKinds = 50
	printedVertices  = 10
	printedKeyLength = 60
)

// printStats ends with the totals, which is where a terminal leaves the eye.
func printStats(out io.Writer, s *loader.Statistics, reportFile string) error {
	var text strings.Builder
	table := func(header string, rows [][]any) {
		if len(rows) > 0 {
			results.PrintFigures(&text, strings.Split(header, ","), rows)
			text.WriteString("\n")
		}
	}
	table("vertex label,vertices", labelRows(s.VertexLabels))
	table("edge label,edges", labelRows(s.EdgeLabels))
	table("source,edge label,target,edges", edgeKindRows(s))
	table("key,type,vertices,values,edges,meta", keyRows(s.Keys))
	table("degree,vertices,by out,by in", degreeRows(s.Degrees))
	table("largest vertex,label,edges,out,in", largestRows(s.Largest))
	table("index,kind,keys,state,entries,size", indexRows(s.Indexes))
	for _, note := range s.Notes {
		text.WriteString(note + "\n")
	}
	if reportFile != "" {
		text.WriteString("report: " + reportFile + "\n")
	}
	return terminal.Printf(out, "%sCounted %s vertices and %s edges in %.1f s.\n",
		&text, humanize.Comma(s.Vertices), humanize.Comma(s.Edges), s.Seconds)
}

func labelRows(counts map[string]int64) (rows [][]any) {
	commonestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(counts), commonestFirst) {
		rows = append(rows, []any{name, counts[name]})
	}
	return rows
}

func edgeKindRows(s *loader.Statistics) (rows [][]any) {
	rest := s.Edges
	for _, kind := range s.EdgeKinds[:min(len(s.EdgeKinds), printedEdgeKinds)] {
		rows = append(rows, []any{kind.Source, kind.Label, cmp.Or(kind.Target, "(missing)"), kind.Edges})
		rest -= kind.Edges
	}
	if more := s.AllEdgeKinds - int64(len(rows)); more > 0 {
		rows = append(rows, []any{"(" + humanize.Comma(more) + " more)", "", "", rest})
	}
	return rows
}

func keyRows(keys map[string]loader.KeyUse) (rows [][]any) {
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		key := keys[name]
		kind := strings.TrimSuffix(key.Type+" "+key.Cardinality, " SINGLE")
		rows = append(rows, []any{name, kind, key.Vertices, key.Values, key.Edges, key.Meta})
	}
	return rows
}

func degreeRows(degrees []loader.DegreeRange) (rows [][]any) {
	for _, d := range degrees {
		span := humanize.Comma(d.Least)
		if d.Most > d.Least {
			span += "-" + humanize.Comma(d.Most)
		}
		rows = append(rows, []any{span, d.Both, d.Out, d.In})
	}
	return rows
}

func largestRows(vertices []loader.LargeVertex) (rows [][]any) {
	for _, v := range vertices[:min(len(vertices), printedVertices)] {
		name := "v[" + v.ID + "]"
		if value := []rune(v.Value); len(value) > printedKeyLength {
			name = v.Key + "=" + string(value[:printedKeyLength]) + "…"
		} else if v.Key != "" {
			name = v.Key + "=" + v.Value
		}
		rows = append(rows, []any{name, v.Label, v.Out + v.In, v.Out, v.In})
	}
	return rows
}

func indexRows(indexes []loader.IndexSize) (rows [][]any) {
	for _, ix := range indexes {
		kind := ix.Kind
		if ix.Unique {
			kind = "unique"
		}
		keys := strings.Join(ix.Keys, ", ")
		if ix.Only != "" || ix.On != "vertex" {
			keys += fmt.Sprintf(" (%s)", cmp.Or(ix.Only, "any "+ix.On))
		}
		var entries, size any = results.Figure("-"), results.Figure("-")
		if ix.Entries != nil {
			entries = *ix.Entries
		}
		if ix.Bytes != nil {
			size = results.Figure(humanize.IBytes(uint64(*ix.Bytes)))
		}
		rows = append(rows, []any{ix.Name, kind, keys, ix.State, entries, size})
	}
	return rows
}
