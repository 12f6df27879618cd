package value_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"jgload/internal/format/value"
	"jgload/internal/janus"
	"jgload/parsers"
	"jgload/schema"
)

func typeOf(t testing.TB, opt parsers.Options, texts ...string) schema.Type {
	n, err := value.NewNotation(opt)
	if err != nil {
		t.Fatal(err)
	}
	p := value.Parser{Notation: n}
	var kinds value.Kinds
	for _, text := range texts {
		kinds |= p.KindOf([]byte(text))
	}
	return kinds.Type()
}

func TestTypesOfColumns(t *testing.T) {
	for want, columns := range map[schema.Type][]string{
		schema.Untyped: {"", "| "},
		schema.Boolean: {"true|False|TRUE|"},
		schema.Long:    {"9|31|-4|0", "0|1", "9223372036854775807|-9223372036854775808", " 7 "},
		schema.Double: {"1|2.5", "4.0", "2.50|.5|5.", "1e-05", "1.0E10", "1e3|2", "1|inf|-inf|NaN", "9007199254740992|0.5",
			"0.30000000000000004", "0.10000000000000001", "1.000000000000000056e-01", "5e-324|1.7976931348623157e+308"},
		schema.Date:    {"2024-01-31|2024/02/29 08:30|2024-01-31T08:30:15.250+02:00"},
		schema.Instant: {"2024-01-31|2024-01-31 08:30:15.000001"},
		schema.String: {"007|1", "+49301234", "-01", "00.5", "1234567890123456789012345", "9007199254740993|0.5", "3.14159265358979323846",
			"1700000000.123456789", "1e999|1", "1e-999|1", "12E3|45E6", "Nan", "yes|no", "NO", "t|f", "true|1", "1|NA", "1,5", "0x10", "1_000",
			"2024-01-31|5", "2024-02-30", "2024-1-2", "31/01/2024", "2024-01-31T08:30:15.1234567891", "08:30", "1.2.3", "-", "."},
	} {
		for _, column := range columns {
			if got := typeOf(t, parsers.Options{}, strings.Split(column, "|")...); got != want {
				t.Errorf("%s: got %s, want %s", column, got, want)
			}
		}
	}
}

func TestOptionsBearOnTypes(t *testing.T) {
	for _, c := range []struct {
		opt    parsers.Options
		column string
		want   schema.Type
	}{
		{parsers.Options{Null: []string{"NA"}}, "1|NA", schema.Long},
		{parsers.Options{DecimalComma: true}, "1,5|2|0,30000000000000004", schema.Double},
		{parsers.Options{DecimalComma: true}, "1.5", schema.String},
		{parsers.Options{DateFormat: "dd/MM/yyyy"}, "31/01/2024|2024-02-01", schema.Date},
		{parsers.Options{DateFormat: "epoch-seconds"}, "31", schema.Long},
		{parsers.Options{DateFormat: "yyyyMMdd"}, "20240131|2024-02-01", schema.Date},
		{parsers.Options{DateFormat: "yyyyMMdd"}, "20240131|20240132", schema.Long},
		{parsers.Options{DateFormat: "yyyyMMdd"}, "20240131|0.5", schema.Double},
		{parsers.Options{DateFormat: "ddMMyyyy"}, "01022024|31012024", schema.Date},
	} {
		if got := typeOf(t, c.opt, strings.Split(c.column, "|")...); got != c.want {
			t.Errorf("%s with %+v: got %s, want %s", c.column, c.opt, got, c.want)
		}
	}
}

func TestEachPrintedDoubleIsADouble(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		x := math.Float64frombits(random.Uint64())
		for _, precision := range []int{-1, 16, 18} {
			text := strconv.FormatFloat(x, 'e', precision, 64)
			if got := typeOf(t, parsers.Options{}, text, "1"); got != schema.Double {
				t.Fatalf("%s: got %s", text, got)
			}
		}
	}
}

// A value parses as the type that is found for it, and a number keeps its digits.
func FuzzKind(f *testing.F) {
	for _, seed := range []string{"31", "-0.5e+3", "9007199254740993", "0.30000000000000004", "TRUE", "2024-01-02 03:04:05.6789", "1,5"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.Trim(text, " \t")
		typ := typeOf(t, parsers.Options{}, text)
		if typ <= schema.String {
			return
		}
		n, _ := value.NewNotation(parsers.Options{})
		p := value.Parser{Notation: n}
		var v janus.Value
		if err := p.ParseValue(&v, typ, []byte(text)); err != nil {
			t.Fatalf("%q is a %s, but: %v", text, typ, err)
		}
		if typ == schema.Long && strconv.FormatInt(v.Int, 10) != text && text != "-0" {
			t.Errorf("%q became %d", text, v.Int)
		}
		if typ != schema.Double || math.Abs(v.Float) < 1e-300 {
			return
		}
		written, _ := new(big.Rat).SetString(text)
		mantissa, _, _ := strings.Cut(strings.ToLower(text), "e")
		digits := len(strings.Trim(strings.NewReplacer(".", "", "-", "").Replace(mantissa), "0"))
		for _, precision := range []int{-1, digits - 1} {
			if printed, _ := new(big.Rat).SetString(strconv.FormatFloat(v.Float, 'e', precision, 64)); printed.Cmp(written) == 0 {
				return
			}
		}
		t.Errorf("%q became %v", text, v.Float)
	})
}
