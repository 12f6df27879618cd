//go:build servers

package acceptance

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A recording is a zip file of a graph's folder, with the cells of its keyspace in one more file. It is played back into
// another folder and another keyspace, so these stand for their names. Nothing else is changed.
const (
	recordedCells    = "cells.json"
	recordedFolder   = "$FOLDER"
	recordedKeyspace = "$KEYSPACE"
	ledgerTable      = "jgload_ledger"
)

type recordedCell struct {
	Table              string
	Key, Column, Value []byte
	Time               int64
}

// record saves the graph's folder and, from the given tables, its cells.
func (g *graph) record(path string, tables ...string) {
	g.t.Helper()
	cells := []recordedCell{}
	for _, c := range g.rawTables().cellsOf(tables...) {
		if c.table == ledgerTable {
			c.value = strings.ReplaceAll(c.value, g.dir, recordedFolder)
		}
		cells = append(cells, recordedCell{c.table, []byte(c.key), []byte(c.column), []byte(c.value), c.time})
	}
	text, err := json.Marshal(cells)
	must(g.t, err)
	g.file(recordedCells, string(text))

	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	copyFiles(g.t, os.DirFS(g.dir), func(name string, content []byte) error {
		file, err := archive.Create(strings.ReplaceAll(name, g.Keyspace, recordedKeyspace))
		if err == nil {
			_, err = file.Write(content)
		}
		return err
	})
	must(g.t, archive.Close())
	must(g.t, os.WriteFile(path, zipped.Bytes(), 0o644))
}

// playBack gives a new graph the files and cells of a recording, each cell with its timestamp.
func (g *graph) playBack(path string) {
	g.t.Helper()
	archive, err := zip.OpenReader(path)
	must(g.t, err)
	defer archive.Close()
	copyFiles(g.t, archive, func(name string, content []byte) error {
		path := filepath.Join(g.dir, strings.ReplaceAll(name, recordedKeyspace, g.Keyspace))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		return os.WriteFile(path, content, 0o600)
	})

	var cells []recordedCell
	must(g.t, json.Unmarshal([]byte(g.recorded(recordedCells)), &cells))
	tables := g.rawTables()
	if slices.ContainsFunc(cells, func(c recordedCell) bool { return c.Table == ledgerTable }) {
		tables.exec("CREATE TABLE " + ledgerTable + " (key blob, column1 blob, value blob, PRIMARY KEY (key, column1))")
	}
	for _, c := range cells {
		if c.Table == ledgerTable {
			c.Value = bytes.ReplaceAll(c.Value, []byte(recordedFolder), []byte(g.dir))
		}
		// The driver would take a nil slice for no value, which deletes.
		tables.exec("INSERT INTO "+c.Table+" (key, column1, value) VALUES (?, ?, ?) USING TIMESTAMP ?",
			string(c.Key), string(c.Column), string(c.Value), c.Time)
	}
}

// recorded returns what file was given.
func (g *graph) recorded(name string) string {
	g.t.Helper()
	text, err := os.ReadFile(filepath.Join(g.dir, name))
	must(g.t, err)
	return strings.TrimSuffix(string(text), "\n")
}

// copyFiles passes over links and sockets.
func copyFiles(t *testing.T, from fs.FS, to func(name string, content []byte) error) {
	t.Helper()
	must(t, fs.WalkDir(from, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := fs.ReadFile(from, name)
		if err != nil {
			return err
		}
		return to(name, content)
	}))
}
