package report

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// cellWidth is that of a character in the diagram's monospaced font.
const cellWidth = 7.2

// text is a line in a drawing, which cannot wrap. The browser is told its width, so it fits whatever the reader's fonts.
type text struct {
	Text        string
	X, Y, Width float64
}

// fit cuts the middle out of a name that is too wide, since names that start alike often differ at their end.
func fit(name string, room float64) text {
	runes := []rune(strings.Join(strings.Fields(name), " "))
	if limit := int(room / cellWidth); cells(runes) > limit {
		head, tail := 0, len(runes)
		for cells(runes[:head+1]) <= limit*2/3 {
			head++
		}
		for cells(runes[:head])+1+cells(runes[tail-1:]) <= limit {
			tail--
		}
		runes = []rune(string(runes[:head]) + "…" + string(runes[tail:]))
	}
	return text{Text: string(runes), Width: round(float64(cells(runes)) * cellWidth)}
}

func cells(runes []rune) (n int) {
	for _, r := range runes {
		kind := width.LookupRune(r).Kind()
		switch {
		case unicode.In(r, unicode.Mn, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}
