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
	"slices"
	"sync/atomic"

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
	Cutter   Cutter
	// Deliver hands a folder to Cassandra, and must check its bytes, and sync files that a node takes over. If it is nil, the files
	// stay for a later command.
	Deliver func(context.Context, Folder) error

	onDisk atomic.Int64
}

// OnDisk implements store.FileWriter.
func (w *Writer) OnDisk() int64 { return w.onDisk.Load() }

type manifest struct {
	Version int            `json:"version"`
	Files   []Set          `json:"files"`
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
	sets, samples, err := w.Cutter.Cut(w.filesDir(part), source)
	if err != nil {
		os.RemoveAll(w.partDir(part))
		return nil, err
	}
	m := manifest{Version: manifestVersion, Files: sets, Samples: samples}
	if w.Deliver == nil {
		if err := w.keep(part, m); err != nil {
			return nil, err
		}
	}
	return w.written(part, m), nil
}

// keep leaves a part's files for a later command.
func (w *Writer) keep(part store.Part, m manifest) error {
	if err := w.folder(part, m).Sync(); err != nil {
		return err
	}
	text, _ := json.Marshal(m)
	return os.WriteFile(filepath.Join(w.partDir(part), manifestName), text, 0o600)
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
		return nil, w.forget(part, Damage{fmt.Errorf("%s is damaged: %w", path, err)})
	}
	if m.Version != manifestVersion {
		return nil, nil
	}
	// A set that the ring now divides could be sent in sections. To write it anew needs no second way of streaming, and is
	// quicker: the command has read the input anyway, and sections cost a node many times the CPU of a whole set.
	if slices.ContainsFunc(m.Files, w.isDivided) {
		return nil, os.RemoveAll(w.partDir(part))
	}
	// These files have lain about, and damage that shows now stops the job before it has changed the graph.
	if err := w.folder(part, m).Check(); err != nil {
		return nil, w.forget(part, err)
	}
	return w.written(part, m), nil
}

func (w *Writer) isDivided(set Set) bool {
	_, isOne := set.Group(w.Cutter.Placement)
	return !isOne
}

func (w *Writer) folder(part store.Part, m manifest) Folder {
	return Folder{Keyspace: w.Keyspace, Table: part.Table.String(), Dir: w.filesDir(part), Sets: m.Files}
}

// forget has the next command write a damaged part anew.
func (w *Writer) forget(part store.Part, damage error) error {
	os.Remove(filepath.Join(w.partDir(part), manifestName))
	return damage
}

func (w *Writer) written(part store.Part, m manifest) *store.Written {
	written := &store.Written{Part: part, Samples: m.Samples}
	for _, file := range m.Files {
		written.Bytes += file.Bytes
		written.PlainBytes += file.PlainBytes
	}
	w.onDisk.Add(written.Bytes)
	written.Deliver = func(ctx context.Context) error {
		// Import moves the files away one by one, so from here on the folder cannot be trusted to be whole.
		defer os.RemoveAll(w.partDir(part))
		defer w.onDisk.Add(-written.Bytes)
		if err := os.RemoveAll(filepath.Join(w.partDir(part), manifestName)); err != nil || len(m.Files) == 0 {
			return err
		}
		return w.Deliver(ctx, w.folder(part, m))
	}
	return written
}
