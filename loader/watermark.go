package loader

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/zeebo/xxh3"

	"jgload/internal/graph/ledger"
	"jgload/internal/source/sqlsource"
	"jgload/internal/work"
	"jgload/parsers"
)

// watermark is what a job's entry says of an SQL source that has one.
type watermark struct {
	sqlsource.Mark
	// Receipts are those of the rows that the job took. Unless it began Anew, those of earlier jobs count too.
	Receipts ledger.Blob `json:"receipts,omitzero"`
	Anew     bool        `json:"anew,omitempty"`
}

func lastMark(l *ledger.Ledger, key string) json.RawMessage {
	if last := l.Latest(func(e *ledger.Job) bool { return e.State == ledger.Done && e.Watermarks[key] != nil }); last != nil {
		return last.Watermarks[key]
	}
	return nil
}

// history fills in what finished jobs have taken of a source. If the graph has been emptied since, that counts for nothing.
func (g *graph) history(ctx context.Context, s *sqlInput, in *sqlsource.Increment) error {
	if g == nil || s.start == nil {
		return nil
	}
	if vertices, err := g.before(&ledger.Job{}).EstimateVertices(ctx); err != nil || vertices == 0 {
		return err
	}
	var receipts []ledger.Blob
	for _, job := range slices.Backward(g.ledger.Jobs) {
		if job.State != ledger.Done || job.Watermarks[s.key] == nil {
			continue
		}
		var mark watermark
		if err := json.Unmarshal(job.Watermarks[s.key], &mark); err != nil {
			return fmt.Errorf("the ledger's watermark of %s: %w", s.Name, err)
		}
		if in.After == nil {
			in.After = &mark.Mark
		}
		receipts = append(receipts, mark.Receipts)
		in.OldSize += mark.Receipts.Size
		if mark.Anew {
			break
		}
	}
	in.OldReceipts = func() io.Reader { return g.ledger.OpenBlobs(ctx, receipts...) }
	return nil
}

// copyNewRows copies what earlier jobs have not taken of a source. The graph is nil if there is none to ask.
func (j *job) copyNewRows(ctx context.Context, snapshot *sqlsource.Session, g *graph, s *sqlInput) (sqlsource.Copied, error) {
	in := sqlsource.Increment{
		Memory: j.opt.Memory / 3, EdgeColumns: edgeColumns(s.input.Mapping), OnExistingEdge: work.Policy(j.opt.OnExistingEdge),
	}
	if err := g.history(ctx, s, &in); err != nil {
		return sqlsource.Copied{}, err
	}
	updated, err := j.newCopy(s.Name, s.updatedName())
	if err != nil {
		return sqlsource.Copied{}, err
	}
	// Copies are kept in this order, and a later command takes this one for the sign that it has them all.
	s.input.Content, err = j.newCopy(s.Name, s.keptName())
	if err != nil {
		return sqlsource.Copied{}, err
	}
	s.receipts, err = j.newCopy(s.Name, "receipts-"+s.key)
	if err != nil {
		return sqlsource.Copied{}, err
	}
	digest := xxh3.New()
	in.Rows, in.Updated, in.Receipts = s.input.Content, updated, io.MultiWriter(s.receipts, digest)
	taken, err := snapshot.CopyNew(ctx, s.Source, in)
	if err != nil {
		return sqlsource.Copied{}, err
	}
	size, err := s.receipts.Seek(0, io.SeekCurrent)
	if err != nil {
		return sqlsource.Copied{}, err
	}

	s.receiptBlob = ledger.Blob{Name: fmt.Sprintf("receipts/%x", digest.Sum128().Bytes()), Size: size}
	s.end, _ = json.Marshal(watermark{taken.Mark, s.receiptBlob, taken.Anew})
	s.hasNews = size > 0
	if in.After != nil {
		s.since = in.After.Value
	}
	if taken.Updated > 0 {
		s.updated = updated
	} else {
		j.dropCopy(updated)
	}
	return taken.Copied, nil
}

// edgeColumns returns the columns on which a mapping's edges depend: their own, and the labels and keys of their ends.
func edgeColumns(m *parsers.Mapping) []string {
	if len(m.Edges) == 0 {
		return nil
	}
	ends := parsers.Mapping{Edges: m.Edges}
	for _, v := range m.Vertices {
		if slices.ContainsFunc(m.Edges, func(e parsers.MappedEdge) bool { return slices.Contains(slices.Concat(e.From, e.To), v.Name) }) {
			v.Properties = slices.DeleteFunc(slices.Clone(v.Properties), func(p parsers.MappedProperty) bool { return p.Name != v.Key })
			ends.Vertices = append(ends.Vertices, v)
		}
	}
	return ends.UsedColumns()
}

// updatedInputs returns an input for the updated rows of each source. They give their vertices, and not their edges again.
func (j *job) updatedInputs() (inputs []Input) {
	for _, s := range j.sql {
		in, mapping := *s.input, *s.input.Mapping
		mapping.Edges = nil
		mapping.Vertices = slices.DeleteFunc(slices.Clone(mapping.Vertices), func(v parsers.MappedVertex) bool { return v.LookUp })
		in.Path, in.Content, in.Mapping = s.Name+" (updated)", s.updated, &mapping
		if s.updated != nil && len(mapping.Vertices) > 0 {
			inputs = append(inputs, in)
		}
	}
	return inputs
}

// watermarks returns how far the job has read.
func (j *job) watermarks() map[string]json.RawMessage {
	marks := map[string]json.RawMessage{}
	for _, s := range j.sql {
		if s.end != nil {
			marks[s.key] = s.end
		}
	}
	return marks
}

// storeReceipts comes before the entry that names them. A job that reads its kept copy has stored them already.
func (j *job) storeReceipts(ctx context.Context) error {
	for _, s := range j.sql {
		if err := j.ledger.WriteBlob(ctx, s.receiptBlob, s.receipts); err != nil {
			return fmt.Errorf("recording which rows of %s are taken: %w", s.Name, err)
		}
	}
	return nil
}

// refuseOverlap keeps two runs that started from one watermark from both loading the rows after it.
func (j *job) refuseOverlap() error {
	for _, s := range j.sql {
		if !bytes.Equal(s.start, lastMark(j.ledger, s.key)) {
			return fmt.Errorf("another job has moved the watermark of %s since it was read, so nothing was written; "+
				"run the command again", s.Name)
		}
	}
	return nil
}
