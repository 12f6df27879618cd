package file_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"jgload/internal/format/formattest"
	"jgload/parsers"
	"jgload/schema"
)

// These have ^ as the delimiter and ` as the quote. Their ° and ： start with the same bytes as the wide marks do.
var markedFiles = []struct {
	format parsers.Format
	text   string
}{
	{parsers.Neo4jNodes, ":ID^name^n:int\n1^5°：^7\n2^`a^b``c\nd`^8\n^^\n3^x`y^bad\n4^`x`y^1\n5^a^1^more\n`6`^``^\n"},
	{parsers.SelfDescribing, "~id^~label^name\r\n1^a^ `x^` \r\n2^b^°\r\n3\r\n"},
	{parsers.SelfDescribing, "Title^^\n`id`^`a^b`^n\n1^x^2\n2^`y\n"},
	{parsers.SelfDescribing, "source^target\n1^2\n°^：\n"},
	{parsers.Points, "id^label^a\n1^P^°\n2^P^`^`\n"},
	{parsers.VertexList, "1\n°\n"},
	{parsers.EdgeList, "1^2\n12345678^3\n°^`a^b`\n4\n"},
	{parsers.Adjacency, "1^P 2:a^3:b^^44444444444:c^5:°\n2^P\n^P 1:a\n"},
	{parsers.Adjacency, "1^2^3 4^55555555555^6\n°：^1^°^ 2 # note\n"},
}

// checkWideMarks compares what a file gives with ASCII marks, and with wide ones in their place.
// None is a letter, since the rules for short rows tell letters from signs.
func checkWideMarks(t *testing.T, as parsers.Format, text string) (records int) {
	for _, marks := range [][2]string{{"¿", "¤"}, {"；", "`"}, {"^", "“"}, {"🙂", "§"}} {
		widen := strings.NewReplacer("^", marks[0], "`", marks[1]).Replace
		for _, keyType := range []schema.Type{schema.String, schema.Long} {
			narrow := formattest.Read(t, formattest.WriteFile(t, text), as, keyType, parsers.Options{Delimiter: "^", Quote: "`"})
			records += len(narrow.Records)
			want := widen(fmt.Sprintf("%q", narrow))
			path := formattest.WriteFile(t, widen(text))
			for _, size := range []int{0, 1, 7} {
				wide := formattest.Read(t, path, as, keyType, parsers.Options{Delimiter: marks[0], Quote: marks[1], ChunkSize: size})
				if got := fmt.Sprintf("%q", wide); got != want {
					t.Fatalf("%q in chunks of %d:\n got %s\nwant %s", widen(text), size, got, want)
				}
			}
		}
	}
	return records
}

func TestWideMarksWorkAsASCIIOnesDo(t *testing.T) {
	for _, file := range markedFiles {
		if checkWideMarks(t, file.format, file.text) == 0 {
			t.Errorf("%q gave no record", file.text)
		}
	}
}

func TestSpellingsOfAMark(t *testing.T) {
	var cases []formattest.Case
	for _, spelling := range []string{"¿", "U+00BF", "u+bf", `\u00BF`, `\191`} {
		opt := parsers.Options{Delimiter: spelling}
		cases = append(cases, formattest.Case{Name: spelling, Input: "a,b¿c\n", Opt: opt, Want: []string{`1 "a,b"/ -> "c"/`}})
	}
	for _, spelling := range []string{"¿¿", "\xbf", "U+D800", "U+110000", "U+FFFD", "U+FEFF", "U+", "x"} {
		cases = append(cases, formattest.Case{Name: spelling, Opt: parsers.Options{Delimiter: spelling}, Err: "usage: --delimiter…"})
	}
	formattest.RunCases(t, parsers.EdgeList, append(cases,
		formattest.Case{
			Name: "in another encoding", Input: "a\xa7b\n", Opt: parsers.Options{Delimiter: "§", Encoding: "windows-1252"},
			Want: []string{`1 "a"/ -> "b"/`},
		},
		formattest.Case{
			Name: "before a dict", Input: "a§b§{'w': '§'}\n", Opt: parsers.Options{Delimiter: "§"}, Want: []string{`1 "a"/ -> "b"/ w="§"`},
		},
	))
}

// FuzzWideMarks keeps to short texts, as a message shortens a long one by its bytes.
func FuzzWideMarks(f *testing.F) {
	f.Add("1^`a^``\n`^°\n")
	f.Fuzz(func(t *testing.T, rows string) {
		if len(rows) <= 20 && utf8.ValidString(rows) && !strings.ContainsAny(rows, "¿¤；“🙂§") {
			checkWideMarks(t, parsers.Neo4jNodes, ":ID^a^b\n"+rows)
		}
	})
}
