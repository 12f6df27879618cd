package value_test

import (
	"strconv"
	"strings"
	"testing"

	"jgload/internal/format/formattest"
	"jgload/internal/format/value"
	"jgload/internal/janus"
	"jgload/parsers"
	"jgload/schema"
)

func parseText(t testing.TB, typ schema.Type, text string, opt parsers.Options) string {
	t.Helper()
	n, err := value.NewNotation(opt)
	if err != nil {
		t.Fatal(err)
	}
	p := value.Parser{Notation: n}
	var v janus.Value
	if err := p.ParseValue(&v, typ, []byte(text)); err != nil {
		return err.Error()
	}
	return formattest.FormatValue(v)
}

func TestValues(t *testing.T) {
	type values = map[string]string
	for _, c := range []struct {
		typ  schema.Type
		opt  parsers.Options
		good values
		bad  []string
	}{
		{schema.Character, parsers.Options{}, values{"a": "97", "€": "8364"}, []string{"", "ab", "😀"}},
		{schema.Boolean, parsers.Options{}, values{"TRUE": "1", "f": "0", "Yes": "1", "0": "0"}, []string{"2", "truth"}},
		{schema.Byte, parsers.Options{}, values{"-128": "-128", "+127": "127", "010": "10", "4.0": "4", "-4.00": "-4", "1e+02": "100"},
			[]string{"128", "-129", "0x1", "1_0", "1.5", "1.000", "1e-1", "1e3", ".0", "-", ""}},
		{schema.Short, parsers.Options{}, values{"32767": "32767"}, []string{"32768"}},
		{schema.Long, parsers.Options{}, values{"-9223372036854775808": "-9223372036854775808", "123456789012345678": "123456789012345678"},
			[]string{"9223372036854775808", "18446744073709551615", "1.23457E+11"}},
		{schema.Float, parsers.Options{}, values{"0.1": "0.10000000149011612", "0.10000000149011612": "0.10000000149011612", "3.1415927": "3.1415927410125732"},
			[]string{"1e39", "1e-50", "16777217", "1234567.89", "59.913868123"}},
		{schema.Float, parsers.Options{Lossy: true}, values{"16777217": "1.6777216e+07"}, []string{"1e39"}},
		{schema.Date, parsers.Options{Lossy: true}, values{"2024-01-02T03:04:05.1239Z": "2024-01-02T03:04:05.123Z"}, nil},
		{schema.Double, parsers.Options{}, values{"-1.5E3": "-1500", ".5": "0.5", "0e9": "0", "NaN": "NaN", "-Infinity": "-Inf", "+Infinity": "+Inf",
			"inf": "+Inf", "-INF": "-Inf", "nan": "NaN", "3.14159265358979323846": "3.141592653589793"},
			[]string{"9007199254740993", "1e", "-", ".", "0x1p4", "1_0", "1e999", "1,5", "1.2.3", "e"}},
		{schema.Double, parsers.Options{DecimalComma: true}, values{"1,5": "1.5", "2": "2"}, []string{"1.234", "1.234,5", "1,2,3"}},
		{schema.UUID, parsers.Options{}, values{"123E4567-e89b-12d3-a456-426614174000": "123e4567e89b12d3a456426614174000"}, []string{"123e4567-e89b-12d3-a456-42661417400g", "1-2-3-4-5"}},
		{schema.Geoshape, parsers.Options{}, values{"POINT(13.4 52.5)": "lat 52.5 lon 13.4", "point ( -180  -90 )": "lat -90 lon -180"},
			[]string{"POINT(0 91)", "POINT(181 0)", "POINT(1 2 3)", "POINT(1 2", "POINT(NaN 0)", "1 2"}},
		{schema.Date, parsers.Options{}, values{
			"2024-02-29": "2024-02-29T00:00:00Z", "2024/2/3 4:05": "2024-02-03T04:05:00Z", "2024-01-02T03:04:05.1230Z": "2024-01-02T03:04:05.123Z",
			"2024-01-02 03:04:05+0000": "2024-01-02T03:04:05Z", "2024-01-02T03:04:05-05:30": "2024-01-02T08:34:05Z", "2024-01-02 03:04:05 UTC": "2024-01-02T03:04:05Z",
			"2024-01-02 00:00+02": "2024-01-01T22:00:00Z", "1969-12-31T23:59:59.5": "1969-12-31T23:59:59.5Z",
		}, []string{"2024-01-02T03:04:05.1239Z", "2023-02-29", "2024-13-01", "2024-00-10", "2024-01-00", "01/02/2024", "1700000000", "20240102", "2024-01-02T24:00", "2024-01-02T03", "2024-01-02 03:04 EST"}},
		{schema.Instant, parsers.Options{}, values{"1969-12-31T23:59:59.000000001Z": "1969-12-31T23:59:59.000000001Z"}, []string{"2024-01-02T03:04:05."}},
		{schema.Date, parsers.Options{}, values{"+10000-02-29T01:02:03.4Z": "10000-02-29T01:02:03.4Z", "-0001-12-31T00:00Z": "-0001-12-31T00:00:00Z"},
			[]string{"+10100-02-29T00:00Z", "+10000-01-01", "+292278994-08-17T07:12:55.808Z"}},
		{schema.Instant, parsers.Options{}, nil, []string{"+1000000001-01-01T00:00Z"}},
		{schema.Date, parsers.Options{TimeZone: "Europe/Berlin"}, values{"2024-07-01": "2024-06-30T22:00:00Z", "2024-01-01T00:00": "2023-12-31T23:00:00Z", "2024-07-01T00:00Z": "2024-07-01T00:00:00Z",
			"2024-10-27T02:30": "2024-10-27T00:30:00Z", "2024-03-31T02:30": "2024-03-31T01:30:00Z", "2024-03-31T03:30": "2024-03-31T01:30:00Z"}, nil},
		{schema.Date, parsers.Options{DateFormat: "dd/MM/yyyy", TimeZone: "+01:00"}, values{"1/02/2024": "2024-01-31T23:00:00Z", "2024-02-01": "2024-01-31T23:00:00Z"}, []string{"02/13/2024"}},
		{schema.Date, parsers.Options{DateFormat: "MMM d, yyyy h:mm a"}, values{"Feb 3, 1993 4:05 PM": "1993-02-03T16:05:00Z"}, nil},
		{schema.Date, parsers.Options{DateFormat: "yyyyMMdd'T'HHmmss.SSSXXX"}, values{"20240102T030405.678+01:00": "2024-01-02T02:04:05.678Z"}, nil},
		{schema.Date, parsers.Options{DateFormat: "yyyy-dd-MM"}, values{"2024-01-02": "2024-02-01T00:00:00Z"}, []string{"2024-01-13"}},
		{schema.Date, parsers.Options{DateFormat: "epoch-seconds"}, values{"86400": "1970-01-02T00:00:00Z", "-0.25": "1969-12-31T23:59:59.75Z"}, []string{"9223372036854775807", "1e3", "", "1."}},
		{schema.Instant, parsers.Options{DateFormat: "epoch-millis"}, values{"-1": "1969-12-31T23:59:59.999Z", "1500.5": "1970-01-01T00:00:01.5005Z"}, nil},
	} {
		for text, want := range c.good {
			if got := parseText(t, c.typ, text, c.opt); got != want {
				t.Errorf("%v %q: got %s, want %s", c.typ, text, got, want)
			}
		}
		for _, text := range c.bad {
			if got := parseText(t, c.typ, text, c.opt); !strings.HasPrefix(got, "expected") || !strings.Contains(got, c.typ.String()) {
				t.Errorf("%v %q: got %s, want an error that names the type", c.typ, text, got)
			}
		}
	}
}

func TestAmbiguousValuesNameTheirFlag(t *testing.T) {
	for text, c := range map[string]struct {
		typ  schema.Type
		flag string
	}{"1,5": {schema.Double, "--decimal-comma"}, `\N`: {schema.Long, "--null"}, "01/02/2024": {schema.Date, "--date-format"}} {
		if got := parseText(t, c.typ, text, parsers.Options{}); !strings.Contains(got, c.flag) {
			t.Errorf("%q: %s does not name %s", text, got, c.flag)
		}
	}
}

func TestBadTimeOptions(t *testing.T) {
	for _, opt := range []parsers.Options{
		{DateFormat: "dd/mm/yyyy"}, {DateFormat: "%d/%m/%Y"}, {DateFormat: "2006-01-02"}, {DateFormat: "yyyy-MM-dd hh:mm"}, {TimeZone: "Mars/Olympus"}, {TimeZone: "Local"},
	} {
		if _, err := value.NewNotation(opt); err == nil {
			t.Errorf("%+v was accepted", opt)
		}
	}
}

func FuzzValue(f *testing.F) {
	for _, seed := range []string{"12345678", "1234567:", "-1.5e3", "2024-01-02T03:04:05.6+01:00", "POINT(1 2)", "123e4567-e89b-12d3-a456-426614174000"} {
		f.Add(seed, "dd/MM/yyyy")
	}
	f.Fuzz(func(t *testing.T, text, pattern string) {
		opt := parsers.Options{DateFormat: pattern}
		if _, err := value.NewNotation(opt); err != nil {
			opt.DateFormat = "epoch-millis"
		}
		for typ := schema.String; typ <= schema.Geoshape; typ++ {
			parseText(t, typ, text, opt)
		}
		// The digits beyond the length must not be read.
		var v janus.Value
		err := new(value.Parser).ParseValue(&v, schema.Long, []byte(text + "99999999")[:len(text)])
		got := v.Int
		if want, wantErr := strconv.ParseInt(text, 10, 64); wantErr == nil && (err != nil || got != want) ||
			wantErr != nil && err == nil && !strings.ContainsAny(text, ".eE") {
			t.Errorf("%q: got %d, %v; want %d, %v", text, got, err, want, wantErr)
		}
	})
}
