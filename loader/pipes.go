package loader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"jgload/internal/format/supplied"
	"jgload/internal/graph/ledger"
	"jgload/internal/work"
	"jgload/parsers"
)

// A pipe is copied to a file with this prefix, which its process keeps locked. Once the job is recorded, the copy
// moves to the job's folder, so that a command with an empty pipe can resume the job.
const pipePrefix = "jgload-pipe-"

type pipeCopy struct {
	path  string // of the pipe or SQL source
	name  string // in a job's folder
	file  *os.File
	kept  bool   // it is in a job's folder
	moved string // where the file now is, if not under its Name
}

// newCopy returns an empty file, which closePipes closes.
func (j *job) newCopy(path, name string) (*os.File, error) {
	removeDeadCopies(j.opt.TempDir)
	file, err := os.CreateTemp(j.opt.TempDir, pipePrefix)
	if err != nil {
		return nil, work.Refuse("--temp-dir: %v", err)
	}
	unix.Flock(int(file.Fd()), unix.LOCK_EX)
	j.pipes = append(j.pipes, pipeCopy{path: path, name: name, file: file})
	return file, nil
}

// copyPipe is for parsers.Options.
func (j *job) copyPipe(ctx context.Context, path string) (*os.File, error) {
	if slices.ContainsFunc(j.pipes, func(p pipeCopy) bool { return p.path == path }) {
		return nil, work.Refuse("%s can be read only once, and is named twice", path)
	}
	name := fmt.Sprint("pipe-", len(j.pipes))
	file, err := j.newCopy(path, name)
	if err != nil {
		return nil, err
	}
	size, err := drainPipe(ctx, file, path)
	if err != nil {
		return nil, fmt.Errorf("copying %s to --temp-dir: %w", path, err)
	} else if size > 0 {
		return file, nil
	}

	if kept := j.useKeptCopy(ctx, "the pipe "+path); kept != nil {
		return kept, nil
	}
	return nil, work.Refuse("the pipe %s gave nothing; check the command that feeds it", path)
}

// copyRecords gives each input that has Records a copy of them as its Content.
func (j *job) copyRecords(ctx context.Context, inputs []Input) (err error) {
	for i := range inputs {
		in := &inputs[i]
		if in.Records == nil {
			continue
		} else if in.Path == "" || in.SQL != nil || in.Content != nil {
			return work.Refuse("an Input with Records needs a Path to name them, and can have no SQL or Content")
		}
		if in.Content, err = j.newCopy(in.Path, fmt.Sprint("records-", i)); err != nil {
			return err
		}
		in.Format = parsers.Supplied
		if count, err := supplied.Copy(ctx, in.Content, in.Records); err != nil {
			return fmt.Errorf("copying the records of %s to --temp-dir: %w", in.Path, err)
		} else if count > 0 {
			continue
		}
		if in.Content = j.useKeptCopy(ctx, "the source "+in.Path); in.Content == nil {
			return work.Refuse("the source %s gave no records", in.Path)
		}
	}
	return nil
}

// useKeptCopy replaces the last copy, whose source gave nothing, by that of the unfinished job. It returns nil if there is none.
func (j *job) useKeptCopy(ctx context.Context, source string) *os.File {
	last := &j.pipes[len(j.pipes)-1]
	kept := j.findKeptCopy(ctx, last.name)
	if kept != nil {
		os.Remove(last.file.Name())
		last.file.Close()
		last.file, last.kept = kept, true
		j.notice(source + " gave nothing, so the unfinished job's copy of it is read")
	}
	return kept
}

// drainPipe reads in a goroutine that it may leave behind, as a read of a pipe cannot be interrupted.
func drainPipe(ctx context.Context, to *os.File, path string) (int64, error) {
	var size int64
	done := make(chan error, 1)
	go func() {
		from, err := os.Stdin, error(nil)
		if path != parsers.Stdin {
			if from, err = os.Open(path); err == nil {
				defer from.Close()
			}
		}
		if err == nil && !term.IsTerminal(int(from.Fd())) {
			size, err = io.Copy(to, from)
		}
		done <- err
	}()
	select {
	case err := <-done:
		return size, err
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	}
}

// findKeptCopy returns nil if there is none, or no graph to say whose it would be.
func (j *job) findKeptCopy(ctx context.Context, name string) *os.File {
	if j.offline || j.opt.DryRun || j.openGraph(ctx) != nil {
		return nil
	}
	return openKept(unfinishedJob(j.ledger), name)
}

// unfinishedJob returns the job that a command may resume, or nil.
func unfinishedJob(l *ledger.Ledger) *ledger.Job {
	if last := l.Find("last"); l.HalfWritten() == nil && last != nil && last.State == ledger.Planned {
		return last
	}
	return l.HalfWritten()
}

func openKept(unfinished *ledger.Job, name string) *os.File {
	for i := 0; unfinished != nil && i < len(unfinished.SSTableDirs); i++ {
		if file, err := os.Open(filepath.Join(jobFolder(unfinished.SSTableDirs[i], unfinished.ID), name)); err == nil {
			return file
		}
	}
	return nil
}

// keepPipes moves the copies to the job's folder, which goes when the job is over.
func (j *job) keepPipes() error {
	folder := jobFolder(j.opt.TempDir, j.entry.ID)
	for i := range j.pipes {
		p := &j.pipes[i]
		// A kept copy is another job's if this one replaces it.
		from, to := cmp.Or(p.moved, p.file.Name()), filepath.Join(folder, p.name)
		if filepath.Base(filepath.Dir(from)) == filepath.Base(folder) {
			continue
		}
		if err := errors.Join(os.MkdirAll(folder, 0o700), os.Rename(from, to)); err != nil {
			return fmt.Errorf("keeping the copy of %s: %w", p.path, err)
		}
		p.kept, p.moved = true, to
	}
	return nil
}

func (j *job) closePipes() {
	for _, p := range j.pipes {
		if !p.kept {
			os.Remove(p.file.Name())
		}
		p.file.Close()
	}
}

// removeDeadCopies frees what processes left that were killed before their job was recorded. An empty copy may be one
// that is about to be locked.
func removeDeadCopies(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if matches, _ := filepath.Match(pipePrefix+"*", entry.Name()); !matches {
			continue
		}
		if file, err := os.Open(filepath.Join(dir, entry.Name())); err == nil {
			if info, err := file.Stat(); err == nil && info.Size() > 0 && unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
				os.Remove(file.Name())
			}
			file.Close()
		}
	}
}
