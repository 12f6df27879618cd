package location

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"jgload/parsers"
)

// zipped returns an archive of members whose content is the given text, or else their name. Each header may be edited first.
func zipped(t testing.TB, text string, edit func(*zip.FileHeader), names ...string) string {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	w.RegisterCompressor(methodZstd, zstd.ZipCompressor())
	for _, name := range names {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate}
		if edit != nil {
			edit(header)
		}
		member, err := w.CreateHeader(header)
		if err != nil {
			t.Fatal(err)
		}
		if text == "" && !strings.HasSuffix(name, "/") {
			io.WriteString(member, name)
		}
		io.WriteString(member, text)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return archive.String()
}

func stored(h *zip.FileHeader) { h.Method = zip.Store }

// withRawMember returns an archive whose one member is written as it is given.
func withRawMember(header zip.FileHeader, content string) string {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	header.Name = "a"
	member, _ := w.CreateRaw(&header)
	io.WriteString(member, content)
	w.Close()
	return archive.String()
}

func writeFiles(t testing.TB, files map[string]string) {
	for path, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func serveS3(t *testing.T, objects map[string]string) (downloads *int64) {
	downloads = new(int64)
	startOddS3(t, objects, func(w http.ResponseWriter, r *http.Request, n int64) {
		*downloads = n
		w.Header().Del("Content-Length")
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(objects[strings.TrimPrefix(r.URL.Path, "/data/")]))
	})
	return downloads
}

// readAll returns "path: content" for each file that a path names.
func readAll(t testing.TB, finder *Finder, path string) (files []string, err error) {
	objects, err := finder.Find(t.Context(), path)
	for _, object := range objects {
		content, err := object.Open(t.Context())
		if err != nil {
			return nil, err
		}
		text, err := io.ReadAll(content)
		content.Close()
		if err != nil {
			return nil, err
		}
		files = append(files, strings.TrimPrefix(object.Path, "s3://data/")+": "+string(text))
	}
	return files, err
}

func TestAnArchiveIsLikeAFolder(t *testing.T) {
	files := map[string]string{
		"g.zip": zipped(t, "", nil, "in/", "in/part-10", "in/part-2", "./b[1]", "__MACOSX/in/._part-2", "in/.DS_Store", "in/_SUCCESS",
			"in/_temporary/0/"),
		"odd/names.ZIP":    zipped(t, "x", stored, "../../up", "/root", `win\a`, "\x8f"),
		"odd/zstd.zip":     zipped(t, "", func(h *zip.FileHeader) { h.Method = methodZstd }, "z"),
		"folder.zip/plain": "text",
	}
	t.Chdir(t.TempDir())
	writeFiles(t, files)
	serveS3(t, files)
	all := []string{"g.zip/b[1]: ./b[1]", "g.zip/in/part-2: in/part-2", "g.zip/in/part-10: in/part-10"}
	odd := []string{"odd/names.ZIP/root: x", "odd/names.ZIP/up: x", "odd/names.ZIP/win/a: x", "odd/names.ZIP/Å: x", "odd/zstd.zip/z: z"}
	for path, want := range map[string][]string{
		"g.zip": all, "g.zip/": all, "g.zip/*": all, "g.zip/in": all[1:], "g.zip/*/part-?": all[1:2], "g.zip/b[1]": all[:1],
		"odd": odd, "odd/*.zip/z": odd[4:], "folder.zip/plain": {"folder.zip/plain: text"},
		"g.zip/missing": nil, "missing.zip/a": nil, "folder.zip/missing": nil,
	} {
		for _, root := range []string{"", "s3://data/"} {
			got, err := readAll(t, new(Finder), root+path)
			if _, missing := errors.AsType[*NotFoundError](err); missing != (want == nil) || !slices.Equal(got, want) {
				t.Errorf("%s: got %q and the error %v, want %q", root+path, got, err, want)
			}
		}
	}

	piped := &Finder{CopyPipe: func(string) (*os.File, error) { return os.Open("odd/zstd.zip") }}
	if got, err := readAll(t, piped, parsers.Stdin); err != nil || !slices.Equal(got, []string{"-/z: z"}) {
		t.Errorf("a pipe gave %q and the error %v", got, err)
	}
}

func TestHiveFoldersAroundAndInAnArchive(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{"p/a=1/b=2.zip": zipped(t, "", nil, "c=3/d=4")})
	for path, want := range map[string][]string{"p": {"a", "c"}, "p/a=1/b=2.zip": {"c"}, "p/a=1/b=2.zip/c=*": {"c"}, "p/a=1/b=2.zip/c=3": {}} {
		objects, err := new(Finder).Find(t.Context(), path)
		if err != nil || !slices.Equal(objects[0].Partition.Names(), want) {
			t.Errorf("%s: got %v and the error %v, want %q", path, objects, err, want)
		}
	}
}

func TestBadArchivesAreRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	good := zipped(t, "some text", stored, "a")
	sum := crc32.ChecksumIEEE([]byte("text"))
	for _, c := range []struct{ archive, want string }{
		{good[:len(good)-1], "x.zip: the zip archive is truncated"},
		{good[40:], "is one part of several"},
		{good[:2], "x.zip: the zip archive is truncated"},
		{strings.Replace(good, "some", "same", 1), "does not match its checksum"},
		{withRawMember(zip.FileHeader{CompressedSize64: 4, UncompressedSize64: 5, CRC32: sum}, "text"), "does not match its checksum"},
		{withRawMember(zip.FileHeader{CompressedSize64: 4, UncompressedSize64: 3, CRC32: sum}, "text"), "does not match its checksum"},
		{withRawMember(zip.FileHeader{CompressedSize64: 4, UncompressedSize64: 0, CRC32: sum}, "text"), "does not match its checksum"},
		{withRawMember(zip.FileHeader{CompressedSize64: 4, UncompressedSize64: 4, Method: zip.Deflate}, "\xfftex"), "archive is damaged"},
		{withRawMember(zip.FileHeader{CompressedSize64: 1 << 20}, "text"), "take more room than it has"},
		{withRawMember(zip.FileHeader{Flags: 1}, ""), "x.zip/a: the file is encrypted"},
		{withRawMember(zip.FileHeader{Method: 9}, ""), "x.zip/a: the file is packed with Deflate64"},
		{zipped(t, "", func(h *zip.FileHeader) { h.SetMode(fs.ModeSymlink) }, "a"), "x.zip/a: the archive has only a symbolic link"},
		{zipped(t, "", nil, "a", "./a"), "x.zip/a: the archive has several files of this name"},
		{zipped(t, "", nil, "[Content_Types].xml", "xl/workbook.xml"), "x.zip: found a workbook"},
		{zipped(t, "", nil, "mimetype", "content.xml", "META-INF/manifest.xml"), "x.zip: found a workbook"},
		{zipped(t, "", nil), "x.zip holds no files"},
	} {
		writeFiles(t, map[string]string{"x.zip": c.archive})
		if got, err := readAll(t, new(Finder), "x.zip"); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %q and the error %v, want %q", got, err, c.want)
		}
	}
}

func TestAMemberIsReadOutOfOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	text := strings.Repeat("0123456789", 1000)
	archive := zipped(t, text, stored, "a")
	writeFiles(t, map[string]string{"good.zip": archive, "bad.zip": strings.Replace(archive, "0123", "1023", 1)})
	finder := Finder{TempDir: t.TempDir()}
	readEnd := func(path string) (string, error) {
		objects, err := finder.Find(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		content, _ := objects[0].Open(t.Context())
		defer content.Close()
		end := make([]byte, 5)
		n, err := content.ReadAt(end, int64(len(text)-3))
		if left, _ := os.ReadDir(finder.TempDir); len(left) > 0 {
			t.Errorf("a crash would leave %v", left)
		}
		return string(end[:n]), err
	}
	if got, err := readEnd("good.zip"); got != "789" || err != io.EOF {
		t.Errorf("the end is %q, with the error %v", got, err)
	}
	if _, err := readEnd("bad.zip"); err != errChecksum {
		t.Errorf("damage far from the end gave the error %v", err)
	}
}

// So many members also need zip64.
func TestLargeArchivesTakeFewRequests(t *testing.T) {
	names := make([]string, 70_000)
	for i := range names {
		names[i] = fmt.Sprint("part-", i)
	}
	noise := make([]byte, 6<<20)
	rand.NewChaCha8([32]byte{}).Read(noise)
	downloads := serveS3(t, map[string]string{"many.zip": zipped(t, "", stored, names...), "large.zip": zipped(t, string(noise), stored, "a")})
	objects, err := new(Finder).Find(t.Context(), "s3://data/many.zip")
	if err != nil || len(objects) != len(names) {
		t.Fatalf("found %d files, with the error %v", len(objects), err)
	}
	got, err := readAll(t, new(Finder), "s3://data/large.zip")
	if err != nil || got[0] != "large.zip/a: "+string(noise) {
		t.Fatalf("the content differs, with the error %v", err)
	}
	if *downloads > 30 {
		t.Errorf("it took %d requests", *downloads)
	}
}

func FuzzZip(f *testing.F) {
	f.Add(zipped(f, "", nil, "a", "b=1/c"))
	f.Add(zipped(f, "text", stored, "a"))
	path := filepath.Join(f.TempDir(), "x.zip")
	f.Fuzz(func(t *testing.T, archive string) {
		writeFiles(t, map[string]string{path: archive})
		readAll(t, new(Finder), path)
	})
}
