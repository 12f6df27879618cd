package archive

import (
	"bufio"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Folder is an export that is being written. Its files may be added concurrently.
type Folder struct {
	dir   string
	mu    sync.Mutex
	files []File
}

// Create starts an export in a folder that is new or empty. Only its owner may read what is written.
func Create(dir string) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	if len(entries) > 0 {
		return nil, errors.New(dir + " is not empty; name a new folder")
	}
	// Of two exports that both found it empty, one fails here.
	return &Folder{dir: dir}, os.Mkdir(filepath.Join(dir, DataDir), 0o700)
}

// Add writes a file. The writer keeps its first error, which Add returns.
func (f *Folder) Add(name string, write func(*bufio.Writer) error) error {
	file, err := os.OpenFile(filepath.Join(f.dir, name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	to := newOutput(file)
	out := bufio.NewWriter(to)
	err = write(out)
	if err == nil {
		err = out.Flush()
	}
	err = cmp.Or(err, to.finish(), file.Close())
	f.mu.Lock()
	defer f.mu.Unlock()
	f.files = append(f.files, File{name, to.size, hex.EncodeToString(to.hash.Sum(nil))})
	return err
}

// Finish completes the manifest and writes it, which makes the folder an export.
func (f *Folder) Finish(m *Manifest) error {
	os.Remove(filepath.Join(f.dir, DataDir)) // which fails unless the format has left it empty
	m.Version = Version
	m.Files = slices.SortedFunc(slices.Values(f.files), func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	m.SHA256 = m.sum()
	text, _ := json.MarshalIndent(m, "", "  ")
	return f.Add(ManifestName, func(out *bufio.Writer) error {
		_, err := out.Write(append(text, '\n'))
		return err
	})
}

// Discard removes what was written, so that the same command can run again.
func (f *Folder) Discard() {
	for _, file := range f.files {
		os.Remove(filepath.Join(f.dir, file.Name))
	}
	os.Remove(filepath.Join(f.dir, DataDir))
}
