// Package sstableengine writes each part as SSTables in a folder of its own, and has Cassandra take them.
//
//	DIR/TABLE-INDEX/KEYSPACE/TABLE/nb-N-big-*    the files
//	DIR/TABLE-INDEX/manifest.json                their checksums and samples, while they wait for a later command
package sstableengine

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
	"jgload/internal/stage/shuffle"
	"jgload/internal/store/engine"
	"jgload/internal/store/sample"
)

const (
	manifestName    = "manifest.json"
	manifestVersion = 1
)

// Engine writes the SSTables of one job. It is safe for concurrent use.
type Engine struct {
	Dir       string // the job's own
	Keyspace  string
	Timestamp int64
	// Cuts are the tokens at which files end, so that each goes to its replicas whole.
	Cuts []int64
	// MaxPartitions bounds the memory of one file's bloom filter.
	MaxPartitions int64
	// Deliver hands a folder to Cassandra. If it is nil, the files stay for a later command.
	Deliver func(ctx context.Context, keyspace, table, dir string) error

	// OnDisk is the bytes of finished files that wait for delivery.
	OnDisk atomic.Int64
}

type manifest struct {
	Version int            `json:"version"`
	Files   []sstable.Info `json:"files"`
	Samples []sample.Cell  `json:"samples"`
}

func (e *Engine) partDir(part shuffle.Part) string {
	return filepath.Join(e.Dir, fmt.Sprintf("%s-%d", part.Table, part.Index))
}

func (e *Engine) filesDir(part shuffle.Part) string {
	return filepath.Join(e.partDir(part), e.Keyspace, part.Table.String())
}

// Write implements engine.Engine.
func (e *Engine) Write(_ context.Context, source engine.Source) (*engine.Written, error) {
	part := source.Part
	if err := errors.Join(os.RemoveAll(e.partDir(part)), os.MkdirAll(e.filesDir(part), 0o755)); err != nil {
		return nil, err
	}
	sink := newFileSink(e, source)
	err := source.Drain(sink)
	if err == nil {
		err = sink.closeFile()
	}
	if err != nil {
		sink.abort()
		os.RemoveAll(e.partDir(part))
		return nil, err
	}
	m := manifest{Version: manifestVersion, Files: sink.files, Samples: sink.picker.Cells}
	if e.Deliver == nil {
		text, _ := json.Marshal(m)
		if err := os.WriteFile(filepath.Join(e.partDir(part), manifestName), text, 0o600); err != nil {
			return nil, err
		}
	}
	return e.written(part, m), nil
}

// Waiting returns a part that an earlier command wrote and did not deliver, or nil.
func (e *Engine) Waiting(part shuffle.Part) (*engine.Written, error) {
	path := filepath.Join(e.partDir(part), manifestName)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var m manifest
	if err := json.Unmarshal(text, &m); err != nil {
		return nil, e.damaged(part, fmt.Errorf("%s is damaged: %w", path, err))
	}
	if m.Version != manifestVersion {
		return nil, nil
	}
	if err := e.check(part, m); err != nil {
		return nil, err
	}
	return e.written(part, m), nil
}

// check reads every byte again. Cassandra's tools take most damage without a word.
func (e *Engine) check(part shuffle.Part, m manifest) error {
	components := 0
	for _, file := range m.Files {
		if err := file.Check(e.filesDir(part)); err != nil {
			return e.damaged(part, err)
		}
		components += len(file.Components)
	}
	if entries, err := os.ReadDir(e.filesDir(part)); err == nil && len(entries) > components {
		return e.damaged(part, fmt.Errorf("%s holds files that this job did not write", e.filesDir(part)))
	}
	return nil
}

func (e *Engine) damaged(part shuffle.Part, cause error) error {
	os.Remove(filepath.Join(e.partDir(part), manifestName))
	return fmt.Errorf("%w; it was not delivered, and the same command writes it anew", cause)
}

func (e *Engine) written(part shuffle.Part, m manifest) *engine.Written {
	w := &engine.Written{Part: part, Samples: m.Samples}
	for _, file := range m.Files {
		w.Bytes += file.Bytes
		w.PlainBytes += file.PlainBytes
	}
	e.OnDisk.Add(w.Bytes)
	w.Deliver = func(ctx context.Context) error {
		if err := e.check(part, m); err != nil {
			return err
		}
		// Import moves the files away one by one, so from here on the folder cannot be trusted to be whole.
		defer os.RemoveAll(e.partDir(part))
		defer e.OnDisk.Add(-w.Bytes)
		if err := os.RemoveAll(filepath.Join(e.partDir(part), manifestName)); err != nil || len(m.Files) == 0 {
			return err
		}
		return e.Deliver(ctx, e.Keyspace, part.Table.String(), e.filesDir(part))
	}
	return w
}
