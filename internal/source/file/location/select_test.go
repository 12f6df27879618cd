package location

import (
	"errors"
	"maps"
	"os"
	"slices"
	"testing"

	"jgload/parsers"
)

func TestAnUnfinishedWriteIsRefused(t *testing.T) {
	files := map[string]string{}
	for _, path := range []string{
		"spark/part-0", "spark/k=1/part-0", "spark/_temporary/0/_temporary/attempt_1/part-1", "deep/a/part-0", "deep/b/_temporary/0/part-0",
		"dynamic/part-0", "dynamic/.spark-staging-7f/k=1/part-1", "put/a", "put/b._COPYING_", "flink/part-0", "flink/.part-1.inprogress.9c",
		"bricks/part-0", "bricks/_started_1", "bricks/_committed_1", "bricks/_started_2",
		"done/part-0", "done/_temporary/0/.part-0.crc", "done/_started_1", "done/_committed_1", "done/.old/_temporary/part-0",
	} {
		files[path] = "text"
	}
	archive := zipped(t, "", nil, slices.Collect(maps.Keys(files))...)
	t.Chdir(t.TempDir())
	writeFiles(t, files)
	writeFiles(t, map[string]string{"all.zip": archive})
	if err := os.MkdirAll("done/_temporary/1/empty", 0o700); err != nil {
		t.Fatal(err)
	}
	files["done/_temporary/1/empty/"] = ""
	serveS3(t, files)
	for path, want := range map[string]string{
		"spark": "spark/_temporary", "spark/*": "spark/_temporary", "spark/part-*": "spark/_temporary", "spark/k=*/part-*": "spark/_temporary",
		"deep": "deep/b/_temporary", "deep/*/part-*": "deep/b/_temporary", "dynamic": "dynamic/.spark-staging-7f",
		"put": "put/b._COPYING_", "put/*": "put/b._COPYING_", "flink": "flink/.part-1.inprogress.9c", "bricks": "bricks/_started_2",
		"spark/part-0": "", "deep/a": "", "flink/part-*": "", "done": "", "done/*": "", "done/part-*": "",
	} {
		for _, root := range []string{"", "s3://data/", "all.zip/"} {
			_, err := new(Finder).Find(t.Context(), root+path)
			refusal, isRefused := errors.AsType[*parsers.Error](err)
			if want == "" && err != nil || want != "" && (!isRefused || refusal.File != root+want) {
				t.Errorf("%s: got the error %v, want one about %q", root+path, err, want)
			}
		}
	}
}
