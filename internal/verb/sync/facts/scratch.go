package facts

import (
	"context"
	"io"
	"os"

	"jgload/internal/source/file"
	"jgload/internal/source/mysql"
	"jgload/internal/work"
	"jgload/parsers"
)

// scratch is a nameless Parquet file through which rows reach the parsers as a load's do, and so get the same values.
type scratch struct{ *os.File }

func newScratch(dir string) (*scratch, error) {
	file, err := os.CreateTemp(dir, "jgload-rows-")
	if err != nil {
		return nil, work.Refuse("--temp-dir: %v", err)
	}
	return &scratch{file}, os.Remove(file.Name())
}

// inspect returns the rows as a file, which can be read until the next call.
func (s *scratch) inspect(
	ctx context.Context, source *Source, m *parsers.Mapping, columns []mysql.Column, rows []mysql.Row,
) (*file.File, error) {
	if err := s.Truncate(0); err != nil {
		return nil, err
	}
	names := m.UsedColumns()
	if len(names) == 0 {
		names = []string{columns[0].Name} // Parquet has no rows without a column
	}
	places := make([]int, len(names))
	used := make([]mysql.Column, len(names))
	for i, name := range names {
		places[i] = mysql.Find(columns, name)
		used[i] = columns[places[i]]
	}
	table := mysql.NewParquetWriter(io.NewOffsetWriter(s, 0), names, used)
	cells := make(mysql.Row, len(names))
	for _, row := range rows {
		for i, place := range places {
			cells[i] = row[place]
		}
		if err := table.Add(cells); err != nil {
			return nil, err
		}
	}
	if err := table.Close(); err != nil {
		return nil, err
	}
	in := parsers.Input{Path: source.Name, Format: parsers.Mapped, Mapping: m, Content: s.File, Followed: true}
	files, err := file.Inspect(ctx, []parsers.Input{in}, source.Options)
	if err != nil {
		return nil, err
	}
	return files[0], nil
}
