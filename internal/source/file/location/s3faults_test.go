package location

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// startOddS3 serves the bucket "data" as MinIO would not: it keeps an object beside a folder of the same name, and
// leaves each download to a function, which is told its number from 1.
func startOddS3(t *testing.T, objects map[string]string, download func(http.ResponseWriter, *http.Request, int64)) {
	var downloads atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key := strings.TrimPrefix(r.URL.Path, "/data/")
		content, exists := objects[key]
		w.Header().Set("ETag", `"first"`)
		w.Header().Set("Last-Modified", "Mon, 01 Jan 2024 00:00:00 GMT")
		switch {
		case key == "":
			fmt.Fprint(w, "<ListBucketResult>")
			for _, key := range slices.Sorted(maps.Keys(objects)) {
				if strings.HasPrefix(key, r.FormValue("prefix")) {
					fmt.Fprintf(w, "<Contents><Key>%s</Key><Size>%d</Size><ETag>first</ETag></Contents>", key, len(objects[key]))
				}
			}
			fmt.Fprint(w, "</ListBucketResult>")
		case !exists:
			w.WriteHeader(http.StatusNotFound)
		default:
			w.Header().Set("Content-Length", fmt.Sprint(len(content)))
			if r.Method == http.MethodGet {
				download(w, r, downloads.Add(1))
			}
		}
	}))
	t.Cleanup(server.Close)
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL_S3": server.URL, "AWS_REGION": "us-east-1", "AWS_ACCESS_KEY_ID": "key", "AWS_SECRET_ACCESS_KEY": "secret",
	} {
		t.Setenv(name, value)
	}
}

func TestAnEmptyObjectDoesNotHideItsFolder(t *testing.T) {
	startOddS3(t, map[string]string{
		"in": "", "in/": "", "in/_SUCCESS": "", "in/a": "1", "in/empty": "", "in/sub": "", "in/sub/b": "2", "b[1]": "", "b[1]/c": "3",
	}, nil)
	all := []string{"in/a", "in/empty", "in/sub/b"}
	for path, want := range map[string][]string{"in": all, "in/": all, "i?": all, "in/empty": {"in/empty"}, "b[1]": {"b[1]/c"}} {
		objects, err := new(Finder).Find(t.Context(), "s3://data/"+path)
		var got []string
		for _, object := range objects {
			got = append(got, strings.TrimPrefix(object.Path, "s3://data/"))
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q and the error %v, want %q", path, got, err, want)
		}
	}
}

func TestALoginInAnS3AddressIsNotRepeated(t *testing.T) {
	startOddS3(t, nil, nil)
	_, err := new(Finder).Find(t.Context(), "s3a://key:hush/hush@data/in")
	if err == nil || strings.Contains(err.Error(), "hush") || !strings.Contains(err.Error(), "AWS_SECRET_ACCESS_KEY") {
		t.Errorf("got the error %v", err)
	}
}

func TestOddDownloads(t *testing.T) {
	const text = "a b\nb c\nc d\nd e\n"
	defer func(limit time.Duration) { stallLimit = limit }(stallLimit)
	stallLimit = 200 * time.Millisecond

	type handler = func(http.ResponseWriter, *http.Request)
	breaks := func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, text[:6]) }
	stalls := func(w http.ResponseWriter, r *http.Request) {
		breaks(w, r)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}
	silent := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	inRange := func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(text))
	}
	whole := func(header ...string) handler {
		return func(w http.ResponseWriter, _ *http.Request) {
			if header != nil {
				w.Header().Set(header[0], header[1])
			}
			io.WriteString(w, text)
		}
	}
	for name, c := range map[string]struct {
		first, later handler
		failure      string
	}{
		"Range is ignored":    {breaks, whole(), ""},
		"another range":       {breaks, whole("Content-Range", "bytes 0-15/16"), "asked for the bytes from 6"},
		"If-Match is ignored": {breaks, whole("ETag", `"second"`), "changed"},
		"one stall":           {stalls, inRange, ""},
		"no answer at first":  {silent, inRange, ""},
		"it always stalls":    {stalls, stalls, "broke off 4 times at byte 6"},
	} {
		t.Run(name, func(t *testing.T) {
			startOddS3(t, map[string]string{"edges": text}, func(w http.ResponseWriter, r *http.Request, number int64) {
				if number == 1 {
					c.first(w, r)
				} else {
					c.later(w, r)
				}
			})
			ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second) // so that a hang fails
			defer cancel()
			objects, err := new(Finder).Find(ctx, "s3://data/edges")
			if err != nil {
				t.Fatal(err)
			}
			content, _ := objects[0].Open(ctx)
			defer content.Close()
			got, err := io.ReadAll(content)
			if c.failure != "" {
				if _, failed := errors.AsType[*fs.PathError](err); !failed || !strings.Contains(err.Error(), c.failure) {
					t.Errorf("got %q and the error %v, want one with %q", got, err, c.failure)
				}
				return
			}
			if err != nil || string(got) != text {
				t.Errorf("got %q and the error %v", got, err)
			}
			part := make([]byte, 4)
			if _, err := content.ReadAt(part, 8); err != nil || string(part) != text[8:12] {
				t.Errorf("a part is %q, with the error %v", part, err)
			}
		})
	}
}
