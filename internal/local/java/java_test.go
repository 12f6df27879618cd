package java

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

// jdk lays out a JDK whose java cannot run, so its version can come only from the release file.
func jdk(t *testing.T, version string) string {
	home := t.TempDir()
	write(t, filepath.Join(home, "release"), "JAVA_RUNTIME_VERSION=\"99\"\nJAVA_VERSION=\""+version+"\"\n")
	return write(t, filepath.Join(home, "bin", "java"), "")
}

func TestPick(t *testing.T) {
	v8, v11, v17, v25 := jdk(t, "1.8.0_392"), jdk(t, "11.0.2"), jdk(t, "17"), jdk(t, "25.0.3")
	shim := write(t, filepath.Join(t.TempDir(), "shims", "java"), "#!/bin/sh\necho 'openjdk version \"17.0.9\" 2023-10-17' >&2\n")
	link := filepath.Join(t.TempDir(), "java")
	if err := os.Symlink(v17, link); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		chosen, others []string
		want           string
	}{
		"the user's choice stands":  {[]string{v11}, []string{v17}, v11},
		"too new, 17 before 11":     {[]string{v25}, []string{v8, v11, v17, v25}, v17},
		"too old, only 11":          {[]string{v8}, []string{v25, v11}, v11},
		"JAVA_HOME is gone":         {[]string{filepath.Join(t.TempDir(), "java"), v17}, nil, v17},
		"a link on the PATH":        {[]string{link}, []string{v11}, link},
		"a version manager's shims": {[]string{shim}, []string{v11}, shim},
	} {
		if got, err := pick(t.Context(), c.chosen, c.others); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}

	_, err := pick(t.Context(), []string{v25, v8}, []string{v25})
	for _, want := range []string{v25 + " is Java 25", v8 + " is Java 8", "JAVA_HOME", "install"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with no fit JDK: got %v, want it to say %q", err, want)
		}
	}
}
