package loader

import (
	"context"
	"os"
	"slices"

	"jgload/internal/source/file"
	"jgload/internal/work"
	"jgload/parsers"
	"jgload/schema"
)

// Input is a file, a folder, a glob, an s3:// address or standard input, with its format; or a program's own Records.
type Input = parsers.Input

var errNoInput = work.Refuse("no input: name files, or give --points, --adjacency, --edge-list, --nodes, --relationships, or a --job file with sources")

// inspect reads the schema file, and the heads of the inputs.
func (j *job) inspect(ctx context.Context) (files []*file.File, err error) {
	options := j.opt.Parse
	options.VertexLabel = j.opt.VertexLabel
	var inspector file.Inspector
	inspector.CopyPipe = func(path string) (*os.File, error) { return j.copyPipe(ctx, path) }
	budget := fileBudget{memory: j.opt.Memory}
	inspector.Admit = budget.admit
	if j.opt.SchemaFile != "" {
		if j.declared, err = schema.ReadFile(j.opt.SchemaFile); err != nil {
			return nil, err
		}
		options.SchemaColumns = []string{}
		for _, key := range j.declared.PropertyKeys {
			if key.Name != j.opt.Key {
				options.SchemaColumns = append(options.SchemaColumns, key.Name)
			}
		}
	}
	inputs, err := j.copySQL(ctx)
	if err != nil {
		return nil, err
	}
	if err := j.copyRecords(ctx, inputs); err != nil {
		return nil, err
	}
	if files, err = inspector.Inspect(ctx, inputs, options); err != nil {
		return nil, err
	}
	j.space.Reserve(budget.used)
	rejectsFile, _ := os.Stat(j.opt.RejectsFile)
	said := []string{""}
	for _, file := range files {
		if info, err := os.Stat(file.Path); err == nil && rejectsFile != nil && os.SameFile(info, rejectsFile) {
			return nil, work.Refuse("--rejects would overwrite the input %s; choose a file outside the inputs", file.Path)
		}
		for _, text := range file.Notices {
			j.notice(text)
		}
		if !slices.Contains(said, file.Mapping) {
			said = append(said, file.Mapping)
			j.notice(file.Path + ": " + file.Mapping)
		}
	}
	return files, nil
}
