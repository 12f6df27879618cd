package neo4j

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"jgload/internal/format/value"
)

// parseCypherMap reads the inside of {a: 1, b: 'x'}. Names become lower case.
func parseCypherMap(text string) (map[string]string, error) {
	entries := map[string]string{}
	for entry := range strings.SplitSeq(text, ",") {
		name, value, ok := strings.Cut(entry, ":")
		name = strings.ToLower(strings.Trim(name, ` '"`))
		if _, repeated := entries[name]; repeated || !ok && text != "" {
			return nil, errors.New("expected {name: value, ...}, with each name once")
		} else if ok {
			entries[name] = strings.Trim(value, ` '"`)
		}
	}
	return entries, nil
}

func isEarth(crs string) bool { return strings.EqualFold(crs, "wgs-84") || crs == "4326" }

var (
	errNotOnEarth = errors.New("expected a WGS-84 point without a height; " +
		"declare the property a String in a --schema file to keep other points as text")
	errPoint = errors.New("expected a point such as {latitude: 55.6, longitude: 12.9}, within -90 to 90 and -180 to 180")
)

// parsePoint reads a map of coordinates, to which the header's options give defaults.
func parsePoint(text string, defaults map[string]string) (lon, lat float64, err error) {
	inside, closed := strings.CutSuffix(text[1:], "}")
	own, err := parseCypherMap(inside)
	if err != nil || !closed {
		return 0, 0, errPoint
	}
	get := func(name string) string { return cmp.Or(own[name], defaults[name]) }
	crs := cmp.Or(own["crs"], own["srid"], defaults["crs"], defaults["srid"])
	if get("z")+get("height") != "" || crs != "" && !isEarth(crs) || crs == "" && get("x") != "" {
		return 0, 0, errNotOnEarth
	}
	lon, lat, ok := value.ParseCoordinates([]byte(cmp.Or(get("longitude"), get("x"))), []byte(cmp.Or(get("latitude"), get("y"))))
	if !ok {
		return 0, 0, errPoint
	}
	return lon, lat, nil
}

// cypherTime has the groups year; month, day; week, weekday; quarter, day; day of the year; hour, minute, second,
// fraction; offset; zone.
var cypherTime = regexp.MustCompile(`^(\d{4})(?:-?(\d\d)(?:-?(\d\d))?|-?W(\d\d)(?:-?(\d))?|-?Q(\d)(?:-?(\d\d))?|-?(\d{3}))?` +
	`(?:T(\d\d)(?::?(\d\d)(?::?(\d\d)([.,]\d{1,9})?)?)?(Z|[+-]\d\d(?::?\d\d)?)?(?:\[([^\]]+)\])?)?$`)

// namedZones spares reading a zone's file for each value.
var namedZones sync.Map

// parseCypherTime reads the forms that Cypher has beyond those that all formats read: compact ones, week, quarter
// and ordinal dates, and a zone's name in brackets.
func parseCypherTime(text string, zone *time.Location) (time.Time, bool) {
	m := cypherTime.FindStringSubmatch(text)
	if m == nil {
		return time.Time{}, false
	}
	number := func(group, absent int) int {
		if n, err := strconv.Atoi(m[group]); err == nil {
			return n
		}
		return absent
	}
	day, ok := cypherDay(number)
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

func cypherDay(number func(group, absent int) int) (time.Time, bool) {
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
