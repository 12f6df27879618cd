package render

import (
	"bufio"
	"context"
	"sync"

	"jgload/internal/archive"
	"jgload/internal/stage/extract"
)

// lineMaker appends the text of one element. A vertex has an id, and an edge the ids of its source and its target.
type lineMaker func(dst []byte, r *archive.Record, id, target []byte) ([]byte, error)

// writeLines has each lane make the text of its elements, with a maker of its own, and add it to one file in blocks.
func (k *keyed) writeLines(ctx context.Context, out *bufio.Writer, of *extract.Elements, newMaker func() lineMaker) error {
	var mu sync.Mutex
	write := func(block []byte) error {
		mu.Lock()
		defer mu.Unlock()
		_, err := out.Write(block)
		return err
	}
	return k.space.Lanes(ctx, func(ctx context.Context, lane int) error {
		appendLine := newMaker()
		var block []byte
		err := k.ids.each(ctx, of, lane, func(r *archive.Record, id, target []byte) (err error) {
			block, err = appendLine(block, r, id, target)
			if err == nil && len(block) >= blockSize {
				err = write(block)
				block = block[:0]
			}
			return err
		})
		if err != nil {
			return err
		}
		return write(block)
	})
}
