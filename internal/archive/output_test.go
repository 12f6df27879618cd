package archive_test

import (
	"bufio"
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"jgload/internal/archive"
)

func TestAFileOfAnySizeArrivesWhole(t *testing.T) {
	for _, size := range []int{0, 1, 1 << 20, 3<<20 + 4097} {
		content := make([]byte, size)
		rand.NewChaCha8([32]byte{}).Read(content)
		dir := t.TempDir()
		folder, err := archive.Create(dir)
		if err != nil {
			t.Fatal(err)
		}
		err = folder.Add("file", func(out *bufio.Writer) error {
			for piece := range slices.Chunk(content, 700_001) {
				out.Write(piece)
			}
			return nil
		})
		var manifest archive.Manifest
		if err != nil || folder.Finish(&manifest) != nil {
			t.Fatal(err)
		}
		got, _ := os.ReadFile(filepath.Join(dir, "file"))
		if err := manifest.Check(t.Context(), dir, func(int64) {}); err != nil || !bytes.Equal(got, content) {
			t.Errorf("of %d bytes, the file has %d, and its check ends with %v", size, len(got), err)
		}
	}
}
