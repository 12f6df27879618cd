// Package terminal tells a terminal from a pipe, and keeps the user's data from acting on one.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// Is reports whether a reader or a writer is a terminal.
func Is(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Width returns the number of columns of a terminal, and 0 for any other writer.
func Width(w io.Writer) int {
	if !Is(w) {
		return 0
	}
	width, _, _ := term.GetSize(int(w.(*os.File).Fd()))
	return width
}

// isControl reports a character that a terminal would obey rather than show.
func isControl(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Quote keeps a text on one line, by quoting it if it holds a control character.
func Quote(text string) string {
	if strings.ContainsFunc(text, isControl) {
		return strconv.Quote(text)
	}
	return text
}

// Escape keeps a text's lines and tabs, and writes other control characters as JSON does.
func Escape(text string) string {
	if !strings.ContainsFunc(text, isControl) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if isControl(r) && r != '\n' && r != '\t' {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// Printf is Fprintf for text that may quote the user's data or file names.
func Printf(w io.Writer, format string, args ...any) error {
	_, err := io.WriteString(w, Escape(fmt.Sprintf(format, args...)))
	return err
}

// Notices returns a function that writes each of its texts to w, escaped and on a line of its own.
func Notices(w io.Writer) func(string) {
	return func(notice string) { Printf(w, "%s\n", notice) }
}
