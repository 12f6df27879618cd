// Package sstables writes each part as SSTables in a folder of its own, and has Cassandra take them.
//
//	DIR/TABLE-INDEX/KEYSPACE/TABLE/nb-N-big-*    the files
//	DIR/TABLE-INDEX/manifest.json                their checksums and samples, while they wait for a later command
package sstables

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"

	"jgload/internal/sstable"
	"jgload/internal/store"
)

const (
	manifestName    = "manifest.json"
	manifestVersion = 1
)

// Writer writes the SSTables of one job. It is safe for concurrent use.
type Writer struct {
	Dir      string // the job's own
	Keyspace string
	// Cuts are the tokens at which files end, so that each goes to its replicas whole.
	Cuts []int64
	// MaxPartitions bounds the memory of one file's bloom filter.
	MaxPartitions int64
	// Deliver hands a folder to Cassandra. If it is nil, the files stay for a later command.
	Deliver func(ctx context.Context, keyspace, table, dir string) error

	onDisk atomic.Int64
}

// OnDisk implements store.FileWriter.
func (w *Writer) OnDisk() int64 { return w.onDisk.Load() }

type manifest struct {
	Version int            `json:"version"`
	Files   []sstable.Info `json:"files"`
	Samples []store.Sample `json:"samples"`
}

func (w *Writer) partDir(part store.Part) string {
	return filepath.Join(w.Dir, fmt.Sprintf("%s-%d", part.Table, part.Index))
}

func (w *Writer) filesDir(part store.Part) string {
	return filepath.Join(w.partDir(part), w.Keyspace, part.Table.String())
}

// Write implements store.PartWriter.
func (w *Writer) Write(_ context.Context, source store.Source) (*store.Written, error) {
	part := source.Part
	if err := errors.Join(os.RemoveAll(w.partDir(part)), os.MkdirAll(w.filesDir(part), 0o755)); err != nil {
		return nil, err
	}
	sink := &fileSink{owner: w, source: source}
	err := source.Drain(sink)
	if err == nil {
		err = sink.closeFile()
	}
	if err != nil {
		sink.abort()
		os.RemoveAll(w.partDir(part))
		return nil, err
	}
	m := manifest{Version: manifestVersion, Files: sink.files, Samples: sink.picker.Samples}
	if w.Deliver == nil {
		text, _ := json.Marshal(m)
		if err := os.WriteFile(filepath.Join(w.partDir(part), manifestName), text, 0o600); err != nil {
			return nil, err
		}
	}
	return w.written(part, m), nil
}

// Waiting implements store.FileWriter.
func (w *Writer) Waiting(part store.Part) (*store.Written, error) {
	path := filepath.Join(w.partDir(part), manifestName)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var m manifest
	if err := json.Unmarshal(text, &m); err != nil {
		return nil, w.damaged(part, fmt.Errorf("%s is damaged: %w", path, err))
	}
	if m.Version != manifestVersion {
		return nil, nil
	}
	if err := w.check(part, m); err != nil {
		return nil, err
	}
	return w.written(part, m), nil
}

// check reads every byte again. Cassandra's tools take most damage without a word.
func (w *Writer) check(part store.Part, m manifest) error {
	components := 0
	for _, file := range m.Files {
		if err := file.Check(w.filesDir(part)); err != nil {
			return w.damaged(part, err)
		}
		components += len(file.Components)
	}
	if entries, err := os.ReadDir(w.filesDir(part)); err == nil && len(entries) > components {
		return w.damaged(part, fmt.Errorf("%s holds files that this job did not write", w.filesDir(part)))
	}
	return nil
}

func (w *Writer) damaged(part store.Part, cause error) error {
	os.Remove(filepath.Join(w.partDir(part), manifestName))
	return fmt.Errorf("%w; it was not delivered, and the same command writes it anew", cause)
}

func (w *Writer) written(part store.Part, m manifest) *store.Written {
	written := &store.Written{Part: part, Samples: m.Samples}
	for _, file := range m.Files {
		written.Bytes += file.Bytes
		written.PlainBytes += file.PlainBytes
	}
	w.onDisk.Add(written.Bytes)
	written.Deliver = func(ctx context.Context) error {
		if err := w.check(part, m); err != nil {
			return err
		}
		// Import moves the files away one by one, so from here on the folder cannot be trusted to be whole.
		defer os.RemoveAll(w.partDir(part))
		defer w.onDisk.Add(-written.Bytes)
		if err := os.RemoveAll(filepath.Join(w.partDir(part), manifestName)); err != nil || len(m.Files) == 0 {
			return err
		}
		return w.Deliver(ctx, w.Keyspace, part.Table.String(), w.filesDir(part))
	}
	return written
}
