// Package mapped reads any table under a parsers.Mapping. It reads CSV itself, and passes JSON Lines and Parquet to their packages.
package mapped

import (
	"context"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/internal/format/jsonlines"
	"jgload/internal/format/mapper"
	"jgload/internal/format/parquet"
)

// Inspect is a format.InspectFunc. Unless the mapping names the kind of table, the content shows it.
func Inspect(ctx context.Context, src *format.Source) (format.Layout, error) {
	mapping := src.Input.Mapping
	if mapping == nil {
		return format.Layout{}, format.Usagef("%s: the format Mapped needs a Mapping", src.Path)
	}
	if err := mapping.Validate(); err != nil {
		return format.Layout{}, format.Usagef("%s: %v", src.Path, err)
	}
	m := mapper.New(mapping)
	isParquet, err := parquet.Recognise(ctx, src)
	if err != nil {
		return format.Layout{}, err
	}
	if mapping.Format == "parquet" || mapping.Format == "" && isParquet {
		return parquet.Inspect(ctx, src, m)
	}
	h, err := src.ReadHead(ctx, format.HeadOptions{})
	if err != nil {
		return format.Layout{}, err
	}
	opensArray := len(h.Lines) > 0 && string(h.Lines[0].Text) == "["
	if mapping.Format == "jsonl" || mapping.Format == "" && h.StartsWith(`{`, `[{`, `[ `) || opensArray {
		return jsonlines.Inspect(h, m)
	}
	return inspectCSV(csv.NewHead(h), m, mapping.Columns)
}
