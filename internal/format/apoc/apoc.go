// Package apoc reads what apoc.export.csv and apoc.export.json write, as docs/formats/apoc.md describes it.
//
// Both hold nodes and relationships in one file, and neither says which properties are arrays or points. So each file
// is read once while it is inspected.
package apoc

import (
	"context"

	"jgload/internal/format"
	"jgload/internal/format/csv"
)

// Recognise takes APOC's CSV and its JSON.
func Recognise(h *format.Head) bool {
	if isJSON(h) {
		return sniffJSON(h) != otherJSON
	}
	return csv.NewHead(h).HasHeader(IsHeader)
}

// Inspect is a format.InspectFunc.
func Inspect(ctx context.Context, src *format.Source) (format.Layout, error) {
	h, err := src.ReadHead(ctx, format.HeadOptions{})
	if err != nil {
		return format.Layout{}, err
	}
	if isJSON(h) {
		return inspectJSON(ctx, src, h)
	}
	return inspectCSV(ctx, src, csv.NewHead(h))
}

func isJSON(h *format.Head) bool { return h.StartsWith(`{`, `[`) }
