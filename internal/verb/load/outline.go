package load

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"jgload/internal/format/plain"
	"jgload/internal/job"
	"jgload/internal/rules"
	"jgload/internal/source/file"
	"jgload/internal/step/input"
	"jgload/internal/work"
	"jgload/parsers"
	"jgload/schema"
)

// Past these limits a job file is no longer one to edit, and an input stays without a mapping.
const (
	maxListedFiles      = 100
	maxListedProperties = 1000
)

// Outline is what a job file needs, beside the options, to load as the options do.
type Outline struct {
	// Sources take the place of the inputs that name no format.
	Sources []Source
	// Schema is nil if the options name a schema file, or if some source is Unknown.
	Schema *schema.Schema
	// These are the policies that plain tables have by default, and mappings must be given. They are empty if none is needed.
	OnMissingVertex, OnDuplicateVertex string
	// NeedsLabelColumn says that the option LabelColumn still applies to some file.
	NeedsLabelColumn bool
}

// Source is some files, which are read by their mapping, or else as their content shows.
type Source struct {
	Paths   []string
	Mapping *parsers.Mapping
	// Unknown has the columns of a table that cannot be read until somebody writes its mapping.
	Unknown []string
}

// MakeOutline reads all input, unless it has no schema to infer.
func MakeOutline(ctx context.Context, resources job.Resources, opt input.Options) (outline *Outline, err error) {
	if len(opt.Inputs) == 0 {
		return nil, input.ErrNone
	}
	opt.NoInfer = false
	opt.RejectsFile = ""
	opt, err = opt.Complete()
	if err != nil {
		return nil, err
	}
	_, err = job.Do(ctx, resources, func(ctx context.Context, run *job.Run) (err error) {
		outline, err = makeOutline(ctx, run, opt)
		return err
	})
	return outline, err
}

func makeOutline(ctx context.Context, run *job.Run, opt input.Options) (*Outline, error) {
	o := &Outline{}
	incomplete := map[string]bool{} // the paths of the inputs that have an unknown table
	opt.SetAside = func(in parsers.Input, err error) bool {
		table, isUnknown := errors.AsType[*plain.UnknownTable](err)
		place, hasPlace := errors.AsType[*parsers.Error](err)
		if !isUnknown || !hasPlace || in.Format != parsers.SelfDescribing {
			return false
		}
		incomplete[in.Path] = true
		o.addUnknown(place.File, table.Names)
		return true
	}
	in, err := input.Open(ctx, run, opt, input.History{})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(in.Files, func(f *file.File) bool { return f.Piped }) {
		return nil, work.Refuse("a job file cannot name a pipe; save its content in a file first")
	}
	for _, given := range opt.Inputs {
		files := slices.DeleteFunc(slices.Clone(in.Files), func(f *file.File) bool {
			return f.Input().Path != given.Path || f.Input().Format != given.Format
		})
		if given.Format == parsers.SelfDescribing {
			o.addFiles(ctx, in, given.Path, files, incomplete[given.Path])
		} else {
			o.addUnmapped(nil, files...)
		}
	}
	o.keepPolicies(opt, in, len(incomplete) > 0)
	if len(incomplete) > 0 || opt.SchemaFile != "" {
		return o, nil
	}
	o.Schema, err = infer(ctx, run, in)
	return o, err
}

func (o *Outline) addUnknown(path string, names []string) {
	i := slices.IndexFunc(o.Sources, func(s Source) bool { return slices.Equal(s.Unknown, names) })
	if i < 0 {
		i = len(o.Sources)
		o.Sources = append(o.Sources, Source{Unknown: names})
	}
	o.Sources[i].Paths = append(o.Sources[i].Paths, path)
}

func (o *Outline) addUnmapped(paths []string, files ...*file.File) {
	if paths != nil {
		o.Sources = append(o.Sources, Source{Paths: paths})
	}
	o.NeedsLabelColumn = o.NeedsLabelColumn || slices.ContainsFunc(files, (*file.File).HasChosenLabel)
}

// addFiles gives an input one mapping if all its files are alike, else one for each kind of file, or else none.
func (o *Outline) addFiles(ctx context.Context, in *input.Input, path string, files []*file.File, isIncomplete bool) {
	groups := groupByMapping(files)
	if !isIncomplete && len(groups) == 1 {
		groups[0].Paths = []string{path}
	}
	isFaithful := func(g *group) bool { return g.isFaithful(ctx, in) }
	if !isIncomplete && (len(groups) > 1 && len(files) > maxListedFiles || !all(groups, isFaithful)) {
		o.addUnmapped([]string{path}, files...)
		return
	}
	for _, g := range groups {
		if !isIncomplete || isFaithful(g) {
			o.Sources = append(o.Sources, g.Source)
		} else {
			o.addUnmapped(g.Paths, g.files...)
		}
	}
}

func all(groups []*group, test func(*group) bool) bool {
	return !slices.ContainsFunc(groups, func(g *group) bool { return !test(g) })
}

// group is the files of an input that have the same mapping, or none.
type group struct {
	Source
	files []*file.File
}

func groupByMapping(files []*file.File) (groups []*group) {
	for _, f := range files {
		mapping := f.AsMapping()
		if len(f.Columns) > maxListedProperties || len(groups) > maxListedFiles {
			mapping = nil
		}
		i := slices.IndexFunc(groups, func(g *group) bool { return reflect.DeepEqual(g.Mapping, mapping) })
		if i < 0 {
			i = len(groups)
			groups = append(groups, &group{Source: Source{Mapping: mapping}})
		}
		groups[i].Paths = append(groups[i].Paths, f.Path)
		groups[i].files = append(groups[i].files, f)
	}
	return groups
}

// isFaithful tries the mapping, as a plain table has ways to find its header and its columns that a mapping lacks.
func (g *group) isFaithful(ctx context.Context, in *input.Input) bool {
	if g.Mapping == nil {
		return false
	}
	var inputs []parsers.Input
	for _, path := range g.Paths {
		inputs = append(inputs, parsers.Input{Path: path, Format: parsers.Mapped, Mapping: g.Mapping})
	}
	options := in.Options.Parse
	options.Undirected, options.LabelColumn = false, "" // they are for other files
	mapped, err := file.Inspect(ctx, inputs, options)
	return err == nil && slices.EqualFunc(g.files, mapped, func(a, b *file.File) bool { return a.ReadsLike(ctx, b) })
}

// keepPolicies takes the options as the user gave them, and the input with the policies that its tables brought about.
func (o *Outline) keepPolicies(given input.Options, in *input.Input, isIncomplete bool) {
	if in.Options.OnMissingVertex != given.OnMissingVertex && !isIncomplete {
		o.OnMissingVertex = string(in.Options.OnMissingVertex)
	}
	mapsVertices := slices.ContainsFunc(o.Sources, func(s Source) bool { return s.Mapping != nil && len(s.Mapping.Edges) == 0 })
	mergesOthers := slices.ContainsFunc(in.Files, func(f *file.File) bool { return f.Vertices && f.Format == parsers.Neptune })
	if given.OnDuplicateVertex == "" && mapsVertices && !mergesOthers {
		o.OnDuplicateVertex = string(rules.Reject)
	}
}
