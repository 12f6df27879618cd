// Package archive is the form of an export on disk: a folder with a manifest, and the records of its parts.
// docs/export.md describes both.
package archive

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Version covers the manifest and the records. Version 2 added expiries to the records, and Live and Variables to the manifest.
const Version = 2

// The names in a folder.
const (
	ManifestName = "manifest.json"
	SchemaName   = "schema.yaml"
	DataDir      = "data"
)

// Native is the format that can be restored.
const Native = "jgload"

// Manifest lists a finished export.
type Manifest struct {
	Version  int    `json:"version"`
	Format   string `json:"format"`
	Vertices int64  `json:"vertices"`
	Edges    int64  `json:"edges"`
	Files    []File `json:"files"`
	// Live says that the graph may have been written while it was read.
	Live      bool       `json:"live,omitempty"`
	Variables []Variable `json:"variables,omitempty"`
	// Part is nil for a whole graph, and Layout for the formats whose ids are JanusGraph's.
	Part   *Part   `json:"part,omitempty"`
	Layout *Layout `json:"layout,omitempty"`
	// SHA256 is that of the manifest's compact JSON without this field.
	SHA256 string `json:"sha256,omitempty"`
}

// Part is a choice among a graph's elements.
type Part struct {
	// Labels are those of vertices and of edges.
	Labels []string `json:"labels,omitempty"`
	// From are the keys of the vertices around which the part reaches Hops edges far.
	From []string `json:"from,omitempty"`
	Hops int      `json:"hops,omitempty"`
}

// String gives the flags that choose the part.
func (p *Part) String() string {
	var flags []string
	for _, label := range p.Labels {
		flags = append(flags, fmt.Sprintf("--label %q", label))
	}
	for _, key := range p.From {
		flags = append(flags, fmt.Sprintf("--from %q", key))
	}
	if len(p.From) > 0 {
		flags = append(flags, fmt.Sprint("--hops ", p.Hops))
	}
	return strings.Join(flags, " ")
}

// Variable is one of a graph's variables. Its value has the bytes that a property's has in a record.
type Variable struct {
	Name     string `json:"name"`
	TypeName string `json:"type"`
	Bare     []byte `json:"value"`
}

// File is a file of an export. Its name has slashes, and starts at the folder.
type File struct {
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

func (m Manifest) sum() string {
	m.SHA256 = ""
	text, _ := json.Marshal(m)
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// Fault says that a file keeps an export from being read.
type Fault struct{ Path, Reason string }

func (f *Fault) Error() string { return f.Path + ": " + f.Reason }

// ReadManifest reads a folder's manifest, and checks none of the other files.
func ReadManifest(dir string) (*Manifest, error) {
	path := filepath.Join(dir, ManifestName)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &Fault{path, "is missing, so the export is unfinished, or this is no export"}
	}
	if err != nil {
		return nil, err
	}
	m, err := parseManifest(text)
	if err != nil {
		return nil, &Fault{path, err.Error()}
	}
	return m, nil
}

func parseManifest(text []byte) (*Manifest, error) {
	var m Manifest
	switch err := json.Unmarshal(text, &m); {
	case m.Version > Version: // whose other fields may be of any kind
		return nil, fmt.Errorf("is of version %d, and this jgload reads up to %d; use a newer jgload", m.Version, Version)
	case err != nil:
		return nil, fmt.Errorf("is damaged: %w", err)
	case m.SHA256 != m.sum():
		return nil, errors.New("is damaged: it does not match its own checksum")
	}
	for _, file := range m.Files {
		if !filepath.IsLocal(file.Name) {
			return nil, fmt.Errorf("lists %q, which is outside the export", file.Name)
		}
	}
	return &m, nil
}

// Check reads every file, and passes the number of bytes to progress, concurrently.
func (m *Manifest) Check(ctx context.Context, dir string, progress func(int64)) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, file := range m.Files {
		group.Go(func() error { return file.check(ctx, filepath.Join(dir, file.Name), progress) })
	}
	return group.Wait()
}

func (f File) check(ctx context.Context, path string, progress func(int64)) error {
	in, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &Fault{path, "is missing, so the export is partial"}
	}
	if err != nil {
		return err
	}
	defer in.Close()
	hash := sha256.New()
	size := int64(0)
	for err == nil {
		var n int64
		n, err = io.CopyN(hash, in, 4<<20)
		if err == nil {
			err = context.Cause(ctx)
		}
		size += n
		progress(n)
	}
	switch {
	case err != io.EOF:
		return err
	case size != f.Size:
		return &Fault{path, fmt.Sprintf("is damaged: it has %d bytes, and the manifest says %d", size, f.Size)}
	case hex.EncodeToString(hash.Sum(nil)) != f.SHA256:
		return &Fault{path, "is damaged: its SHA-256 is not the manifest's"}
	}
	return nil
}

// Size is that of all files but the manifest.
func (m *Manifest) Size() (size int64) {
	for _, file := range m.Files {
		size += file.Size
	}
	return size
}
