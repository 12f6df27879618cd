package query

import (
	"bytes"
	"context"
	"io"
	"unicode/utf8"

	"jgload/internal/cli/exit"
)

const (
	maxScriptSize = 8 << 20
	byteOrderMark = "\ufeff"
)

// ReadScript reads the text of a query, and refuses what cannot be one.
func ReadScript(ctx context.Context, source io.Reader) (string, error) {
	text, err := readUntilDone(ctx, io.LimitReader(source, int64(len(byteOrderMark)+maxScriptSize+1)))
	text = bytes.TrimPrefix(text, []byte(byteOrderMark))
	switch {
	case err != nil:
		return "", exit.Usagef("reading the query: %w", err)
	case len(text) > maxScriptSize:
		return "", exit.Usagef("the query is larger than 8 MiB: data goes in with jgload load")
	case !utf8.Valid(text):
		return "", exit.Usagef("the query is not UTF-8 text")
	case len(bytes.TrimSpace(text)) == 0:
		return "", exit.Usagef("the query is empty: try jgload query 'g.V().limit(3).elementMap()'")
	}
	return string(text), nil
}

// readUntilDone gives up at Ctrl-C, which a read of standard input would sit out.
func readUntilDone(ctx context.Context, source io.Reader) ([]byte, error) {
	var text bytes.Buffer
	done := make(chan error, 1)
	go func() {
		_, err := text.ReadFrom(source)
		done <- err
	}()
	select {
	case err := <-done:
		return text.Bytes(), err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
