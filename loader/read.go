package loader

import (
	"context"

	"jgload/internal/stage/scan"
	"jgload/internal/work"
)

// read parses all input into the spool.
func (j *job) read(ctx context.Context) (err error) {
	var size, plainSize int64
	for _, file := range j.mapping.Files {
		size, plainSize = size+file.Size, plainSize+file.PlainSize
	}
	j.space.FitTo(plainSize)
	j.warnOfDisk()
	j.begin(Progress{Phase: "read", Total: size, Bytes: true})
	if j.spool, err = scan.Run(ctx, j.space, j.mapping, j.log, work.Policy(j.opt.OnMissingVertex) == work.Create); err != nil {
		return err
	}
	if j.log.Doomed() {
		return j.failOnRejects(ctx)
	}
	return nil
}
