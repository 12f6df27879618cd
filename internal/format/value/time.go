package value

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"jgload/schema"
)

// dateFormat is a --date-format. ISO 8601 is read as well, unless the two could be confused.
type dateFormat struct {
	name      string
	layout    string // for time.Parse
	perSecond int64  // for an epoch
	notISO    bool
}

// patternFields gives Go's layout for each field of a Java date pattern: beside another field, and standing apart,
// where a leading zero may be missing.
var patternFields = map[string][2]string{
	"yyyy": {"2006", "2006"}, "yy": {"06", "06"}, "MMMM": {"January", "January"}, "MMM": {"Jan", "Jan"},
	"MM": {"01", "1"}, "M": {"", "1"}, "dd": {"02", "2"}, "d": {"", "2"}, "EEEE": {"Monday", "Monday"}, "EEE": {"Mon", "Mon"},
	"HH": {"15", "15"}, "H": {"", "15"}, "hh": {"03", "3"}, "h": {"", "3"}, "a": {"PM", "PM"},
	"mm": {"04", "4"}, "ss": {"05", "5"}, "SSS": {"", "999"}, "SSSSSS": {"", "999999"}, "SSSSSSSSS": {"", "999999999"},
	"Z": {"Z0700", "Z0700"}, "X": {"Z07", "Z07"}, "XX": {"Z0700", "Z0700"}, "XXX": {"Z07:00", "Z07:00"},
}

func newDateFormat(pattern string) (f dateFormat, ok bool) {
	f.name = pattern
	switch pattern {
	case "":
		return f, true
	case "epoch-seconds":
		f.perSecond = 1
		return f, true
	case "epoch-millis":
		f.perSecond = 1000
		return f, true
	}
	isLetter := func(i int) bool {
		return i >= 0 && i < len(pattern) && pattern[i]|0x20 >= 'a' && pattern[i]|0x20 <= 'z'
	}
	for at := 0; at < len(pattern); {
		c := pattern[at : at+1]
		end := len(pattern) - len(strings.TrimLeft(pattern[at:], c))
		layout := pattern[at:end]
		switch {
		case strings.HasPrefix(pattern[at:], "'T'"), strings.HasPrefix(pattern[at:], "'Z'"):
			layout, end = pattern[at+1:at+2], at+3
		case layout == "T":
		case c[0] >= 0x80:
			layout, end = c, at+1
		case isLetter(at) && (isLetter(at-1) || isLetter(end) && c != "S"):
			layout = patternFields[layout][0]
		case isLetter(at):
			layout = patternFields[layout][1]
		case IsDigit(c[0]) || strings.Contains("'_%", c):
			layout = ""
		}
		if layout == "" {
			return f, false
		}
		f.layout += layout
		at = end
	}
	has := func(letter string) bool { return strings.Contains(pattern, letter) }
	if !has("y") || !has("M") || !has("d") || has("h") != has("a") {
		return f, false
	}
	f.notISO = pattern[0] == 'y' && strings.Index(pattern, "d") < strings.Index(pattern, "M")
	return f, true
}

// LookupZone takes an IANA name or an offset.
func LookupZone(name string) (zone *time.Location, ok bool) {
	if offset, ok := ParseOffset([]byte(name)); ok {
		return time.FixedZone(name, offset), true
	}
	zone, err := time.LoadLocation(name)
	return zone, err == nil && name != "Local"
}

func (n *Notation) readTime(text []byte) (time.Time, bool) {
	switch f := &n.dates; {
	case f.perSecond > 0:
		if at, ok := parseEpoch(text, f.perSecond); ok {
			return at, true
		}
	case f.layout != "":
		zone := n.Zone
		if strings.HasSuffix(f.name, "'Z'") {
			zone = time.UTC
		}
		if at, err := time.ParseInLocation(f.layout, Borrow(text), zone); err == nil {
			return at, true
		}
	}
	at, ok := parseISO(text, n.Zone)
	return at, ok && !n.dates.notISO
}

// ParseTime reads a Date or an Instant. Its error says what was expected.
func (n *Notation) ParseTime(text []byte, t schema.Type) (time.Time, error) {
	if at, ok := n.readTime(text); ok {
		return at, nil
	}
	if at, ok := parseFarYear(text, t); ok {
		return at, nil
	}
	if n.dates.name != "" {
		return time.Time{}, fmt.Errorf("expected %s in the --date-format %s", withArticle(t), n.dates.name)
	}
	return time.Time{}, fmt.Errorf("expected %s: yyyy-MM-dd, optionally with THH:mm:ss and a zone; "+
		"name another form with --date-format, such as dd/MM/yyyy, epoch-seconds or epoch-millis", withArticle(t))
}

// farYear is how Java writes a time outside the years 0 to 9999.
var farYear = regexp.MustCompile(`^([+-]\d{4,10})(-\d\d-\d\dT[\d:.]+Z)$`)

// parseFarYear takes what the type holds of those. It reads the rest of the text in a year that has the same calendar.
func parseFarYear(text []byte, t schema.Type) (time.Time, bool) {
	const calendarYears, maxInstantYear = 400, 1_000_000_000
	parts := farYear.FindSubmatch(text)
	if parts == nil {
		return time.Time{}, false
	}
	year, _ := strconv.Atoi(string(parts[1]))
	near := 2000 + year%calendarYears
	at, ok := parseISO(append([]byte(strconv.Itoa(near)), parts[2]...), time.UTC)
	at = at.AddDate(year-near, 0, 0)
	if t == schema.Date {
		return at, ok && time.UnixMilli(at.UnixMilli()).Unix() == at.Unix()
	}
	return at, ok && max(year, -year) <= maxInstantYear
}

func parseEpoch(text []byte, perSecond int64) (time.Time, bool) {
	whole, _, _ := bytes.Cut(text, []byte("."))
	n, err := strconv.ParseInt(Borrow(whole), 10, 64)
	s := timeScanner{text: text[len(whole):]}
	nanos := int64(s.fraction()) / perSecond
	// Beyond the limit, the milliseconds of a Date would overflow.
	const limit = math.MaxInt64/1000 - 1
	if err != nil || s.bad || len(s.text) > 0 || n/perSecond > limit || n/perSecond < -limit {
		return time.Time{}, false
	}
	if text[0] == '-' {
		nanos = -nanos
	}
	return time.Unix(n/perSecond, n%perSecond*(1e9/perSecond)+nanos), true
}

// parseISO reads yyyy-MM-dd[THH:mm[:ss[.fraction]]][zone]. A space may stand for the T, and slashes for the dashes.
func parseISO(text []byte, zone *time.Location) (time.Time, bool) {
	s := timeScanner{text: text}
	year := s.number(4, 4, 9999)
	s.expect("-/")
	month := s.number(1, 2, 12)
	s.expect("-/")
	day := s.number(1, 2, 31)
	var hour, minute, second, nanos int
	if len(s.text) > 1 && IsDigit(s.text[1]) && s.accept("Tt ") {
		hour = s.number(1, 2, 23)
		s.expect(":")
		minute = s.number(2, 2, 59)
		if s.accept(":") {
			second = s.number(2, 2, 59)
			nanos = s.fraction()
		}
	}
	offset := 0
	if len(s.text) > 0 {
		var ok bool
		offset, ok = ParseOffset(TrimSpace(s.text))
		if !ok {
			return time.Time{}, false
		}
		zone = time.UTC
	}
	if s.bad || month == 0 || time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Day() != day {
		return time.Time{}, false
	}
	return InZone(time.Date(year, time.Month(month), day, hour, minute, second-offset, nanos, time.UTC), zone), true
}

// InZone returns when a zone's clocks show what wall does in UTC. Where they are put back or forward it follows Java,
// which goes by the offset before the change; time.Date promises neither.
func InZone(wall time.Time, zone *time.Location) time.Time {
	if zone == time.UTC {
		return wall
	}
	offsetAt := func(at time.Time) time.Duration {
		_, seconds := at.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before, after := offsetAt(wall.Add(-24*time.Hour)), offsetAt(wall.Add(24*time.Hour))
	if offsetAt(wall.Add(-before)) != before && offsetAt(wall.Add(-after)) == after {
		return wall.Add(-after)
	}
	return wall.Add(-before)
}

// ParseOffset returns the seconds east of UTC.
func ParseOffset(text []byte) (int, bool) {
	if IsAnyOf(text, "Z", "UTC", "GMT") {
		return 0, true
	}
	s := timeScanner{text: text}
	s.expect("+-")
	offset := 3600 * s.number(2, 2, 18)
	if s.accept(":") || len(s.text) > 0 {
		offset += 60 * s.number(2, 2, 59)
	}
	if s.bad || len(s.text) > 0 {
		return 0, false
	}
	if text[0] == '-' {
		offset = -offset
	}
	return offset, true
}

// NanosOf returns the nanoseconds of a fraction of a second such as .25, and 0 for any other text.
func NanosOf(fraction []byte) int {
	s := timeScanner{text: fraction}
	return s.fraction()
}

// timeScanner reads the parts of a time in turn; a mismatch sets bad.
type timeScanner struct {
	text []byte
	bad  bool
}

func (s *timeScanner) accept(anyOf string) bool {
	if len(s.text) == 0 || strings.IndexByte(anyOf, s.text[0]) < 0 {
		return false
	}
	s.text = s.text[1:]
	return true
}

func (s *timeScanner) expect(anyOf string) { s.bad = !s.accept(anyOf) || s.bad }

func (s *timeScanner) number(minDigits, maxDigits int, limit int64) int {
	n, size := LeadingDigits(s.text[:min(maxDigits, len(s.text))])
	s.text = s.text[size:]
	s.bad = s.bad || size < minDigits || n > limit
	return int(n)
}

// fraction reads an optional fraction of a second, as nanoseconds.
func (s *timeScanner) fraction() int {
	if !s.accept(".,") {
		return 0
	}
	before := len(s.text)
	nanos := s.number(1, 9, 1e9)
	for range 9 - (before - len(s.text)) {
		nanos *= 10
	}
	return nanos
}
