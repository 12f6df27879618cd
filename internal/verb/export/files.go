package export

import (
	"bufio"
	"context"

	"jgload/internal/archive"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/stage/extract"
	"jgload/internal/stage/render"
	"jgload/internal/step/input"
)

func toRender(scanned *extract.Scanned, keys []*janus.RelationType) render.Graph {
	g := render.Graph{Vertices: scanned.Vertices, Edges: scanned.Edges, DefaultKey: input.DefaultKey}
	for _, key := range keys {
		g.Keys = append(g.Keys, key.Name)
	}
	return g
}

// writeFiles returns their size.
func writeFiles(ctx context.Context, run *job.Run, g render.Graph, head head, opt Options, folder *archive.Folder) (size int64, _ error) {
	manifest := &archive.Manifest{
		Format: opt.Format, Vertices: g.Vertices.Count, Edges: g.Edges.Count,
		Live: opt.Live, Variables: head.variables.Kept, Part: opt.part(),
	}
	to := render.Output{Folder: folder, Manifest: manifest, Notice: run.Notice}
	to.BeginWriting = func() { run.Begin("write", manifest.Vertices+manifest.Edges) }
	if render.HasKeysAsIDs(opt.Format) {
		run.Begin("join", 0)
	} else {
		to.BeginWriting()
	}
	if err := folder.Add(archive.SchemaName, func(out *bufio.Writer) error { return head.declared.Write(out) }); err != nil {
		return 0, err
	}
	if err := render.Formats[opt.Format](ctx, run.Space, g, to); err != nil {
		return 0, err
	}
	if err := folder.Finish(manifest); err != nil {
		return 0, err
	}
	return manifest.Size(), nil
}
