// Package mapped reads any table under a parsers.Mapping. It reads CSV itself, and passes JSON and Parquet to their packages.
package mapped

import (
	"context"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/internal/format/jsontable"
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
	isParquet, err := parquet.Recognise(ctx, src)
	if err != nil {
		return format.Layout{}, err
	}
	if mapping.Format == "parquet" || mapping.Format == "" && isParquet {
		return parquet.Inspect(ctx, src)
	}
	h, err := src.ReadHead(ctx, format.HeadOptions{})
	if err != nil {
		return format.Layout{}, err
	}
	if mapping.Format == "json" || mapping.Format == "jsonl" || mapping.Format == "" && jsontable.Recognise(h) {
		return jsontable.Inspect(ctx, src)
	}
	return inspectCSV(src, csv.NewHead(h))
}
