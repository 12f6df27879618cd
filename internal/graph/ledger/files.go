package ledger

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"strings"
)

// maxFilesInEntry keeps a job's entry small, and spares most jobs a blob.
const maxFilesInEntry = 8

// TablePrefix begins the path of an SQL source.
const TablePrefix = "mysql://"

// TablePath is the path of an SQL source, as a job lists it among its files.
func TablePath(database, table string) string { return TablePrefix + database + "/" + table }

// FileNames is what a list of jobs shows of a job's files.
type FileNames struct {
	Count int      `json:"count"`
	First []string `json:"first"`
}

// Names needs no blob. A name has its folder only if it is that of a part, which says nothing by itself.
func (j *Job) Names() FileNames {
	const few = 3
	if j.FileNames != nil {
		return *j.FileNames
	}
	names := FileNames{Count: len(j.Files)}
	for _, file := range j.Files[:min(few, len(j.Files))] {
		folder, name := path.Split(file.Path)
		if strings.HasPrefix(name, "part-") {
			name = path.Join(path.Base(folder), name)
		}
		names.First = append(names.First, name)
	}
	return names
}

// moveFilesOut puts a long list of files into a blob, as gzipped lines of JSON.
func (l *Ledger) moveFilesOut(ctx context.Context, job *Job) error {
	if job.FileList != nil || len(job.Files) <= maxFilesInEntry {
		return nil
	}
	var zipped bytes.Buffer
	var tables []File
	zipper := gzip.NewWriter(&zipped)
	lines := json.NewEncoder(zipper)
	for _, file := range job.Files {
		if err := lines.Encode(file); err != nil {
			return err
		}
		if strings.HasPrefix(file.Path, TablePrefix) {
			tables = append(tables, file)
		}
	}
	if err := zipper.Close(); err != nil {
		return err
	}
	list := Blob{Name: job.ID + "/files", Size: int64(zipped.Len())}
	if err := l.WriteBlob(ctx, list, bytes.NewReader(zipped.Bytes())); err != nil {
		return fmt.Errorf("storing the job's list of files: %w", err)
	}
	job.FileNames = new(job.Names())
	job.Files = tables
	job.FileList = &list
	return nil
}

// Files returns all of a job's files. It may have to read megabytes.
func (l *Ledger) Files(ctx context.Context, job *Job) ([]File, error) {
	if job.FileList == nil {
		return job.Files, nil
	}
	files, err := l.readFiles(ctx, *job.FileList)
	if err != nil {
		return nil, fmt.Errorf("reading the list of files of the job %s: %w", job.ID, err)
	}
	return files, nil
}

func (l *Ledger) readFiles(ctx context.Context, list Blob) (files []File, err error) {
	text, err := gzip.NewReader(l.OpenBlobs(ctx, list))
	if err != nil {
		return nil, err
	}
	for lines := json.NewDecoder(text); ; {
		var file File
		err := lines.Decode(&file)
		if err == io.EOF {
			return files, nil
		}
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
}
