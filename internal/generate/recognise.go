package generate

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"jgload/internal/smallfile"
)

// How the credit model's lists begin, whatever the options. The first vertex always has the same phoneNum.
var (
	firstVertex = `^(1|usr_[0-9a-f]{16}|[0-9a-f]{16}@example\.com|terminal-[0-9a-f]{16}|[0-9a-f-]{36}),(` +
		strings.Join(vertexLabels[:], "|") + `)`
	firstPoint = regexp.MustCompile(firstVertex + `(,` + SharedValue + `|(,\w+){8},13000007919,\d{9})?\n`)
	firstEdges = regexp.MustCompile(firstVertex + `( ?\n| \S+?:(` + strings.Join(edgeLabels[:], "|") + `)[,\n])`)
)

// recognise is findEarlier for a folder with no receipt, as the first release wrote it. It goes by what the files hold.
func recognise(dir string) (paths []string, err error) {
	var others []string
	judge := func(path string, isGenerated bool) {
		if isGenerated {
			paths = append(paths, path)
		} else if exists(path) {
			others = append(others, path)
		}
	}
	plain, packed := creditNames.in(dir, ""), creditNames.in(dir, ".gz")
	judge(plain.Points, begins(plain.Points, firstPoint))
	judge(packed.Points, begins(packed.Points, firstPoint))
	hasPoints := len(paths) > 0
	judge(plain.Edges, begins(plain.Edges, firstEdges))
	judge(packed.Edges, begins(packed.Edges, firstEdges))
	judge(plain.Schema, isCreditSchema(plain.Schema))
	switch {
	case !hasPoints && len(paths) < 2:
		return nil, nil // a user's own may be like the example's
	case len(others) > 0:
		return nil, refuse(others[0])
	}
	return paths, nil
}

// begins reports whether the text of a file, or of a folder of parts, matches. An interrupted run may have left none.
func begins(path string, first *regexp.Regexp) bool {
	parts, _, err := partsOf(path)
	if err != nil {
		return false
	}
	for _, part := range parts {
		head, err := headOf(part)
		if err != nil {
			return false
		}
		if len(head) > 0 {
			return first.Match(head)
		}
	}
	return true
}

// headOf returns enough of a file's text to hold a point.
func headOf(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var text io.Reader = file
	if filepath.Ext(path) == ".gz" {
		text, err = gzip.NewReader(file)
	}
	if err == io.EOF {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(text, 512))
}

func isCreditSchema(path string) bool {
	text, err := smallfile.Read(path, maxSmallFile, fs.ErrInvalid)
	return err == nil && slices.ContainsFunc([]Shape{Credit, Narrow, Shared}, func(shape Shape) bool {
		integers := Graph{opt: Options{Shape: shape, Keys: IntegerKeys}}
		texts := Graph{opt: Options{Shape: shape, Keys: StringKeys}}
		return bytes.Equal(text, integers.schemaFile()) || bytes.Equal(text, texts.schemaFile())
	})
}
