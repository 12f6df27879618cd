package results

import "regexp"

var (
	plainNumber = regexp.MustCompile(`^[+-]?(Infinity|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)$`)
	// Spreadsheets may trim a field first, and some take the full-width signs too.
	formulaStart = regexp.MustCompile(`^[\s\pZ\pC]*[=+\-@＝＋－＠]`)
	// One that splits at semicolons or tabs ignores our quotes, and so starts cells within a field. There, a sign other
	// than = is mostly prose, and counts only before a call or a reference to another program.
	formulaWithin = regexp.MustCompile(`([;\t\r\n][ "]*)([=＝]|[+\-@＋－＠][^;\t\r\n]*?(?:\w\(|\|))`)
)

// defuseFormulas puts an apostrophe before whatever a spreadsheet would compute, which it then shows as text.
func defuseFormulas(field string) string {
	if plainNumber.MatchString(field) {
		return field
	}
	field = formulaWithin.ReplaceAllString(field, "$1'$2")
	if formulaStart.MatchString(field) {
		return "'" + field
	}
	return field
}
