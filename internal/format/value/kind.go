package value

import (
	"bytes"
	"regexp"
	"strconv"

	"jgload/schema"
)

// Kinds is a set of the kinds of value that a column has. Its type follows from that.
type Kinds uint16

// The kinds of value.
const (
	Truth        Kinds = 1 << iota // true or false
	Whole                          // a Long that a Double holds too
	BigWhole                       // a Long that a Double would round
	Fraction                       // a Double
	NumberOrWord                   // a Double if it stands among numbers, and else a word or a code: NaN, inf or 12E3
	WholeOrTime                    // a Date if no other number stands beside it: 20240131, with the pattern yyyyMMdd
	Time                           // a Date
	FineTime                       // an Instant
	NullWord                       // text, unless --null names it
	CommaNumber                    // text, unless --decimal-comma is set
	OtherDate                      // text, unless --date-format has its form
	Text

	// TooWide is a value that only the Widest type of its declared one holds.
	TooWide
)

// Sets of kinds.
const (
	wholes = Whole | WholeOrTime
	dates  = Time | WholeOrTime
	Texts  = Text | NullWord | CommaNumber | OtherDate
)

// Within reports whether there is some kind, and none beyond the given ones.
func (k Kinds) Within(allowed Kinds) bool { return k != 0 && k&^allowed == 0 }

// Type returns the narrowest that holds all the values with nothing lost, or Untyped if there are none.
func (k Kinds) Type() schema.Type {
	switch {
	case k == 0:
		return schema.Untyped
	case k == Truth:
		return schema.Boolean
	case k.Within(dates):
		return schema.Date
	case k.Within(dates | FineTime):
		return schema.Instant
	case k.Within(wholes | BigWhole):
		return schema.Long
	case k.Within(wholes|Fraction|NumberOrWord) && k != NumberOrWord:
		return schema.Double
	}
	return schema.String
}

// Widest returns the type that holds most of the values that are written like those of t.
func Widest(t schema.Type) schema.Type {
	switch {
	case IsInteger(t):
		return schema.Long
	case t == schema.Float:
		return schema.Double
	case t == schema.Date:
		return schema.Instant
	}
	return t
}

// KindOf returns the kind of a value, or none if the text is no value.
func (p *Parser) KindOf(text []byte) Kinds {
	text = TrimSpace(text)
	n, isNumber := readNumeral(text, p.decimalMark())
	switch {
	case len(text) == 0 || p.IsNull(text):
		return 0
	case isNumber && p.dates.layout != "":
		return p.kindOfNumberOrTime(&n, text)
	case isNumber:
		return p.kindOfNumber(&n, text)
	case IsAnyOf(text, "true", "false"):
		return Truth
	}
	if _, ok := parseNonFinite(text); ok {
		return NumberOrWord
	}
	if kind := p.kindOfTime(text); kind != 0 {
		return kind
	}
	return p.kindOfText(text)
}

func (p *Parser) kindOfNumber(n *numeral, text []byte) Kinds {
	const longestNumber = 400 // a Double's 309 digits, and a fraction
	switch {
	case IsPadded(text) || n.size() > longestNumber:
		return Text
	case n.isWhole():
		return kindOfWhole(n, text)
	case n.size() <= doubleDigits && n.exponent == nil:
		return Fraction
	}
	x, err := p.parseFloat(text, schema.Double)
	switch {
	case err != nil || !n.isKeptByDouble(x):
		return Text
	case !n.hasMark && IsDigit(n.exponent[0]) && !p.OwnNumbers:
		return NumberOrWord
	}
	return Fraction
}

// kindOfNumberOrTime is for a job whose --date-format may be a pattern of digits alone.
func (p *Parser) kindOfNumberOrTime(n *numeral, text []byte) Kinds {
	kind := p.kindOfNumber(n, text)
	switch {
	case !n.isWhole() || n.size() != len(p.dates.layout) || p.kindOfTime(text) == 0:
		return kind
	case kind == Whole:
		return WholeOrTime
	}
	return Time
}

func kindOfWhole(n *numeral, text []byte) Kinds {
	if n.size() <= doubleDigits {
		return Whole
	}
	whole, err := strconv.ParseInt(Borrow(text), 10, 64)
	switch x := float64(whole); {
	case err != nil:
		return Text
	case x < 1<<63 && int64(x) == whole:
		return Whole
	}
	return BigWhole
}

// kindOfTime is stricter than ParseTime, which takes 2024-1-2 too: that could as well be the number of a part.
func (p *Parser) kindOfTime(text []byte) Kinds {
	const dateSize = len("2024-01-31")
	looksISO := len(text) >= dateSize && text[4] == text[7] && !IsDigit(text[4]) && IsDigit(text[9])
	if !looksISO && p.dates.layout == "" {
		return 0
	}
	at, ok := p.readTime(text)
	switch {
	case !ok:
		return 0
	case hasFineDigits(at):
		return FineTime
	}
	return Time
}

var (
	commaNumber = regexp.MustCompile(`^-?\d[\d.]*,\d+$`)
	otherDate   = regexp.MustCompile(`^\d\d?[-/. ](\d\d?|[A-Za-z]{3})[-/. ]\d\d(\d\d)?($|[ T,])`)
)

func (p *Parser) kindOfText(text []byte) Kinds {
	switch {
	case isNullWord(text):
		return NullWord
	case !IsDigit(text[len(text)-1]) && !IsDigit(text[0]):
		return Text
	case !p.OwnNumbers && !p.DecimalComma && bytes.IndexByte(text, ',') >= 0 && commaNumber.Match(text):
		return CommaNumber
	case otherDate.Match(text):
		return OtherDate
	}
	return Text
}

// isNullWord reports whether text is a usual way to write that there is no value.
func isNullWord(text []byte) bool {
	return IsAnyOf(text, "null", `\N`, "NA", "N/A", "#N/A", "<NA>", "none", "nil", "NaN", "NaT", "-", "?")
}
