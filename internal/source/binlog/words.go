package binlog

import (
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
)

// sqlMode is a session's, of which two bits change how its statements are split.
type sqlMode uint64

const (
	ansiQuotes         sqlMode = 1 << 2
	noBackslashEscapes sqlMode = 1 << 20
)

// modeOf reads the status variables of a query event. Both servers begin them with the flags, if any, and then the mode.
func modeOf(status []byte) sqlMode {
	const flagsCode, flagsSize, modeCode, modeSize = 0, 4, 1, 8
	if len(status) > flagsSize && status[0] == flagsCode {
		status = status[1+flagsSize:]
	}
	if len(status) > modeSize && status[0] == modeCode {
		return sqlMode(binary.LittleEndian.Uint64(status[1:]))
	}
	return 0
}

// maxWords bounds the memory for a statement. A table with the most columns has far fewer.
const maxWords = 200_000

// unquoted matches a comment, the start of one that the server runs, a word, or a sign.
var unquoted = regexp.MustCompile(`(?s)^(?:/\*M?!\d*|/\*.*?\*/|\*/|(?:--\s|#)[^\n]*|[\w$\x{80}-\x{10ffff}]+|.)`)

type wordKind int

const (
	bare wordKind = iota
	quotedName
	literal
)

type word struct {
	text string
	kind wordKind
}

func (w word) is(keywords ...string) bool {
	return w.kind == bare && slices.Contains(keywords, strings.ToUpper(w.text))
}

// words is a statement, or a part of one.
type words []word

// splitWords leaves out the comments, and MariaDB's SET STATEMENT ... FOR. It ends after maxWords.
func splitWords(statement string, mode sqlMode) (list words) {
	for len(list) < maxWords {
		statement = strings.TrimLeft(statement, " \t\r\n\v\f")
		if statement == "" {
			break
		}
		if strings.ContainsRune("`'\"", rune(statement[0])) {
			var quoted word
			quoted, statement = cutQuoted(statement, mode)
			list = append(list, quoted)
			continue
		}
		text := unquoted.FindString(statement)
		statement = statement[len(text):]
		switch {
		case strings.HasPrefix(text, "/*") || text == "*/" || strings.HasPrefix(text, "--") || text[0] == '#':
		case strings.EqualFold(text, "FOR") && list.startWith("SET", "STATEMENT"):
			list = nil
		default:
			list = append(list, word{text: text})
		}
	}
	return list
}

func cutQuoted(statement string, mode sqlMode) (_ word, rest string) {
	quote, kind := statement[:1], literal
	if quote == "`" || quote == `"` && mode&ansiQuotes != 0 {
		kind = quotedName
	}
	hasEscapes := kind == literal && mode&noBackslashEscapes == 0
	for i := 1; i < len(statement); i++ {
		switch {
		case hasEscapes && statement[i] == '\\', strings.HasPrefix(statement[i:], quote+quote):
			i++
		case statement[i] == quote[0]:
			return word{strings.ReplaceAll(statement[1:i], quote+quote, quote), kind}, statement[i+1:]
		}
	}
	return word{statement[1:], kind}, ""
}

// at returns an empty word past the end.
func (list words) at(i int) word {
	if i < 0 || i >= len(list) {
		return word{}
	}
	return list[i]
}

func (list words) from(i int) words { return list[min(i, len(list)):] }

func (list words) startWith(keywords ...string) bool {
	for i, keyword := range keywords {
		if !list.at(i).is(keyword) {
			return false
		}
	}
	return true
}

// find returns where some keywords first follow each other, or -1.
func (list words) find(keywords ...string) int {
	for i := range list {
		if list[i:].startWith(keywords...) {
			return i
		}
	}
	return -1
}

func (list words) have(keywords ...string) bool { return list.find(keywords...) >= 0 }

// skip passes over any of the keywords.
func (list words) skip(keywords ...string) words {
	for list.at(0).is(keywords...) {
		list = list[1:]
	}
	return list
}

// clauses splits at the commas that are outside all brackets.
func (list words) clauses() (parts []words) {
	depth, start := 0, 0
	for i, w := range list {
		switch {
		case w.is("("):
			depth++
		case w.is(")"):
			depth--
		case w.is(",") && depth == 0:
			parts = append(parts, list[start:i])
			start = i + 1
		}
	}
	return append(parts, list[start:])
}

// cutBracket splits words that begin with a bracket into what it holds and what follows it.
func (list words) cutBracket() (inside, rest words) {
	depth := 0
	for i, w := range list {
		if w.is("(") {
			depth++
		} else if w.is(")") {
			depth--
		}
		if depth <= 0 {
			return list[min(1, i):i], list[i+1:]
		}
	}
	return list.from(1), nil
}

// tableName is a table's name as a statement has it.
type tableName struct{ database, name string }

// cutTableName reads NAME or DATABASE.NAME.
func (list words) cutTableName(database string) (_ tableName, rest words) {
	if list.at(1).is(".") {
		return tableName{list.at(0).text, list.at(2).text}, list.from(3)
	}
	return tableName{database, list.at(0).text}, list.from(1)
}
