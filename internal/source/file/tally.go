package file

import (
	"io"

	"jgload/internal/format"
)

// talliedChunks shows a file's chunks to its tally, and follows them with those of the records that the file implies.
type talliedChunks struct {
	text  *textChunks
	tally format.Tally
	notes *format.Notes

	end     error // once the text is used up: io.EOF, or why the file is refused
	implied *itemChunks
	plan    format.Plan // of the implied chunks
	stop    func()
}

func (t *talliedChunks) next(c *format.Chunk) error {
	if t.end == nil {
		err := t.text.next(c)
		if err == nil {
			t.tally.Add(c.Text, c.Line)
		}
		if err != io.EOF {
			return err
		}
		t.end = t.finish(c.Plan)
	}
	if t.implied == nil {
		return t.end
	}
	c.Plan = &t.plan
	return t.implied.next(c)
}

func (t *talliedChunks) finish(plan *format.Plan) error {
	implied, err := t.tally.End(t.notes)
	if err != nil {
		return err
	}
	if implied == nil {
		return io.EOF
	}
	t.plan = *plan
	t.plan.Grammar = implied.Grammar
	t.implied, t.stop = newItemChunks(t.text.size, func(emit func([]byte) bool) error {
		implied.Items(func(item []byte) bool {
			t.text.stream.hash.Write(item)
			return emit(item)
		})
		return nil
	})
	return io.EOF
}

func (t *talliedChunks) close() {
	if t.stop != nil {
		t.stop()
	}
}
