package cypher

import (
	"cmp"
	"errors"
	"strings"

	"jgload/internal/format/value"
)

var (
	errNotOnEarth = errors.New("expected a WGS-84 point without a height; " +
		"declare the property a String in a --schema file to keep other points as text")
	errPoint = errors.New("expected a point such as {latitude: 55.6, longitude: 12.9}, within -90 to 90 and -180 to 180")
)

// IsEarth reports whether a coordinate system, by its name or its number, is that of a Geoshape.
func IsEarth(crs string) bool { return strings.EqualFold(crs, "wgs-84") || crs == "4326" }

// IsOnEarth reports whether text is a point that a Geoshape can hold.
func IsOnEarth(text string) bool {
	_, _, err := parsePoint(text, nil)
	return err == nil
}

// IsOffEarth reports whether text is a Cartesian point, or one with a height.
func IsOffEarth(text string, defaults Defaults) bool {
	_, _, err := parsePoint(text, defaults.Options)
	return err == errNotOnEarth
}

// parsePoint reads a map of coordinates, to which the header's options give defaults.
func parsePoint(text string, defaults map[string]string) (lon, lat float64, err error) {
	inside, opened := strings.CutPrefix(text, "{")
	inside, closed := strings.CutSuffix(inside, "}")
	if !opened || !closed {
		return 0, 0, errPoint
	}
	own, err := ParseMap(inside)
	if err != nil {
		return 0, 0, errPoint
	}
	get := func(name string) string { return cmp.Or(own[name], defaults[name]) }
	crs := cmp.Or(own["crs"], own["srid"], defaults["crs"], defaults["srid"])
	if get("z")+get("height") != "" || crs != "" && !IsEarth(crs) || crs == "" && get("x") != "" {
		return 0, 0, errNotOnEarth
	}
	lon, lat, ok := value.ParseCoordinates([]byte(cmp.Or(get("longitude"), get("x"))), []byte(cmp.Or(get("latitude"), get("y"))))
	if !ok {
		return 0, 0, errPoint
	}
	return lon, lat, nil
}
