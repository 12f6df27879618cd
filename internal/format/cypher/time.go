package cypher

import (
	"cmp"
	"regexp"
	"strconv"
	"sync"
	"time"

	"jgload/internal/format/value"
	"jgload/schema"
)

// readTime tries the forms that all formats read, and then Cypher's own. A zone that is not nil overrules the notation's.
func readTime(n value.Notation, text []byte, zone *time.Location) (time.Time, bool) {
	n.Zone = cmp.Or(zone, n.Zone)
	at, err := n.ParseTime(text, schema.Instant)
	if err != nil && !n.HasDateFormat() {
		return parseTime(string(text), n.Zone)
	}
	return at, err == nil
}

// timePattern has the groups year; month, day; week, weekday; quarter, day; day of the year; hour, minute, second,
// fraction; offset; zone.
var timePattern = regexp.MustCompile(`^(\d{4})(?:-?(\d\d)(?:-?(\d\d))?|-?W(\d\d)(?:-?(\d))?|-?Q(\d)(?:-?(\d\d))?|-?(\d{3}))?` +
	`(?:T(\d\d)(?::?(\d\d)(?::?(\d\d)([.,]\d{1,9})?)?)?(Z|[+-]\d\d(?::?\d\d)?)?(?:\[([^\]]+)\])?)?$`)

// namedZones spares reading a zone's file for each value.
var namedZones sync.Map

// parseTime reads the forms that Cypher has beyond those that all formats read: compact ones, week, quarter
// and ordinal dates, and a zone's name in brackets.
func parseTime(text string, zone *time.Location) (time.Time, bool) {
	m := timePattern.FindStringSubmatch(text)
	if m == nil {
		return time.Time{}, false
	}
	number := func(group, absent int) int {
		if n, err := strconv.Atoi(m[group]); err == nil {
			return n
		}
		return absent
	}
	day, ok := dayOf(number)
	hour := number(9, 0)
	minute := number(10, 0)
	second := number(11, 0)
	wall := day.Add(time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(value.NanosOf([]byte(m[12]))))
	ok = ok && hour < 24 && minute < 60 && second < 60
	if offset, valid := value.ParseOffset([]byte(m[13])); m[13] != "" {
		return wall.Add(-time.Duration(offset) * time.Second), ok && valid
	}
	if m[14] != "" {
		zone = namedZone(m[14])
	}
	if zone == nil {
		return time.Time{}, false
	}
	return value.InZone(wall, zone), ok
}

// namedZone returns nil for a name that is unknown.
func namedZone(name string) *time.Location {
	if known, found := namedZones.Load(name); found {
		return known.(*time.Location)
	}
	zone, ok := value.LookupZone(name)
	if !ok {
		return nil
	}
	namedZones.Store(name, zone)
	return zone
}

func dayOf(number func(group, absent int) int) (time.Time, bool) {
	year := number(1, 0)
	date := func(month, day int) time.Time { return time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC) }
	week := number(4, -1)
	quarter := number(6, -1)
	ordinal := number(8, -1)
	switch {
	case week >= 0:
		weekday := number(5, 1)
		day := date(1, 4-(int(date(1, 4).Weekday())+6)%7+7*(week-1)+weekday-1) // 4 January is in week 1
		gotYear, gotWeek := day.ISOWeek()
		return day, gotYear == year && gotWeek == week
	case quarter >= 0:
		day := date(3*quarter-2, number(7, 1))
		return day, day.Year() == year && (int(day.Month())+2)/3 == quarter
	case ordinal >= 0:
		return date(1, ordinal), date(1, ordinal).Year() == year
	}
	day := date(number(2, 1), number(3, 1))
	return day, day.Year() == year && int(day.Month()) == number(2, 1)
}
