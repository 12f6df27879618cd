package figures

import (
	"strconv"
	"strings"

	"jgload/internal/janus"
	"jgload/schema"
)

// ValueText shows a bare value as the input had it. It is quoted only if it is cut short, or some of it would not show.
func ValueText(t schema.Type, bare []byte) string {
	const shown = 200
	quoted := janus.TextUpTo(shown, t, bare)
	text, err := strconv.Unquote(quoted)
	isHidden := func(r rune) bool { return !strconv.IsPrint(r) }
	if err != nil || text == "" || text != strings.TrimSpace(text) || strings.ContainsFunc(text, isHidden) {
		return quoted
	}
	return text
}
