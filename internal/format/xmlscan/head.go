package xmlscan

import (
	"bytes"
	"context"
	"regexp"

	"jgload/internal/format"
	"jgload/internal/format/value"
)

// Root returns the name of the first element in a file's head, without its prefix.
func Root(h *format.Head) string {
	if !h.StartsWith("<") {
		return ""
	}
	for text := h.Text[h.Start.Offset:]; ; {
		token, size := measure(text)
		if token == startTag {
			name, _ := cutName(text[1:])
			name, _, _ = bytes.Cut(name, []byte(">"))
			return string(name[bytes.IndexByte(name, ':')+1:])
		}
		if size == 0 {
			return ""
		}
		text = text[size:]
	}
}

var declaredEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']*)`)

// FindBody gives the file the encoding that it names, unless the options or its head show that it has another.
func FindBody(ctx context.Context, src *format.Source) (format.Body, error) {
	h, err := src.ReadHead(ctx, format.HeadOptions{})
	if err != nil {
		return format.Body{}, err
	}
	body := h.Body
	m := declaredEncoding.FindSubmatch(h.Text[h.Start.Offset:])
	// A file that was saved again as UTF-8 may still claim UTF-16, in which it could not have been read so far.
	if m == nil || h.Transcoded || src.Options.Encoding != "" || value.IsAnyOf(m[1], "utf-16") {
		return body, nil
	}
	body.Encoding, err = format.LookupEncoding(string(m[1]))
	if err != nil {
		return body, h.Errorf(h.Start.Line, "the encoding %q is unknown; name the file's with --encoding", m[1])
	}
	return body, nil
}
