//go:build servers

package location

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"jgload/internal/testing/testservers"
)

func TestS3(t *testing.T) {
	server := testservers.StartS3(t)
	proxy := testservers.StartProxy(t, "127.0.0.1:0", server.Address)
	for _, variable := range testservers.S3Variables(proxy.Address) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	for _, key := range []string{"in/part-10", "in/part-2", "in/sub/ä b+", "in/_SUCCESS", "in/.x/y", "inner", "other/b[1]"} {
		server.Put(key, "")
	}
	all := []string{"in/part-2", "in/part-10", "in/sub/ä b+"}
	for path, want := range map[string][]string{
		"data/in": all, "data/in/": all, "data/in/*": all, "data/i?/part-*": all[:2], "data/other/b[1]": {"other/b[1]"},
		"data": append(all[:3:3], "inner", "other/b[1]"), "data/i": nil, "data/in/[": nil, "missing/in": nil,
	} {
		objects, err := new(Finder).Find(t.Context(), "s3://"+path)
		var got []string
		for _, object := range objects {
			got = append(got, strings.TrimPrefix(object.Path, "s3://data/"))
		}
		if _, missing := errors.AsType[*NotFoundError](err); missing != (want == nil) || !slices.Equal(got, want) {
			t.Errorf("%s: got %q and the error %v, want %q", path, got, err, want)
		}
	}

	server.Put("g.zip", zipped(t, "", nil, "a", "b"))
	if got, err := readAll(t, new(Finder), "s3://data/g.zip"); err != nil || !slices.Equal(got, []string{"g.zip/a: a", "g.zip/b: b"}) {
		t.Errorf("an archive gave %q and the error %v", got, err)
	}

	large := strings.Repeat("0123456789abcde\n", 3<<20) // more than sockets hold
	server.Put("large", large)
	objects, err := new(Finder).Find(t.Context(), "s3://data/large")
	if err != nil {
		t.Fatal(err)
	}
	readAcrossABreak := func(meanwhile func()) (string, error) {
		content, _ := objects[0].Open(t.Context())
		defer content.Close()
		start := make([]byte, 1000)
		if _, err := io.ReadFull(content, start); err != nil {
			t.Fatal(err)
		}
		if proxy.Drop() == 0 {
			t.Fatal("there was no connection to break")
		}
		meanwhile()
		rest, err := io.ReadAll(content)
		return string(start) + string(rest), err
	}
	if got, err := readAcrossABreak(func() {}); err != nil || got != large {
		t.Errorf("a broken download gave %d bytes and the error %v", len(got), err)
	}
	content, _ := objects[0].Open(t.Context())
	end := make([]byte, 5)
	if n, err := content.ReadAt(end, int64(len(large)-3)); string(end[:n]) != "de\n" || err != io.EOF {
		t.Errorf("the end is %q, with the error %v", end[:n], err)
	}
	_, err = readAcrossABreak(func() { server.Put("large", "x"+large[1:]) })
	if _, failed := errors.AsType[*fs.PathError](err); !failed || !strings.Contains(err.Error(), "changed") {
		t.Errorf("an object that changed gave the error %v", err)
	}

	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong-secret")
	if _, err := new(Finder).Find(t.Context(), "s3://data/in"); err == nil || !strings.Contains(err.Error(), "AWS_ACCESS_KEY_ID") || strings.Contains(err.Error(), "wrong-secret") {
		t.Errorf("a wrong login gave the error %v", err)
	}
}
